import { api } from '../../../core/api.js';
import { useLoad } from '../../../core/hooks.js';
import { t } from '../../../core/i18n.js';
import { link, navigate } from '../../../core/router.js';
import { html, useState } from '../../../core/ui.js';
import { Button } from '../../../parts/button.js';
import { Dialog, confirm } from '../../../parts/dialog.js';
import { PageFrame } from '../../../parts/layout.js';
import { Loaded, Notice } from '../../../parts/states.js';
import { toast } from '../../../parts/toast.js';
import { change, entryPath, isStale, withoutLines } from './change.js';
import { Conflict } from './conflict.js';
import { changedKeys, idFor, listOf, same, withValue } from './definition.js';
import { Diff } from './diff.js';
import { formOver } from './form.js';
import { confirmDiscard, useKept } from './kept.js';

/** @typedef {import('./change.js').Definition} Definition */
/** @typedef {{version: string, definition: Definition}} Read */
/** @typedef {{base: Read, id: string, draft: Definition}} Edit */
/** @typedef {{form: import('./form.js').Form, id: string, isNew: boolean, setId: (id: string) => void}} Editing */
/**
 * @typedef {object} EditorProps
 * @property {string} kind Its route under /api.
 * @property {{id: string, label: string}} section The list that it belongs to.
 * @property {string} [id] With none, it adds an entry.
 * @property {string} newTitle
 * @property {{id?: string, draft?: Definition}} [start] What a new entry begins with.
 * @property {import('../../../core/ui.js').Component<Editing>} Fields
 * @property {import('../../../core/ui.js').Component<Editing>} [Aside]
 * @property {(id: string) => string} [after] Where to go once it is saved.
 * @property {boolean} [isSpoken] Questions and formulas name it, so its id is made from the name that is typed.
 * @property {boolean} [cascade] Removing it takes along what rests on it.
 */

/**
 * The page that adds, edits or removes one entry of the project file.
 * @param {EditorProps} props
 */
export function Editor(props) {
  const { kind, id, section, newTitle } = props;
  const read = async () => (id ? api.get(entryPath(kind, id)) : { ...(await api.get('/api/project')), definition: {} });
  const entry = useLoad(read, [kind, id]);
  return html`<${PageFrame} title=${id ?? newTitle} back=${{ href: link(['admin', section.id]), label: section.label }}>
    <${Loaded} of=${entry}>${(/** @type {Read} */ loaded) => html`<${Sheet} ...${props} loaded=${loaded} read=${read} reload=${entry.reload} />`}<//>
  <//>`;
}

