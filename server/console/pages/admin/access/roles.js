import { t } from '../../../core/i18n.js';
import { html } from '../../../core/ui.js';
import { TextField } from '../../../parts/field.js';
import { Loaded } from '../../../parts/states.js';
import { minor } from '../../../parts/table.js';
import { datasetPath, useCatalogue } from '../../catalogue/reading.js';
import { textColumn } from '../../catalogue/shared.js';
import { Choice, Group, IdField, Pairs, Suggesting } from '../editing/controls.js';
import { Editor } from '../editing/editor.js';
import { Grant } from '../editing/picker.js';
import { Entries, granted, together, useApi } from '../shared.js';

export function Roles() {
  const all = together(useApi('roles'), useApi('users'));
  const columns = [
    minor(textColumn(t('Datasets', '数据集'), (it) => granted(it.definition.datasets), 100)),
    minor(textColumn(t('Metrics', '指标'), (it) => granted(it.definition.metrics), 100)),
    textColumn(t('Row rules', '行规则'), (it) => Object.entries(it.definition.rows ?? {}).map((rule) => rule.join(': ')).join('; '), 300, 'mono muted'),
    { title: t('Column rules', '列规则'), numeric: true, width: 120, minor: true, value: (/** @type {any} */ it) => Object.keys(it.definition.columns ?? {}).length },
    { title: t('Users', '用户'), numeric: true, width: 90, minor: true, value: (/** @type {any} */ it) => all.data.users.filter((/** @type {any} */ user) => user.definition.role === it.id).length },
  ];
  const empty = { icon: 'shield', title: t('There are no roles', '还没有角色'), text: t('A role says which datasets, metrics, rows and columns its users see.', '角色规定其用户能看到哪些数据集、指标、行和列。') };
  return html`<${Entries} section="roles" label=${t('Roles', '角色')} of=${all} listKey="roles" columns=${columns} add=${t('Add a role', '添加角色')} empty=${empty} />`;
}

/** @param {import('../editing/controls.js').Bound & {datasets: string[]}} props Offers datasets, and after the dot their fields. */
function FieldName({ datasets, ...bound }) {
  const dataset = datasets.find((id) => bound.value.startsWith(`${id}.`));
  const fields = useCatalogue(dataset ? datasetPath(dataset, 'fields') : null).data?.fields;
  return html`<${Suggesting} mono placeholder="dataset.field" ...${bound} suggestions=${fields?.map((/** @type {any} */ { id }) => id) ?? datasets.map((id) => `${id}.`)} />`;
}

/** @param {import('../editing/editor.js').Editing} props */
function Fields(props) {
  const { form } = props;
  const offered = together(useCatalogue('business-datasets'), useCatalogue('indicators'));
  const explore = form.bind('explore');
  const rules = [{ value: 'hide', label: t('Hide it', '隐藏') }, { value: 'mask', label: t('Show it as ***', '脱敏为 ***') }];
  const show = (/** @type {Record<string, {id: string}[]>} */ { datasets, indicators }) => {
    const ids = datasets.map(({ id }) => id);
    return html`
      ${props.isNew && html`<${Group} title=${t('Role', '角色')}><${IdField} ...${props} placeholder="regional" /><//>`}
      <${Group} title=${t('What it may ask about', '可提问的范围')}>
        <${Grant} label=${t('Datasets', '数据集')} form=${form} name="datasets" options=${datasets} />
        <${Grant} label=${t('Metrics', '指标')} form=${form} name="metrics" options=${indicators} />
        <${Choice} label=${t('Exploratory SQL', '探索式 SQL')} none=${t('Not allowed', '不允许')} ...${explore} value=${String(explore.value).replace('false', '')}
          onChange=${(/** @type {string} */ it) => explore.onChange(it === 'true' || it)}
          options=${[{ value: 'approve', label: t('With an administrator’s approval', '需管理员审批') }, { value: 'true', label: t('Allowed', '允许') }]} />
      <//>
      <${Group} title=${t('Rows and columns', '行与列')} note=${t('Answers are those of a database that holds only what the rules let through.', '回答只基于规则允许的数据，如同数据库里只有这些数据。')}>
        <${Pairs} label=${t('Row rules', '行规则')} names=${[t('Dataset', '数据集'), t('Condition', '条件')]} add=${t('Add a row rule', '添加行规则')} ...${form.bind('rows')}
          hint=${t('In “region = :region”, each user has their own :region. A rule also limits the datasets that belong to this one.', '“region = :region”中的 :region 取每个用户自己的属性。规则同样作用于从属的数据集。')}
          keyCell=${(/** @type {any} */ bound) => html`<${Choice} none=${t('Choose…', '请选择…')} options=${ids} ...${bound} />`}
          valueCell=${(/** @type {any} */ bound) => html`<${TextField} mono placeholder="region = :region" ...${bound} />`} />
        <${Pairs} label=${t('Column rules', '列规则')} names=${[t('Field', '字段'), t('Rule', '规则')]} add=${t('Add a column rule', '添加列规则')} blank="hide" ...${form.bind('columns')}
          keyCell=${(/** @type {any} */ bound) => html`<${FieldName} datasets=${ids} ...${bound} />`}
          valueCell=${(/** @type {any} */ bound) => html`<${Choice} options=${rules} ...${bound} />`} />
      <//>`;
  };
  return html`<${Loaded} of=${offered}>${show}<//>`;
}

/** @param {object} props */
export const RoleEditor = (props) => html`<${Editor} ...${props} kind="roles" newTitle=${t('Add a role', '添加角色')} Fields=${Fields} />`;
