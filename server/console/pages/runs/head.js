import { api, download } from '../../core/api.js';
import { showDuration, showTime } from '../../core/format.js';
import { counted, t } from '../../core/i18n.js';
import { link } from '../../core/router.js';
import { isAdmin } from '../../core/session.js';
import { html, useState } from '../../core/ui.js';
import { Button, copy } from '../../parts/button.js';
import { confirm } from '../../parts/dialog.js';
import { Icon } from '../../parts/icon.js';
import { Menu } from '../../parts/menu.js';
import { runPath } from './follow.js';
import { RunPicker } from './picker.js';
import { ReplayDialog } from './replay.js';
import { RunBadge, shortId, stepName, titleOf } from './status.js';

/** @param {import('./follow.js').Followed & {onChange: () => void}} props */
export function RunHead({ run, outline, onChange }) {
  const [dialog, setDialog] = useState('');
  const close = () => setDialog('');
  const origin = run.forked_from;
  const cancel = async () => {
    const text = t('Its finished steps are kept, but it cannot go on afterwards.', '已完成的步骤会保留，但之后无法继续。');
    if (!(await confirm({ title: t('Cancel this run?', '终止这次运行？'), text, action: t('Cancel the run', '终止运行'), danger: true }))) return;
    await api.post(`${runPath(run.id)}/cancel`);
    onChange();
  };
  const more = [
    { icon: 'copy', label: t('Copy the run’s id', '复制运行 ID'), onSelect: () => copy(run.id) },
    isAdmin() && { icon: 'download', label: t('Export as a file', '导出为文件'), onSelect: () => download(`${runPath(run.id)}/export`, `${run.id}.json`) },
  ];

  return html`<div class="run-head">
    <div class="grow">
      <div class="row">
        <${Button} kind="quiet" small icon="arrow-left" href=${link(['runs'])} label=${t('All runs', '全部运行')} />
        <h1 class="ellipsis" title=${run.title}>${titleOf(run)}</h1>
        <span role="status"><${RunBadge} run=${{ ...run, status: outline.status }} /></span>
      </div>
      <p class="run-facts">
        <span>${showTime(run.started_at)}</span>
        ${!run.compacted && html`<span>${counted(outline.steps.length, 'step', '步')}</span><span>${showDuration(outline.duration_us)}</span>`}
        ${run.principal && html`<span>${run.principal}</span>`}
        ${origin && html`<a href=${link(['runs', origin.run], { step: origin.step })}>
          <${Icon} name="git-fork" size=${13} />
          ${t(`Forked from ${shortId(origin.run)} after ${stepName(origin.step)}`, `从 ${shortId(origin.run)} 的 ${stepName(origin.step)} 之后分叉`)}
        </a>`}
      </p>
    </div>
    <div class="row wrap">
      ${['running', 'paused', 'interrupted'].includes(outline.status) && html`<${Button} small icon="ban" onClick=${cancel}>${t('Cancel', '终止')}<//>`}
      ${!run.compacted && html`<${Button} small icon="rotate-ccw" onClick=${() => setDialog('replay')}>${t('Replay', '重放')}<//>`}
      <${Button} small icon="git-compare" onClick=${() => setDialog('compare')}>${t('Compare', '对比')}<//>
      <${Menu} label=${t('More', '更多')} items=${more} />
    </div>
    ${dialog === 'replay' && html`<${ReplayDialog} id=${run.id} onClose=${close} />`}
    ${dialog === 'compare' && html`<${RunPicker} run=${run} onClose=${close} />`}
  </div>`;
}
