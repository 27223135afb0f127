// The bad cases, grouped by the node that is blamed.

import { counted, t } from '../../core/i18n.js';
import { link } from '../../core/router.js';
import { html, useMemo, useState } from '../../core/ui.js';
import { Badge } from '../../parts/badge.js';
import { Button } from '../../parts/button.js';
import { Code } from '../../parts/code.js';
import { Fold } from '../../parts/layout.js';
import { Empty } from '../../parts/states.js';
import { OutcomeBadge, checkpointLink, reportLink, setLink } from './shared.js';

/** @typedef {import('./types.js').CaseReport} CaseReport */

const FIRST_SHOWN = 5;
/** Stands for the node where the case itself is broken. No node can be called so. */
const NO_NODE = '?';

const nodeName = (/** @type {string} */ node) => (node === NO_NODE ? t('No node at fault', '与节点无关') : node);

/** @param {{kept: import('./types.js').KeptReport, cases: CaseReport[], node: string | null}} props */
export function Failures({ kept, cases, node: chosen }) {
  const groups = useMemo(() => {
    const bad = new Set(kept.failures.map(({ id }) => id));
    return [...Map.groupBy(cases.filter(({ id }) => bad.has(id)), (it) => it.blamed_node ?? NO_NODE)].sort((a, b) => b[1].length - a[1].length);
  }, [cases]);
  if (!groups.length) return html`<${Empty} icon="circle-check" title=${t('No case went wrong', '没有未通过的用例')} />`;
  const only = groups.find(([node]) => node === chosen);
  /** @type {(node: string | undefined, name: string, count: number) => unknown} */
  const choice = (node, name, count) => html`<a class="nav-item" href=${reportLink(kept.id, { node })} aria-current=${node === only?.[0] ? 'true' : undefined}>
    <span class="grow ellipsis">${name}</span><span class="count">${count}</span>
  </a>`;
  return html`<div class="eval-failures">
    <nav aria-label=${t('Nodes', '节点')}>
      ${choice(undefined, t('All nodes', '全部节点'), kept.failures.length)}
      ${groups.map(([node, own]) => choice(node, nodeName(node), own.length))}
    </nav>
    <div class="stack">${(only ? [only] : groups).map(([node, own]) => html`<${Group} key=${node} node=${node} cases=${own} set=${kept.set_id} />`)}</div>
  </div>`;
}

/** @param {{node: string, cases: CaseReport[], set: string}} props */
function Group({ node, cases, set }) {
  const [shown, setShown] = useState(FIRST_SHOWN);
  return html`<section class="stack tight" aria-label=${nodeName(node)}>
    <h2 class="eval-node">${nodeName(node)} <small class="faint">${counted(cases.length, 'case', '个用例')}</small></h2>
    ${cases.slice(0, shown).map((it) => html`<${Failure} key=${it.id} failed=${it} set=${set} />`)}
    ${cases.length > shown && html`<div><${Button} small onClick=${() => setShown(shown + 20)}>${t(`Show more (${cases.length - shown})`, `显示更多（${cases.length - shown}）`)}<//></div>`}
  </section>`;
}

const certainties = () => ({
  confirmed: [t('Confirmed', '已证实'), t('A fork with the expected output gave the right answer.', '换成预期输出后分叉重跑，得到了正确答案。')],
  observed: [t('Observed', '直接观察'), t('The run stopped here, or the case says what this node should do.', '运行停在这里，或用例写明了该节点应有的行为。')],
  inferred: [t('Inferred', '推断'), t('From a difference between the reference and the contract.', '依据参考答案与查询契约之间的差异。')],
  residual: [t('By elimination', '排除法'), t('No difference was found, and this is the node that remains.', '没有发现差异，排除其他节点后只剩这一个。')],
});

/** @param {{failed: CaseReport, set: string}} props */
function Failure({ failed, set }) {
  const { blame, reference_sql: reference, sql = [] } = failed;
  const checkpoint = checkpointLink(failed);
  const [certainty, why] = blame ? certainties()[blame.certainty] : [];
  const code = (/** @type {string[]} */ texts) => texts.length > 0 && texts.map((text) => html`<${Code} language="sql" text=${text} />`);
  return html`<article class="card stack tight eval-failure">
    <div class="row wrap">
      <h3 class="grow">${failed.question}</h3>
      <span class="mono faint">${failed.id}</span><${OutcomeBadge} outcome=${failed.outcome} />
    </div>
    <div class="row wrap">
      <p class="muted">${blame?.reason ?? failed.error}</p>
      ${blame?.gate && html`<${Badge} title=${blame.words}>${blame.gate}<//>`}
      ${certainty && html`<${Badge} title=${why}>${certainty}<//>`}
    </div>
    <${SideBySide} rows=${[
      [blame?.expected && html`<b>${blame.expected}</b>`, blame?.actual && html`<b>${blame.actual}</b>`],
      [failed.expected_rows && html`<code>${failed.expected_rows}</code>`, failed.actual_rows ? html`<code>${failed.actual_rows}</code>` : failed.answer !== blame?.reason && failed.answer],
    ]} />
    ${(reference || sql.length > 0) && html`<${Fold} title="SQL"><${SideBySide} rows=${[[code(reference ? [reference] : []), code(sql)]]} /><//>`}
    <div class="row wrap">
      ${checkpoint && html`<${Button} small icon="workflow" href=${checkpoint}>${blame ? t(`Inspect ${blame.step}`, `查看 ${blame.step}`) : t('Inspect the run', '查看运行')}<//>`}
      ${blame?.fork_run_id && blame.run_id && html`<${Button} small kind="quiet" icon="git-compare" href=${link(['runs', blame.run_id, 'compare', blame.fork_run_id])}>
        ${t('Compare with the corrected fork', '与修正后的分叉对比')}
      <//>`}
      <${Button} small kind="quiet" icon="pencil" href=${setLink(set, { case: failed.id })}>${t('Edit the case', '编辑用例')}<//>
    </div>
  </article>`;
}

/** @param {{rows: import('../../core/ui.js').Children[][]}} props Each has what was expected and what came. */
function SideBySide({ rows }) {
  const filled = rows.filter((row) => row.some(Boolean));
  return filled.length > 0 && html`<table class="eval-sides">
    <thead><tr><th scope="col">${t('Expected', '预期')}</th><th scope="col">${t('Actual', '实际')}</th></tr></thead>
    <tbody>${filled.map((row) => html`<tr>${row.map((cell) => html`<td>${cell || html`<span class="faint">–</span>`}</td>`)}</tr>`)}</tbody>
  </table>`;
}
