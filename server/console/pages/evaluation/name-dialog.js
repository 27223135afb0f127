import { t } from '../../core/i18n.js';
import { html, useState } from '../../core/ui.js';
import { Button } from '../../parts/button.js';
import { Dialog } from '../../parts/dialog.js';
import { Form, TextField } from '../../parts/field.js';

/** @param {{title: string, action: string, name?: string, onSubmit: (name: string) => Promise<unknown>, onClose: () => void}} props */
export function NameDialog({ title, action, name: first = '', onSubmit, onClose }) {
  const [name, setName] = useState(first);
  const actions = (/** @type {boolean} */ busy) => html`
    <${Button} onClick=${onClose}>${t('Cancel', '取消')}<//>
    <${Button} kind="primary" type="submit" busy=${busy}>${action}<//>`;
  return html`<${Dialog} title=${title} onClose=${onClose}>
    <${Form} onSubmit=${() => onSubmit(name).then(onClose)} actions=${actions}>
      <${TextField} label=${t('Name', '名称')} required autofocus value=${name} onChange=${setName} />
    <//>
  <//>`;
}
