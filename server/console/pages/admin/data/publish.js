// From a connected source to an answer: choose tables, look over the draft, publish and ask.

import { api } from '../../../core/api.js';
import { counted, language, t } from '../../../core/i18n.js';
import { link } from '../../../core/router.js';
import { html, useState } from '../../../core/ui.js';
import { Button } from '../../../parts/button.js';
import { Icon } from '../../../parts/icon.js';
import { Loaded, Notice, withCode } from '../../../parts/states.js';
import { Part, askLink } from '../../catalogue/shared.js';
import { entryPath } from '../editing/change.js';
import { useKept } from '../editing/kept.js';
import { together, useApi } from '../shared.js';
import { Draft } from './draft.js';
import { Steps } from './steps.js';
import { Tables } from './tables.js';

/** @typedef {import('./draft.js').Drafted} Drafted */

/** @param {{id: string}} props */
export function Publish({ id }) {
  const [drafted, keep, kept] = /** @type {typeof useKept<Drafted>} */ (useKept)(`draft/${id}`);
  const [published, setPublished] = useState(/** @type {Drafted | null} */ (null));
  const draft = async (/** @type {{tables: string[], keep_demo: boolean}} */ choice) =>
    keep({ ...(await api.post(`${entryPath('data-sources', id)}/draft`, choice)), keepDemo: choice.keep_demo, leftOut: [] });
  const finish = (/** @type {Drafted} */ done) => {
    setPublished(done);
    keep(undefined);
  };
  const step = published ? 3 : drafted ? 2 : 1;
  return html`<${Steps} title=${id} step=${step}>
    ${step === 1 && html`<${Tables} source=${id} onChosen=${draft} />`}
    ${step === 2 && html`<${Draft} source=${id} current=${() => kept() ?? drafted} onChange=${keep} onPublished=${finish} />`}
    ${published && html`<${Published} ...${published} />`}
  <//>`;
}

/** @param {Drafted} props */
function Published({ definitions: { datasets = {}, metrics = {} }, notes }) {
  const project = together(useApi('bootstrap'), useApi('business-datasets'));
  const spoken = (/** @type {string} */ id) => id.replaceAll('_', ' ');
  const show = () => {
    // The server's examples have passed every gate, but among other data they may be about that.
    const isAlone = project.data.datasets.length === Object.keys(datasets).length;
    const own = [...Object.keys(metrics).slice(0, 3).map(spoken),
      ...Object.keys(datasets).slice(0, 2).map((it) => t(`How many ${spoken(it)} are there?`, `一共有多少${spoken(it)}？`))];
    const examples = /** @type {string[]} */ (project.data.examples[language.value]);
    return html`<ul class="plain-list card flush rows" aria-label=${t('Example questions', '示例问题')}>
      ${(isAlone && examples.length ? examples : own).map((question) => html`<li><a class="rows-item" href=${askLink(question)}>
        <span class="grow">${question}</span><${Icon} name="arrow-right" class="faint" />
      </a></li>`)}
    </ul>`;
  };
  const counts = [counted(Object.keys(datasets).length, 'dataset', '个数据集'), counted(Object.keys(metrics).length, 'metric', '个指标')];
  return html`<${Notice} tone="good">${t(`Published ${counts.join(' and ')}.`, `已发布 ${counts.join('和 ')}。`)}<//>
    ${notes.length > 0 && html`<ul class="admin-notes muted text-sm">${notes.map((note) => html`<li>${withCode(note)}</li>`)}</ul>`}
    <${Part} title=${t('Try a question', '试着提个问题')}><${Loaded} of=${project}>${show}<//><//>
    <div class="form-actions">
      <${Button} href=${link(['admin', 'metrics', 'new'])}>${t('Add a metric', '添加指标')}<//>
      <${Button} kind="primary" icon="message-circle" href=${link(['ask'])}>${t('Ask your own', '自己提问')}<//>
    </div>`;
}
