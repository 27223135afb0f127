import { t } from '../../core/i18n.js';
import { html, useState } from '../../core/ui.js';
import { Button } from '../../parts/button.js';
import { Dialog } from '../../parts/dialog.js';
import { Form, TextArea } from '../../parts/field.js';

/** @param {{initial: string, onRun: (sql: string) => void, onClose: () => void}} props */
export function SqlDialog({ initial, onRun, onClose }) {
  const [sql, setSql] = useState(initial);
  const run = () => {
    onClose();
    onRun(sql.trim());
  };
  const actions = () => html`
    <${Button} onClick=${onClose}>${t('Cancel', '取消')}<//>
    <${Button} kind="primary" type="submit" icon="play">${t('Run', '运行')}<//>`;
  return html`<${Dialog} wide title=${t('Exploratory SQL', '探索性 SQL')} onClose=${onClose}>
    <${Form} onSubmit=${run} actions=${actions}>
      <${TextArea} hideLabel label="SQL" mono rows="10" required autofocus spellcheck=${false} value=${sql} onChange=${setSql}
        placeholder="SELECT …"
        hint=${t('One SELECT over the project’s datasets and fields. Your role’s rules apply.', '针对项目数据集和字段的一条 SELECT，你的角色权限同样适用。')} />
    <//>
  <//>`;
}
