import { t } from '../../../core/i18n.js';
import { link } from '../../../core/router.js';
import { viewAs } from '../../../core/session.js';
import { html, useState } from '../../../core/ui.js';
import { Button } from '../../../parts/button.js';
import { Checkbox, TextField } from '../../../parts/field.js';
import { Facts } from '../../../parts/layout.js';
import { Loaded, Notice } from '../../../parts/states.js';
import { minor } from '../../../parts/table.js';
import { Panel as TokenPanel } from '../../../shell/tokens.js';
import { textColumn } from '../../catalogue/shared.js';
import { Choice, Group, IdField } from '../editing/controls.js';
import { Editor } from '../editing/editor.js';
import { Entries, actionsColumn, useApi } from '../shared.js';

/** @typedef {import('../shared.js').Entry} Entry */
/** @typedef {import('../editing/editor.js').Editing} Editing */

const FIRST_NAMED = 12;

/** @param {{id: string, kind?: string, small?: boolean}} props */
const ViewAs = ({ id, ...look }) => html`<${Button} icon="eye" ...${look} aria-label=${t(`View as ${id}`, `以其身份查看 ${id}`)} onClick=${() => viewAs(id)}>${t('View as', '以其身份查看')}<//>`;

export function Users() {
  const [holder, setHolder] = useState('');
  const columns = [
    minor(textColumn(t('Role', '角色'), ({ definition: it }) => (it.admin ? t('Administrator', '管理员') : it.role), 180)),
    minor(textColumn(t('Attributes', '属性'), (it) => Object.entries(it.definition.attributes ?? {}).map((pair) => pair.join(' = ')).join(', '), 240)),
    actionsColumn(({ id }) => html`<${Button} kind="quiet" small icon="key-round" aria-label=${t(`Tokens of ${id}`, `${id} 的令牌`)} onClick=${() => setHolder(id)}>${t('Tokens', '令牌')}<//>
      <${ViewAs} id=${id} kind="quiet" small />`, 230),
  ];
  const empty = { icon: 'users', title: t('The project lists no users', '项目中还没有用户'), text: t('Add one with a role, then give them a token to sign in with.', '添加用户并分配角色，再为其创建登录令牌。') };
  return html`<${Entries} section="users" label=${t('Users', '用户')} of=${useApi('users')} listKey="users" columns=${columns} add=${t('Add a user', '添加用户')} empty=${empty} />
    ${holder && html`<${TokenPanel} user=${holder} onClose=${() => setHolder('')} />`}`;
}

/** The attributes that a role's row rules name, outside quotation marks. */
const attributesOf = (/** @type {Entry | undefined} */ role) => Object.values(role?.definition.rows ?? {})
  .flatMap((rule) => [...String(rule).replace(/'[^']*'/g, '').matchAll(/(?<!:):([\p{L}_][\p{L}\p{N}_]*)/gu)].map(([, name]) => name));

/** @param {Editing} props */
function Fields(props) {
  const { form } = props;
  const { admin, role, attributes = {} } = form.draft;
  const [earlier] = useState(Object.keys(attributes ?? {}));
  const setAdmin = (/** @type {boolean} */ on) => {
    form.set('admin', on || undefined);
    if (on) for (const key of ['role', 'attributes']) form.set(key, undefined);
  };
  const show = (/** @type {{roles: Entry[]}} */ { roles }) => {
    const needed = attributesOf(roles.find(({ id }) => id === role));
    return html`
      <${Choice} label=${t('Role', '角色')} required none=${t('Choose…', '请选择…')} options=${roles.map(({ id }) => id)} ...${form.bind('role')}
        hint=${html`<a href=${link(['admin', 'roles', 'new'])}>${t('Add a role', '添加角色')}</a>`} />
      ${[...new Set([...needed, ...earlier, ...Object.keys(attributes ?? {})])].map((name) => html`<${TextField} key=${name} label=${name} required=${needed.includes(name)} ...${form.bind(`attributes.${name}`)}
        hint=${needed.includes(name) ? t('The role’s row rules take this value.', '该角色的行规则会用到这个值。') : t('This role does not use it.', '该角色不使用这个属性。')} />`)}`;
  };
  const roles = useApi('roles');
  return html`<${Group} title=${t('User', '用户')}>
    <${IdField} ...${props} placeholder="east_analyst" />
    ${!admin && html`<${Loaded} of=${roles}>${show}<//>`}
    <${Checkbox} label=${t('Administrator: sees all data, and can change everything here', '管理员：可查看全部数据并修改所有配置')} checked=${admin === true} onChange=${setAdmin} />
  <//>`;
}

/** @param {Editing} props */
function Rights({ id }) {
  const some = (/** @type {string[]} */ names) => names.slice(0, FIRST_NAMED).join(', ')
    + (names.length > FIRST_NAMED ? t(` and ${names.length - FIRST_NAMED} more`, ` 等 ${names.length} 个`) : '');
  const none = t('None', '无');
  const show = (/** @type {any} */ it) => html`${it.problem && html`<${Notice} tone="warn">${it.problem}<//>`}
    <${Facts} items=${[
      [t('Agents', '智能体'), some(it.agents) || none],
      [t('Datasets', '数据集'), some(it.datasets) || none],
      [t('Metrics', '指标'), some(it.metrics) || none],
      [t('Rows', '行'), Object.entries(it.rows ?? {}).map((rule) => rule.join(': ')).join('; ') || t('All', '全部')],
      [t('Hidden', '隐藏'), some(it.hidden)],
      [t('Masked', '脱敏'), some(it.masked)],
      ['SQL', it.needs_approval ? t('With approval', '需审批') : it.may_explore ? t('Allowed', '允许') : t('Not allowed', '不允许')],
    ]} />`;
  return html`<${Group} title=${t('Rights, as saved', '当前生效的权限')} action=${html`<${ViewAs} id=${id} small />`}>
    <${Loaded} of=${useApi(`users/${encodeURIComponent(id)}/permissions`)}>${show}<//>
  <//>`;
}

/** @param {{id?: string}} props */
export const UserEditor = (props) => html`<${Editor} ...${props} kind="users" newTitle=${t('Add a user', '添加用户')} Fields=${Fields} Aside=${props.id && Rights} />`;
