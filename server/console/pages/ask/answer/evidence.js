import { showTime } from '../../../core/format.js';
import { counted, t } from '../../../core/i18n.js';
import { html } from '../../../core/ui.js';
import { Badge } from '../../../parts/badge.js';
import { Code } from '../../../parts/code.js';
import { Facts } from '../../../parts/layout.js';
import { kindName, sourceName, toneOf } from './ledger.js';

/**
 * All that an answer rests on.
 * @param {{reply: import('../types.js').Reply}} props
 */
export function Evidence({ reply }) {
  const { read_as: ledger = [], issues = [], model_calls: calls = [], snapshot } = reply;
  const tokens = calls.reduce((sum, call) => sum + call.input_tokens + call.output_tokens, 0);
  const code = (/** @type {string | null} */ text) => text && html`<code>${text}</code>`;
  const models = [...new Set(calls.map(({ model }) => model))].join(', ');
  return html`<div class="evidence stack">
    ${ledger.length > 0 && html`<div class="stack tight">
      <h3>${t('How it was read', '问题的解析')}</h3>
      <ul class="plain-list ledger">
        ${ledger.map((entry) => html`<li>
          <span><${Badge} tone=${toneOf(entry)}>${kindName(entry)}<//></span>
          <span>${entry.words && html`<b>${entry.words}</b><span class="faint"> → </span>`}${entry.meaning}</span>
          <small class="faint">${sourceName(entry.source)}</small>
        </li>`)}
      </ul>
    </div>`}
    <${Listing} title=${t('SQL as it was written', '编写的 SQL')} language="sql" texts=${reply.logical_sql} />
    <${Listing} title=${t('SQL for the source', '发往数据源的 SQL')} language="sql" texts=${reply.sql} />
    <${Listing} title="Python" language="python" texts=${reply.python} />
    <${Facts} items=${[
      [t('Stopped by', '拦截的关卡'), code(issues.map(({ gate }) => gate).join(', '))],
      [t('Counted from', '基准日期'), reply.today],
      [t('Rows fetched', '取数时间'), snapshot?.reused && showTime(snapshot.taken_at)],
      [t('Model', '模型'), models && `${models} · ${counted(calls.length, 'call', '次调用')} · ${counted(tokens, 'token', 'token')}`],
      [t('Fingerprint', '查询指纹'), code(reply.fingerprint)],
      [t('Hash of the rows', '数据哈希'), code(reply.data_hash)],
      [t('Run', '运行'), code(reply.run_id)],
    ]} />
  </div>`;
}

/** @param {{title: string, language: string, texts?: string[]}} props */
const Listing = ({ title, language, texts = [] }) => texts.length > 0 && html`<div class="stack tight">
  <h3>${title}</h3>
  <${Code} language=${language} text=${texts.join(language === 'sql' ? ';\n\n' : '\n\n')} />
</div>`;
