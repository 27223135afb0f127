import { counted, t } from '../../../core/i18n.js';
import { html } from '../../../core/ui.js';
import { Badge } from '../../../parts/badge.js';
import { Button } from '../../../parts/button.js';
import { Code } from '../../../parts/code.js';
import { Facts } from '../../../parts/layout.js';
import { Empty, Loaded, Notice } from '../../../parts/states.js';
import { Toolbar, editLink, useApi } from '../shared.js';

/** @typedef {{name: string, kind: string, file: string, description: string, checks: number, standing: string, reasons: string[], advice: string[], agents: string[]}} Skill */

const EXAMPLE = `---
description: How refunds are counted
checks:
  - {metrics: [refund_rate], require_period: true}
---
A refund counts on the day that it is paid.`;

export function Skills() {
  const skills = useApi('skills');
  const where = t('A skill is advice and checks in skills/NAME/SKILL.md, beside the project file. An agent’s page turns it on or off.', '技能是写在项目文件旁 skills/名称/SKILL.md 中的说明和检查，可在智能体页面启用或停用。');
  const show = (/** @type {{skills: Skill[]}} */ { skills: all }) => (all.length
    ? html`<${Toolbar} note=${where}><${Button} icon="refresh-cw" busy=${skills.loading} onClick=${skills.reload}>${t('Review again', '重新审查')}<//><//>${all.map(card)}`
    : html`<div><${Empty} icon="sparkles" title=${t('There are no skills', '还没有技能')}>${where}<//><div class="admin-example"><${Code} text=${EXAMPLE} language="yaml" /></div></div>`);
  return html`<${Loaded} of=${skills}>${show}<//>`;
}

/** @param {Skill} skill */
function card({ name, kind, file, description, checks, standing, reasons, advice, agents }) {
  const [tone, label] = {
    OK: ['good', t('In order', '正常')], OUTDATED: ['info', t('Due for review', '待复查')],
    STALE: ['warn', t('Partly applied', '部分失效')], QUARANTINE: ['bad', t('Quarantined', '已隔离')],
  }[standing] ?? ['neutral', standing];
  return html`<section class="card stack tight">
    <div class="row wrap"><h2>${name}</h2>${kind !== 'skill' && html`<${Badge}>${t('Subagent', '子智能体')}<//>`}<${Badge} tone=${tone}>${label}<//></div>
    <p class="muted">${description}</p>
    ${reasons.length > 0 && html`<${Notice} tone=${tone}>${reasons.join('\n')}<//>`}
    <${Facts} items=${[
      [t('Checks', '检查'), checks > 0 && counted(checks, 'check', '项')],
      [t('Agents', '智能体'), agents.length > 0 && html`<div class="chips">${agents.map((it) => html`<a class="chip" href=${editLink('agents', it)}>${it}</a>`)}</div>`],
      [t('Advice', '建议'), advice.join(' ')],
      [t('File', '文件'), html`<code>${file}</code>`],
    ]} />
  </section>`;
}
