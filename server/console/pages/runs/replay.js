import { api } from '../../core/api.js';
import { useLoad } from '../../core/hooks.js';
import { counted, t } from '../../core/i18n.js';
import { link } from '../../core/router.js';
import { html } from '../../core/ui.js';
import { Dialog } from '../../parts/dialog.js';
import { Fold } from '../../parts/layout.js';
import { Loaded, Notice } from '../../parts/states.js';
import { Differences } from './differences.js';
import { runPath } from './follow.js';

/** @typedef {{step: string, same: boolean, recorded?: unknown, replayed: unknown}} Replayed */

const MOST_SHOWN = 20;

/** @param {{id: string, onClose: () => void}} props */
export function ReplayDialog({ id, onClose }) {
  const loading = useLoad((signal) => api.post(`${runPath(id)}/replay`, {}, { signal }), [id]);
  const report = (/** @type {{steps: Replayed[]}} */ { steps }) => {
    const differing = steps.filter((step) => !step.same);
    const all = counted(steps.length, 'step', '步');
    if (!differing.length) return html`<${Notice} tone="good">${t(`The same result at each of ${all}.`, `全部 ${all}的结果都与记录一致。`)}<//>`;
    const [{ step: first }] = differing;
    return html`
      <${Notice} tone="warn">${t(`Today’s code differs at ${differing.length} of ${all}, first at ${first}.`, `当前代码在 ${all}中有 ${differing.length} 步不同，最早是 ${first}。`)}<//>
      <div>${differing.slice(0, MOST_SHOWN).map(({ step, recorded, replayed }) => html`<${Fold} title=${step} open=${step === first}>
        <${Differences} sides=${[t('Then', '当时'), t('Now', '现在')]} differences=${[{ at: '', left: recorded ?? undefined, right: replayed ?? undefined }]} />
        ${recorded && html`<a class="text-sm" href=${link(['runs', id], { step })} onClick=${onClose}>${t('Go to this step', '查看这一步')}</a>`}
      <//>`)}</div>`;
  };
  return html`<${Dialog} wide=${Boolean(loading.data?.diverged_at)} title=${t('Replay', '重放')} onClose=${onClose}><div class="stack">
    <p class="muted">${t('Today’s code runs against what this run recorded. Nothing is called, and nothing is saved.', '用当前代码重放这次运行的记录。不会访问外部系统，也不会保存任何内容。')}</p>
    <${Loaded} of=${loading}>${report}<//>
  </div><//>`;
}
