import { Roles, RoleEditor } from './access/roles.js';
import { Secrets } from './access/secrets.js';
import { Tokens } from './access/tokens.js';
import { UserEditor, Users } from './access/users.js';
import { AgentEditor, Agents } from './agents/agents.js';
import { ModelEditor, Models } from './agents/models.js';
import { Skills } from './agents/skills.js';
import { Audit } from './audit.js';
import { Connect } from './data/connect.js';
import { DatasetEditor, Datasets } from './data/datasets.js';
import { FilterEditor, Filters } from './data/filters.js';
import { MetricEditor, Metrics } from './data/metrics.js';
import { Publish } from './data/publish.js';
import { SourceEditor, Sources } from './data/sources.js';
import { Gaps } from './learning/gaps.js';
import { Memory } from './learning/memory.js';
import { Review } from './learning/review.js';
import { Rules } from './learning/rules.js';
import { Overview } from './overview.js';
import { ProjectText } from './project/text.js';
import { Versions } from './project/versions.js';

/** @typedef {import('../../core/i18n.js').Phrase} Phrase */
/** @typedef {import('../../core/ui.js').Component<any>} View */
/** @typedef {{id: string, title: Phrase, List: View, pages?: Record<string, View>}} Section `pages` are those under its list. */
/** @typedef {{icon: import('../../parts/icon.js').IconName, title: Phrase, about: Phrase, sections: Section[]}} Area */

const edited = (/** @type {View} */ Editor) => ({ new: Editor, edit: Editor });

/** Each is a line of the sidebar, and its sections are its tabs. @type {Area[]} */
export const areas = [
  { icon: 'compass', title: ['Overview', '概览'], about: ['How the project stands, and what waits for you.', '项目现状，以及待你处理的事项。'],
    sections: [{ id: 'overview', title: ['Overview', '概览'], List: Overview }] },
  { icon: 'database', title: ['Sources', '数据源'], about: ['The databases and files that answers come from. They are only ever read.', '答案所依据的数据库和文件。只读，绝不写入。'],
    sections: [{ id: 'sources', title: ['Sources', '数据源'], List: Sources, pages: { new: Connect, edit: SourceEditor, tables: Publish } }] },
  { icon: 'sigma', title: ['Metrics and datasets', '指标与数据集'], about: ['What the words in a question mean.', '定义问题中每个词的含义。'], sections: [
    { id: 'metrics', title: ['Metrics', '指标'], List: Metrics, pages: edited(MetricEditor) },
    { id: 'datasets', title: ['Datasets', '数据集'], List: Datasets, pages: { edit: DatasetEditor } },
    { id: 'filters', title: ['Definitions', '业务口径'], List: Filters, pages: edited(FilterEditor) },
  ] },
  { icon: 'bot', title: ['Agents and models', '智能体与模型'], about: ['Who answers, about what, and with which model.', '由谁回答、回答哪些内容、使用哪个模型。'], sections: [
    { id: 'agents', title: ['Agents', '智能体'], List: Agents, pages: edited(AgentEditor) },
    { id: 'models', title: ['Models', '模型'], List: Models, pages: edited(ModelEditor) },
    { id: 'skills', title: ['Skills', '技能'], List: Skills },
  ] },
  { icon: 'users', title: ['Users and access', '用户与权限'], about: ['Who may sign in, and which rows and columns they see.', '谁可以登录，以及各自能看到哪些行和列。'], sections: [
    { id: 'users', title: ['Users', '用户'], List: Users, pages: edited(UserEditor) },
    { id: 'roles', title: ['Roles', '角色'], List: Roles, pages: edited(RoleEditor) },
    { id: 'tokens', title: ['Tokens', '令牌'], List: Tokens },
  ] },
  { icon: 'lightbulb', title: ['Learning', '学习与审核'], about: ['Corrections reach other people only once you approve them.', '纠正内容经你批准后，才会对其他人生效。'], sections: [
    { id: 'review', title: ['Review queue', '审核队列'], List: Review },
    { id: 'gaps', title: ['Knowledge gaps', '知识缺口'], List: Gaps },
    { id: 'rules', title: ['Rules', '规则'], List: Rules },
    { id: 'memory', title: ['Memory', '记忆'], List: Memory },
  ] },
  { icon: 'scroll-text', title: ['Audit', '审计'], about: ['Who asked, queried, exported and changed what.', '谁提问、查询、导出和修改了什么。'], sections: [
    { id: 'audit', title: ['Everything', '全部'], List: Audit },
    { id: 'queries', title: ['Queries', '查询日志'], List: Audit },
    { id: 'model-calls', title: ['Model calls', '模型调用'], List: Audit },
  ] },
  { icon: 'key-round', title: ['Secrets', '密钥'], about: ['Passwords and keys are stored encrypted, and never shown again.', '密码和密钥加密保存，不会再次显示。'],
    sections: [{ id: 'secrets', title: ['Secrets', '密钥'], List: Secrets }] },
  { icon: 'file-text', title: ['Project file', '项目文件'], about: ['All configuration is in this one file. The other pages edit it too.', '全部配置都在这一个文件中，其他页面修改的也是它。'], sections: [
    { id: 'project', title: ['Text', '内容'], List: ProjectText },
    { id: 'versions', title: ['Versions', '历史版本'], List: Versions },
  ] },
];
