import { t } from '../../../core/i18n.js';
import { link } from '../../../core/router.js';
import { html, useLayoutEffect } from '../../../core/ui.js';
import { Icon } from '../../../parts/icon.js';
import { PageFrame } from '../../../parts/layout.js';

/**
 * The way from a source to a first answer.
 * @param {{title: string, step: number, children: import('../../../core/ui.js').Children}} props
 */
export function Steps({ title, step, children }) {
  const names = [t('Connect', '连接'), t('Choose tables', '选择数据表'), t('Look over the draft', '检查草稿'), t('Ask', '提问')];
  useLayoutEffect(() => document.querySelector('.content')?.scrollTo(0, 0), [step]);
  return html`<${PageFrame} title=${title} back=${{ href: link(['admin', 'sources']), label: t('Sources', '数据源') }}>
    <div class="stack admin-narrow">
      <ol class="plain-list admin-steps">${names.map((name, at) => html`<li aria-current=${at === step ? 'step' : undefined} class=${at < step ? 'done' : undefined}>
        <i>${at < step ? html`<${Icon} name="check" size=${13} />` : at + 1}</i><span>${name}</span>
      </li>`)}</ol>
      ${children}
    </div>
  <//>`;
}
