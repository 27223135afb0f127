import { counted, t } from '../../../core/i18n.js';
import { html, useState } from '../../../core/ui.js';
import { Button } from '../../../parts/button.js';
import { confirm } from '../../../parts/dialog.js';
import { Checkbox, Form } from '../../../parts/field.js';
import { Fold } from '../../../parts/layout.js';
import { Notice } from '../../../parts/states.js';
import { change, entryPath, withoutLines } from '../editing/change.js';
import { Group } from '../editing/controls.js';
import { listOf } from '../editing/definition.js';
import { formOver } from '../editing/form.js';
import { DatasetBasics, FieldRows } from './dataset-form.js';

/** @typedef {import('../editing/change.js').Definition} Definition */
/**
 * @typedef {object} Drafted
 * @property {{datasets?: Record<string, Definition>, metrics?: Record<string, Definition>, filters?: Record<string, Definition>, joins?: Definition[]}} definitions
 * @property {string[]} notes
 * @property {boolean} replaces_the_demo
 * @property {boolean} keepDemo
 * @property {string[]} leftOut As `metrics/ID`, `filters/ID` or `joins/INDEX`.
 */

/** @param {Drafted} drafted */
function chosenOf({ definitions, leftOut }) {
  const chosen = { ...definitions };
  for (const part of /** @type {const} */ (['metrics', 'filters'])) {
    chosen[part] &&= Object.fromEntries(Object.entries(chosen[part]).filter(([id]) => !leftOut.includes(`${part}/${id}`)));
  }
  chosen.joins &&= chosen.joins.filter((_, at) => !leftOut.includes(`joins/${at}`));
  return chosen;
}

/** @param {{source: string, current: () => Drafted, onChange: (drafted?: Drafted) => void, onPublished: (drafted: Drafted) => void}} props */
export function Draft({ source, current, onChange, onPublished }) {
  const [failure, setFailure] = useState(/** @type {Error | undefined} */ (undefined));
  const { definitions: { datasets = {}, metrics = {}, filters = {}, joins = [] }, notes, leftOut, replaces_the_demo: replacesDemo } = current();
  const publish = async () => {
    const text = t('Publishing takes out the demo’s data, metrics, roles and users. The project file’s versions can bring them back.', '发布后会移除演示的数据、指标、角色和用户，可通过项目文件的历史版本恢复。');
    if (replacesDemo && !(await confirm({ title: t('Replace the demo?', '替换演示数据？'), text, action: t('Replace it', '替换') }))) return;
    const definitions = chosenOf(current());
    const body = { definitions, keep_demo: current().keepDemo };
    const saved = await change('POST', `${entryPath('data-sources', source)}/publish`, { body }).catch((cause) => {
      setFailure(cause);
      throw new Error(withoutLines(cause), { cause });
    });
    onPublished({ ...current(), definitions, notes: saved.notes });
  };
  const back = async () => {
    const question = { title: t('Choose other tables?', '重新选择数据表？'), text: t('This draft and your corrections to it are dropped.', '这份草稿及你的修改将被丢弃。') };
    if (await confirm({ ...question, action: t('Drop the draft', '丢弃草稿'), danger: true })) onChange(undefined);
  };
  const dataset = (/** @type {string} */ id, /** @type {number} */ at) => {
    const all = () => current().definitions.datasets ?? {};
    const put = (/** @type {Definition} */ it) => onChange({ ...current(), definitions: { ...current().definitions, datasets: { ...all(), [id]: it } } });
    const form = formOver(() => all()[id], put, failure);
    const title = html`<b>${id}</b><span class="faint">${counted(Object.keys(form.draft.fields ?? {}).length, 'field', '个字段')}</span>`;
    return html`<div class="card admin-drafted" key=${id}><${Fold} title=${title} open=${at === 0}>
      <div class="stack"><${DatasetBasics} form=${form} /><${FieldRows} form=${form} /></div>
    <//></div>`;
  };
  /** @type {(title: string, part: string, lines: [string | number, string, string][]) => unknown} */
  const optional = (title, part, lines) => lines.length > 0 && html`<${Group} title=${title}><div class="stack tight">
    ${lines.map(([id, name, meaning]) => html`<${Checkbox} checked=${!leftOut.includes(`${part}/${id}`)} label=${html`${name} <code class="muted">${meaning}</code>`}
      onChange=${(/** @type {boolean} */ on) => onChange({ ...current(), leftOut: on ? leftOut.filter((it) => it !== `${part}/${id}`) : [...leftOut, `${part}/${id}`] })} />`)}
  </div><//>`;
  const actions = (/** @type {boolean} */ busy) => html`
    <${Button} onClick=${back}>${t('Back', '上一步')}<//>
    <${Button} kind="primary" type="submit" busy=${busy} disabled=${!Object.keys(datasets).length}>${t('Publish', '发布')}<//>`;
  return html`<${Form} onSubmit=${publish} actions=${actions}>
    <p class="muted">${t('These are guesses from names and sampled rows. Add the words that your people use. All of it can be changed later.', '以下内容是根据名称和抽样数据推测的。可以补充大家常用的叫法，发布后也能随时修改。')}</p>
    ${notes.length > 0 && html`<${Notice}>${notes.join('\n')}<//>`}
    ${Object.keys(datasets).map(dataset)}
    ${optional(t('Metrics', '指标'), 'metrics', Object.entries(metrics).map(([id, it]) => [id, id, it.expr]))}
    ${optional(t('Definitions', '业务口径'), 'filters', Object.entries(filters).map(([id, it]) => [id, id, it.where]))}
    ${optional(t('Joins', '关联'), 'joins', joins.map((it, at) => [at, '', `${listOf(it.from).join(', ')} → ${listOf(it.to).join(', ')}`]))}
  <//>`;
}