/** @param {EditorProps & {loaded: Read, read: () => Promise<Read>, reload: () => void}} props */
function Sheet({ kind, id: savedId, section, start, Fields, Aside, after, isSpoken, cascade, loaded, read, reload }) {
  const [kept, keep, keptNow] = /** @type {typeof useKept<Edit>} */ (useKept)(`${kind}/${savedId ?? ''}`);
  const fresh = { base: loaded, id: savedId ?? start?.id ?? '', draft: savedId ? loaded.definition : start?.draft ?? {} };
  const now = () => keptNow() ?? fresh;
  const [outcome, setOutcome] = useState(/** @type {{busy?: boolean, failure?: Error, theirs?: Read, diff?: string}} */ ({}));
  // Controls keep what is half typed, so they start afresh when the draft is replaced.
  const [round, setRound] = useState(0);
  const edit = (/** @type {Partial<Edit>} */ part) => {
    const edited = { ...now(), ...part };
    keep(edited.id === fresh.id && same(edited.draft, fresh.draft) ? undefined : edited);
  };
  const attempt = (/** @type {() => Promise<typeof outcome | void>} */ action) => async () => {
    setOutcome({});
    setOutcome(await action().catch((failure) => ({ failure })) ?? {});
  };
  const added = () => {
    const [name, { draft }] = [now().id.trim(), now()];
    const id = isSpoken ? idFor(name) : name;
    const isLost = isSpoken && id.replaceAll('_', ' ') !== name.toLowerCase().replaceAll('_', ' ');
    return { id, definition: isLost ? { ...draft, names: [name, ...listOf(draft.names)] } : draft };
  };
  const send = (/** @type {{version?: string, dryRun?: boolean}} */ terms) => (savedId
    ? change('PUT', entryPath(kind, savedId), { body: { definition: now().draft }, ...terms })
    : change('POST', `/api/${kind}`, { body: added(), ...terms }));
  const leave = (/** @type {string[]} */ said, address = link(['admin', section.id])) => {
    keep(undefined);
    toast(said.join(' '));
    navigate(address);
  };

  /** @type {(version: string) => Promise<typeof outcome | void>} */
  const save = async (version) => {
    const id = savedId ?? added().id;
    try {
      return leave([t(`Saved ${id}.`, `已保存 ${id}。`), ...(await send({ version })).notes], after?.(id));
    } catch (error) {
      if (!isStale(error)) throw error;
      // The version is the whole file's, and a change elsewhere in it is no conflict.
      const theirs = await read();
      if (theirs.version === version) throw error;
      return same(theirs.definition, now().base.definition) ? save(theirs.version) : { theirs };
    }
  };
  const submit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    if (outcome.busy) return;
    setOutcome({ busy: true });
    setOutcome(await save(now().base.version).catch((failure) => ({ failure })) ?? {});
  };
  const remove = async () => {
    const path = entryPath(kind, savedId ?? '');
    const { version, notes } = await change('DELETE', path, { cascade, dryRun: true });
    const text = [...notes, t('The project file’s versions can bring it back.', '可以通过项目文件的历史版本恢复。')].join(' ');
    if (!(await confirm({ title: t(`Remove ${savedId}?`, `删除 ${savedId}？`), text, action: t('Remove', '删除'), danger: true }))) return;
    await change('DELETE', path, { cascade, version });
    leave([t(`Removed ${savedId}.`, `已删除 ${savedId}。`)]);
  };
  const discard = async () => {
    if (!(await confirmDiscard())) return;
    keep(undefined);
    setOutcome({});
    setRound(round + 1);
    reload();
  };
  const merge = (/** @type {Read} */ theirs) => {
    const { base, id, draft } = now();
    keep({ base: theirs, id, draft: changedKeys(base.definition, draft).reduce((all, key) => withValue(all, key, draft[key]), theirs.definition) });
    setOutcome({});
    setRound(round + 1);
  };

  const { failure, theirs, diff } = outcome;
  const form = formOver(() => now().draft, (draft) => edit({ draft }), failure);
  const editing = { form, id: now().id, isNew: !savedId, setId: (/** @type {string} */ id) => edit({ id }) };
  return html`<div class="admin-columns">
    <form class="stack" onSubmit=${submit}>
      <${Fields} key=${round} ...${editing} />
      <div class="admin-bar">
        ${failure && html`<${Notice} tone="bad">${withoutLines(failure)}<//>`}
        ${theirs && html`<${Conflict} base=${now().base.definition} mine=${form.draft} theirs=${theirs.definition} onMerge=${() => merge(theirs)} />`}
        <div class="row wrap">
          ${savedId && html`<${Button} kind="quiet" icon="trash" onClick=${attempt(remove)}>${t('Remove', '删除')}<//>`}
          <span class="grow" />
          ${kept && html`
            <span class="faint text-sm admin-unsaved">${t('Not saved', '尚未保存')}</span>
            <${Button} kind="quiet" onClick=${discard}>${t('Discard', '放弃修改')}<//>
            <${Button} onClick=${attempt(async () => ({ diff: (await send({ dryRun: true })).diff }))}>${t('Show the change', '查看改动')}<//>`}
          <${Button} kind="primary" type="submit" busy=${outcome.busy} disabled=${Boolean(savedId && !kept)}>${t('Save', '保存')}<//>
        </div>
      </div>
    </form>
    ${Aside && html`<div class="stack admin-aside"><${Aside} ...${editing} /></div>`}
    ${diff !== undefined && html`<${Dialog} wide title=${t('What saving would change', '保存后的改动')} onClose=${() => setOutcome({})}><${Diff} text=${diff} /><//>`}
  </div>`;
}
