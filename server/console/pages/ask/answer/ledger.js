// Names and colours for the entries of a reply's `read_as`.

import { t } from '../../../core/i18n.js';

/** @type {Record<string, string>} As the platform writes them in a Chinese reply. */
const KINDS_IN_CHINESE = {
  metric: '指标',
  group: '分组',
  filter: '筛选',
  period: '时间',
  date: '日期',
  threshold: '阈值',
  ranking: '排名',
  order: '排序',
  list: '明细',
  comparison: '对比',
  share: '占比',
  'running total': '累计',
  summary: '汇总',
  subject: '对象',
  view: '呈现',
  why: '归因',
  left: '左侧',
  right: '右侧',
  key: '键',
  rule: '规则',
  tolerance: '容差',
  limit: '界限',
  check: '检查',
};

/** @type {Record<string, string>} */
const TONES = { metric: 'accent', left: 'accent', right: 'accent', rule: 'accent', group: 'info', filter: 'violet', threshold: 'violet', period: 'warn', date: 'warn' };

/**
 * The entry's kind in English, whatever the language of its question.
 * @param {{kind: string}} entry
 */
export const kindOf = ({ kind }) => Object.keys(KINDS_IN_CHINESE).find((it) => KINDS_IN_CHINESE[it] === kind) ?? kind;

/** @param {{kind: string}} entry */
export const kindName = (entry) => t(kindOf(entry), KINDS_IN_CHINESE[kindOf(entry)] ?? entry.kind);

/** @param {{kind: string}} entry */
export const toneOf = (entry) => TONES[kindOf(entry)] ?? 'neutral';

/** @param {string} source */
export const sourceName = (source) => ({
  definition: t('Defined by the project', '项目中的定义'),
  exact: t('Its own name', '名称完全一致'),
  alias: t('Another name for it', '项目中的别名'),
  grammar: t('Read by the grammar', '按语法规则解析'),
  model: t('A model’s reading', '模型的理解'),
})[source] ?? source;
