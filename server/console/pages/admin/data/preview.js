import { showValue } from '../../../core/format.js';
import { useDebounced, useLoad } from '../../../core/hooks.js';
import { t } from '../../../core/i18n.js';
import { html } from '../../../core/ui.js';
import { Code } from '../../../parts/code.js';
import { Fold } from '../../../parts/layout.js';
import { Loading, Notice } from '../../../parts/states.js';
import { change, entryPath, withoutLines } from '../editing/change.js';
import { Group } from '../editing/controls.js';

const UNSAVED = 'metric_in_preview';

/**
 * The metric's value over all the data, from a dry run. Only what alters the figure or its format starts another query.
 * @param {import('../editing/editor.js').Editing} props
 */
export function Preview({ form: { draft }, id, isNew }) {
  const { expr, where, time, balance, format } = draft;
  const typed = JSON.stringify({ expr, where, time, balance, format });
  const settled = useDebounced(typed, 500);
  const trial = useLoad(async (signal) => {
    const definition = JSON.parse(settled);
    if (!definition.expr) return null;
    return isNew ? change('POST', '/api/indicators', { body: { id: UNSAVED, definition }, dryRun: true, signal })
      : change('PUT', entryPath('indicators', id), { body: { definition }, dryRun: true, signal });
  }, [settled]);
  const reply = trial.data?.preview;
  let content;
  if (!expr) content = html`<p class="faint">${t('Say how it is computed, and its value shows here.', '填好计算方式后，这里会显示它的数值。')}</p>`;
  else if (trial.loading || typed !== settled) content = html`<${Loading} label=${t('Computing…', '计算中…')} />`;
  else if (trial.error) content = html`<${Notice} tone="bad">${withoutLines(trial.error)}<//>`;
  else if (reply?.status !== 'answered') content = html`<${Notice} tone="warn">${reply?.answer ?? trial.data?.notes.join('\n')}<//>`;
  else {
    const at = reply.columns.findIndex((/** @type {{kind: string}} */ { kind }) => kind === 'metric');
    content = html`<div>
        <p class="admin-value">${showValue(reply.rows[0]?.[at], reply.columns[at]?.format)}</p>
        <p class="muted text-sm">${t('Over all the data. Nothing is saved yet.', '基于全部数据计算，尚未保存。')}</p>
      </div>
      ${reply.warnings?.length > 0 && html`<${Notice} tone="warn">${reply.warnings.join('\n')}<//>`}
      <${Fold} title="SQL"><${Code} text=${reply.sql.join(';\n')} language="sql" /><//>`;
  }
  return html`<${Group} title=${t('Preview', '预览')}><div class="stack tight" role="status">${content}</div><//>`;
}
