import { api } from '../../../core/api.js';
import { counted, t } from '../../../core/i18n.js';
import { link } from '../../../core/router.js';
import { html } from '../../../core/ui.js';
import { Badge } from '../../../parts/badge.js';
import { Button } from '../../../parts/button.js';
import { TextField } from '../../../parts/field.js';
import { Icon } from '../../../parts/icon.js';
import { Empty, Loaded } from '../../../parts/states.js';
import { toast } from '../../../parts/toast.js';
import { Group } from '../editing/controls.js';
import { Editor } from '../editing/editor.js';
import { Trial } from '../editing/trial.js';
import { Toolbar, editLink, useApi } from '../shared.js';

/** @typedef {import('../shared.js').Entry} Entry */

const isServer = (/** @type {string} */ address) => /^[a-z]+:\/\//.test(address);

/** It brings its own datasets and metrics, and has no tables to choose. */
export const servesMetrics = (/** @type {string} */ address) => address.startsWith('supersonic:');

async function syncMetrics() {
  const { ok, problems, metrics } = await api.post('/api/indicators/sync');
  toast(ok ? counted(metrics, 'metric', '个指标') : problems.join(' '), ok ? 'good' : 'bad');
}

export function Sources() {
  const sources = useApi('data-sources');
  // A source that is down takes long to say so, and the list does not wait for it.
  const health = useApi('health/details');
  const connect = html`<${Button} kind="primary" icon="plug" href=${link(['admin', 'sources', 'new'])}>${t('Connect a source', '连接数据源')}<//>`;
  const line = (/** @type {Entry} */ { id, definition: { address } }) => {
    const tested = !health.loading && health.data?.sources[id];
    return html`<li class="rows-item admin-line" key=${id}>
      <span class="tile"><${Icon} name=${isServer(address) || address.startsWith('sqlite:') ? 'database' : 'file-spreadsheet'} /></span>
      <div class="grow">
        <div class="row"><b class="ellipsis">${id}</b>
          ${tested ? html`<${Badge} tone=${tested.ok ? 'good' : 'bad'}>${tested.ok ? t('Connected', '已连接') : t('Not reachable', '无法连接')}<//>`
            : html`<${Badge} title=${health.error?.message}>${health.error ? t('Not tested', '未能测试') : t('Testing…', '测试中…')}<//>`}
        </div>
        <code class="ellipsis muted">${address}</code>
        ${tested && !tested.ok && html`<p class="field-error">${tested.message}</p>`}
      </div>
      <div class="row">
        ${servesMetrics(address) ? html`<${Button} small icon="refresh-cw" onClick=${syncMetrics}>${t('Read its metrics', '同步指标')}<//>`
          : html`<${Button} small icon="table" href=${link(['admin', 'sources', 'tables', id])}>${t('Choose tables', '选择数据表')}<//>`}
        <${Button} small icon="pencil" href=${editLink('sources', id)}>${t('Edit', '编辑')}<//>
      </div>
    </li>`;
  };
  const show = (/** @type {{data_sources: Entry[]}} */ { data_sources: all }) => (all.length
    ? html`<${Toolbar}><${Button} icon="refresh-cw" busy=${health.loading} onClick=${health.reload}>${t('Test again', '重新测试')}<//>${connect}<//>
      <ul class="plain-list card flush rows">${all.map(line)}</ul>`
    : html`<${Empty} icon="database" title=${t('No source is connected', '还没有数据源')} action=${connect} />`);
  return html`<${Loaded} of=${sources}>${show}<//>`;
}

/** @param {import('../editing/editor.js').Editing} props */
const Fields = ({ form, id }) => html`<${Group} title=${t('Connection', '连接')}>
  <${TextField} label=${t('Address', '地址')} mono required ...${form.bind('address')} />
  ${isServer(form.draft.address ?? '') && html`
    <${TextField} label=${t('New password', '新密码')} type="password" autocomplete="new-password" ...${form.bind('password')}
      hint=${t('Leave it empty to keep the one in use.', '留空则沿用当前密码。')} />
    <${TextField} label=${t('Replica', '只读副本')} mono ...${form.bind('replica')} hint=${t('Optional. The address of a read replica.', '可选。只读副本的地址。')} />`}
  <${Trial} kind="data-sources" id=${id} body=${{ definition: form.draft }} />
<//>`;

/** @param {object} props */
export const SourceEditor = (props) => html`<${Editor} ...${props} kind="data-sources" cascade Fields=${Fields} />`;
