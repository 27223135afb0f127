// What the audit trail's actions are called.

import { t } from '../../core/i18n.js';

/** The actions, or with a dot the families of them, that the trail can be filtered by. */
export const actionNames = () => new Map([
  ['question', t('Question', '提问')],
  ['query', t('Query', '查询')],
  ['model_call', t('Model call', '模型调用')],
  ['python', 'Python'],
  ['refusal', t('Refusal', '拒绝')],
  ['export', t('Export', '导出')],
  ['values', t('Values listed', '查看取值')],
  ['config.', t('Configuration', '配置')],
  ['secret.', t('Secret', '密钥')],
  ['review.', t('Review', '审核')],
  ['token.', t('Token', '令牌')],
  ['run.', t('Run', '运行')],
  ['eval.', t('Evaluation', '评测')],
  ['sign_in', t('Sign-in', '登录')],
  ['sign_out', t('Sign-out', '退出登录')],
  ['view_as', t('View as', '切换身份')],
]);

/** `config.metric.add` as "Added metric". Any other action stays as it is. */
export function changeName(/** @type {string} */ action) {
  const [, noun, verb] = action.split('.');
  const thing = {
    source: t('source', '数据源'), dataset: t('dataset', '数据集'), metric: t('metric', '指标'), filter: t('definition', '业务口径'),
    agent: t('agent', '智能体'), model: t('model', '模型'), role: t('role', '角色'), user: t('user', '用户'),
  }[noun];
  const edited = t('Edited', '修改');
  const done = { add: t('Added', '添加'), replace: edited, patch: edited, change: edited, remove: t('Removed', '删除'),
    test: t('Tested', '测试'), publish: t('Published from', '发布'), sync: t('Synced', '同步') }[verb];
  if (action.startsWith('config.') && thing && done) return t(`${done} ${thing}`, `${done}${thing}`);
  const other = {
    'config.load': t('Loaded the file', '加载文件'), 'config.file.change': t('Edited the file', '修改文件'), 'config.rollback': t('Went back to', '回滚到'),
    'review.approved': t('Approved item', '批准条目'), 'review.rejected': t('Rejected item', '驳回条目'), 'review.rolled_back': t('Withdrew item', '撤回条目'),
    'token.create': t('Made token', '创建令牌'), 'token.revoke': t('Revoked token', '撤销令牌'),
    'secret.set': t('Set secret', '设置密钥'), 'secret.remove': t('Removed secret', '删除密钥'), 'secret.rotate_key': t('Rotated the key', '轮换主密钥'),
    'run.resume': t('Resumed run', '继续运行'), 'run.fork': t('Forked run', '分叉运行'), 'run.cancel': t('Cancelled run', '终止运行'),
    'run.delete': t('Deleted run', '删除运行'), 'run.prune': t('Pruned runs', '清理运行'), 'audit.prune': t('Pruned the trail', '清理审计记录'),
    'eval.run': t('Ran a set', '运行评测集'), 'chat.delete': t('Deleted chat', '删除对话'), 'user.readmit': t('Readmitted user', '恢复用户'),
    reconcile: t('Reconciliation', '对账'), backup: t('Backup', '备份'),
  }[action];
  return other ?? actionNames().get(action) ?? action;
}
