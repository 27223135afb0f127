import { t } from '../../../core/i18n.js';
import { html } from '../../../core/ui.js';
import { Badge } from '../../../parts/badge.js';

/**
 * How far an answer can be relied on.
 * @param {{result: Partial<import('../types.js').Reply> & {basis?: string}, isRestricted?: boolean}} props
 */
export function Labels({ result, isRestricted }) {
  const isExploratory = result.exploratory || result.basis === 'exploratory';
  const isPython = Boolean(result.python?.length);
  const isAnswer = result.status === 'answered' && Boolean(result.columns?.length);
  const isGoverned = result.basis === 'governed' || (result.fingerprint && !result.parts?.length);
  const labels = [
    isAnswer && isGoverned && !isExploratory && !isPython && ['good', 'shield-check', t('Checked', '已校验'),
      t('The platform wrote the SQL, and the question passed every gate.', 'SQL 由平台生成，问题通过了全部关卡。')],
    isExploratory && ['warn', 'flask-conical', t('Exploratory', '探索性'),
      t('A person or a model wrote this query. Check it before you rely on it.', '查询由人或模型编写，使用前请核对。')],
    isPython && ['warn', 'terminal', 'Python', t('Code from a model computed these rows.', '这些数据由模型编写的代码算出。')],
    result.read_as?.some(({ source }) => source === 'model') && ['violet', 'sparkles', t('Read by a model', '由模型理解'),
      t('Only a model says what some of the words mean.', '部分词语的含义仅由模型判断。')],
    isAnswer && isRestricted && ['info', 'lock', t('Restricted', '受权限限制'),
      t('Your role limits what you can see.', '你的角色限定了可见的数据。')],
    (result.truncated || result.lineage?.truncated) && ['warn', 'scissors', t('Truncated', '已截断'),
      t('There are more rows than the limit allows.', '结果超出了行数上限。')],
    result.snapshot?.reused && ['neutral', 'layers', t('From the snapshot', '来自快照'),
      t('Worked out from rows that this chat fetched earlier.', '由本对话之前取得的数据算出。')],
  ].filter(Array.isArray);
  return labels.length > 0 && html`<div class="row wrap labels">
    ${labels.map(([tone, icon, name, title]) => html`<${Badge} tone=${tone} icon=${icon} title=${title}>${name}<//>`)}
  </div>`;
}
