import { t } from '../../../core/i18n.js';
import { classes, html } from '../../../core/ui.js';
import { Icon, Spinner } from '../../../parts/icon.js';

/** The stage that a question is in once a node has finished. Other nodes leave it where it was. */
const STAGE_AFTER = new Map([['plan', 1], ['validate', 2], ['approve', 2], ['analyst', 3], ['result_validation', 3]]);

/** @param {{turn: import('../types.js').Turn}} props */
export function Progress({ turn: { steps = [], draft } }) {
  const stages = [t('Reading', '理解问题'), t('Checking', '校验与授权'), t('Querying', '查询数据'), t('Answering', '生成回答')];
  const reached = steps.map(({ node }) => STAGE_AFTER.get(node.split('/').at(-1) ?? '')).findLast((it) => it !== undefined) ?? 0;
  const stage = draft ? stages.length - 1 : reached;
  // A refusal on the way is not the outcome, as a model may yet read the question.
  const last = steps.findLast(({ note }) => !/^[A-Z]+-\d+/.test(note));
  return html`<div class="progress">
    <ol class="plain-list row wrap">
      ${stages.map((name, at) => html`<li class=${classes('row', at < stage && 'done')} aria-current=${at === stage ? 'step' : undefined}>
        ${at === stage ? html`<${Spinner} />` : html`<${Icon} name=${at < stage ? 'circle-check' : 'circle'} />`}${name}
      </li>`)}
    </ol>
    ${last && html`<p class="faint text-sm ellipsis"><code>${last.node}</code> ${last.note}</p>`}
    ${draft && html`<p class="sentence">${draft}</p>`}
  </div>`;
}
