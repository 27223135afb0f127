import { api } from '../../../core/api.js';
import { t } from '../../../core/i18n.js';
import { html, useState } from '../../../core/ui.js';
import { Badge } from '../../../parts/badge.js';
import { Button, CopyButton } from '../../../parts/button.js';
import { Dialog, confirm } from '../../../parts/dialog.js';
import { Form, TextField } from '../../../parts/field.js';
import { Icon } from '../../../parts/icon.js';
import { Empty, Loaded, Notice } from '../../../parts/states.js';
import { toast } from '../../../parts/toast.js';
import { entryPath } from '../editing/change.js';
import { Toolbar, ago, useApi } from '../shared.js';

/** @typedef {{name: string, reference: string, saved_at: string, is_readable: boolean}} Secret */

export function Secrets() {
  const secrets = useApi('secrets');
  const [edited, edit] = useState(/** @type {{name?: string} | null} */ (null));
  const remove = async (/** @type {string} */ name) => {
    const text = t('Its value is gone for good, and older versions of the project that use it no longer load.', '它的值将永久删除，引用它的项目历史版本将无法再加载。');
    if (await confirm({ title: t(`Remove ${name}?`, `删除 ${name}？`), text, action: t('Remove', '删除'), danger: true })) await api.delete(entryPath('secrets', name)).then(secrets.reload);
  };
  const rotate = async () => {
    const text = t('Every secret is encrypted again under a new key. A copy of the old key then opens none of them.', '所有密钥都会用新的主密钥重新加密，旧主密钥的副本将无法再解密。');
    if (!(await confirm({ title: t('Rotate the key?', '轮换主密钥？'), text, action: t('Rotate', '轮换') }))) return;
    const { key_id: key } = await api.post('/api/secrets/rotate-key');
    toast(t(`All are now under the key ${key}.`, `已全部改用主密钥 ${key}。`));
    secrets.reload();
  };
  const add = html`<${Button} kind="primary" icon="plus" onClick=${() => edit({})}>${t('Add a secret', '添加密钥')}<//>`;
  const line = (/** @type {Secret} */ { name, reference, saved_at: saved, is_readable: isReadable }) => html`<li class="rows-item admin-line" key=${name}>
    <span class="tile"><${Icon} name="key-round" /></span>
    <div class="grow">
      <div class="row wrap"><b class="ellipsis">${name}</b>${!isReadable && html`<${Badge} tone="bad">${t('Its key is missing. Set it again', '主密钥缺失，请重新设置')}<//>`}</div>
      <div class="row text-sm"><code class="ellipsis muted">${reference}</code><${CopyButton} text=${reference} label=${t('Copy the reference', '复制引用')} /></div>
    </div>
    <div class="row text-sm">${ago(saved)}
      <${Button} small onClick=${() => edit({ name })}>${t('Replace', '更换')}<//>
      <${Button} kind="quiet" small icon="trash" label=${t(`Remove ${name}`, `删除 ${name}`)} onClick=${() => remove(name)} />
    </div>
  </li>`;
  const show = (/** @type {{secrets: Secret[]}} */ { secrets: all }) => (all.length
    ? html`<${Toolbar}><${Button} icon="refresh-cw" onClick=${rotate}>${t('Rotate the key', '轮换主密钥')}<//>${add}<//><ul class="plain-list card flush rows">${all.map(line)}</ul>`
    : html`<${Empty} icon="key-round" title=${t('No secrets are stored', '还没有保存任何密钥')} action=${add}>
        ${t('A password that you enter for a source, or a model’s key, is kept here.', '为数据源输入的密码和模型的 API 密钥会保存在这里。')}
      <//>`);
  return html`<${Loaded} of=${secrets}>${show}<//>
    ${edited && html`<${Setting} name=${edited.name} taken=${secrets.data?.secrets ?? []} onClose=${() => edit(null)} onSaved=${secrets.reload} />`}`;
}

/** @param {{name?: string, taken: Secret[], onClose: () => void, onSaved: () => void}} props */
function Setting({ name: given, taken, onClose, onSaved }) {
  const [name, setName] = useState(given ?? '');
  const [value, setValue] = useState('');
  const save = async () => {
    await api.put(entryPath('secrets', name), { value });
    onSaved();
    onClose();
  };
  const actions = (/** @type {boolean} */ busy) => html`<${Button} kind="primary" type="submit" busy=${busy}>${t('Save', '保存')}<//>`;
  return html`<${Dialog} title=${given ?? t('Add a secret', '添加密钥')} onClose=${onClose}><${Form} onSubmit=${save} actions=${actions}>
    ${!given && html`<${TextField} label=${t('Name', '名称')} required autofocus value=${name} onChange=${setName} />`}
    <${TextField} label=${t('Value', '值')} type="password" autocomplete="new-password" required autofocus=${Boolean(given)} value=${value} onChange=${setValue} />
    ${taken.some((it) => it.name === name) && html`<${Notice} tone="warn">${t('This replaces its value for good, wherever it is used.', '这会永久替换它的值，所有引用处随即生效。')}<//>`}
  <//><//>`;
}
