import { api } from '../../../core/api.js';
import { t } from '../../../core/i18n.js';
import { html, useMemo, useRef, useState } from '../../../core/ui.js';
import { Button } from '../../../parts/button.js';
import { Dialog } from '../../../parts/dialog.js';
import { Loaded, Notice, withCode } from '../../../parts/states.js';
import { toast } from '../../../parts/toast.js';
import { change, isStale, mistakesIn } from '../editing/change.js';
import { Diff } from '../editing/diff.js';
import { confirmDiscard, useKept } from '../editing/kept.js';
import { together, useApi } from '../shared.js';

/** @typedef {{text: string, version: string}} Text */

const PATH = '/api/project/file';

export function ProjectText() {
  // The text comes last, so that the version is its own.
  const file = together(useApi('project'), useApi('project/file'));
  return html`<${Loaded} of=${file}>${(/** @type {any} */ it) => html`<${Editing} ...${it} reload=${file.reload} />`}<//>`;
}

/** @param {Text & {path: string, problem: string | null, reload: () => void}} props */
function Editing({ text: stored, version, path, problem, reload }) {
  const [kept, keep] = /** @type {typeof useKept<Text>} */ (useKept)('project');
  const [failure, setFailure] = useState(/** @type {Error | null} */ (null));
  const [shown, show] = useState(/** @type {{diff: string, version: string, isConflict: boolean} | null} */ (null));
  const area = useRef(/** @type {HTMLTextAreaElement | null} */ (null));
  const gutter = useRef(/** @type {HTMLElement | null} */ (null));
  // A text area has only line feeds, so a file's own line endings are put back.
  const ending = stored.includes('\r\n') ? '\r\n' : '\n';
  const saved = useMemo(() => stored.replaceAll('\r\n', '\n'), [stored]);
  const { text, version: base } = kept ?? { text: saved, version };
  const count = text.split('\n').length;
  const numbers = useMemo(() => Array.from({ length: count }, (_, at) => at + 1).join('\n'), [count]);
  const body = () => ({ text: text.replaceAll('\n', ending) });

  const check = async () => {
    const trial = await change('PUT', PATH, { body: body(), dryRun: true, version: (await api.get('/api/project')).version });
    show({ ...trial, isConflict: trial.version !== base });
  };
  const save = async (over = base) => {
    show(null);
    const done = await change('PUT', PATH, { body: body(), version: over }).catch((error) => (isStale(error) ? check() : Promise.reject(error)));
    if (!done) return;
    toast([t('Saved.', '已保存。'), ...done.notes].join(' '));
    keep(undefined);
    reload();
  };
  const attempt = (/** @type {() => Promise<void>} */ action) => () => {
    setFailure(null);
    return action().catch(setFailure);
  };
  const discard = async () => {
    if (!(await confirmDiscard())) return;
    keep(undefined);
    reload();
  };
  const goTo = (/** @type {number} */ line) => {
    const [lines, element] = [text.split('\n'), area.current];
    if (!element) return;
    const start = lines.slice(0, line - 1).reduce((sum, it) => sum + it.length + 1, 0);
    element.focus();
    element.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
    element.scrollTo(0, (line - 4) * parseFloat(getComputedStyle(element).lineHeight));
  };
  const footer = html`<${Button} onClick=${() => show(null)}>${t('Go on editing', '继续编辑')}<//>
    <${Button} kind=${shown?.isConflict ? 'danger' : 'primary'} onClick=${attempt(() => save(shown?.version))}>${shown?.isConflict ? t('Save over their change', '覆盖对方的修改') : t('Save', '保存')}<//>`;

  return html`
    ${problem && html`<${Notice} tone="warn">
      <b>${t('The file on disk does not load. Below is its last good version, which is serving.', '磁盘上的文件无法加载。下面是正在使用的上一个正常版本。')}</b>${'\n'}${withCode(problem)}
    <//>`}
    <div class="admin-text">
      <pre ref=${gutter} aria-hidden="true">${numbers}</pre>
      <textarea ref=${area} aria-label=${t('Project file', '项目文件')} wrap="off" spellcheck=${false} autocapitalize="off" value=${text}
        onScroll=${() => gutter.current?.scrollTo(0, area.current?.scrollTop ?? 0)}
        onInput=${(/** @type {{currentTarget: HTMLTextAreaElement}} */ { currentTarget: { value } }) => keep(value === saved ? undefined : { text: value, version: base })} />
    </div>
    <div class="admin-bar">
      ${failure && html`<${Notice} tone="bad">${mistakesIn(failure.message).map(({ line, text: said }) => html`<div>
        ${line && html`<button type="button" class="admin-jump" onClick=${() => goTo(line)}>${t(`Line ${line}`, `第 ${line} 行`)}</button>`}${withCode(said)}
      </div>`)}<//>`}
      <div class="row wrap">
        <code class="grow ellipsis faint" title=${path}>${path}</code>
        ${kept && html`<${Button} kind="quiet" onClick=${attempt(discard)}>${t('Discard', '放弃修改')}<//><${Button} onClick=${attempt(check)}>${t('Show the change', '查看改动')}<//>`}
        <${Button} kind="primary" disabled=${!kept && !problem} onClick=${attempt(save)}>${t('Save', '保存')}<//>
      </div>
    </div>
    ${shown && html`<${Dialog} wide title=${t('What saving would change', '保存后的改动')} onClose=${() => show(null)} footer=${footer}><div class="stack">
      ${shown.isConflict && html`<${Notice} tone="warn">${t('Someone changed the file while you were editing, so nothing was saved. Your text would undo their change, as this shows.', '你编辑期间有人修改了文件，因此尚未保存。如下所示，保存你的内容会撤销对方的修改。')}<//>`}
      <${Diff} text=${shown.diff} />
    </div><//>`}`;
}
