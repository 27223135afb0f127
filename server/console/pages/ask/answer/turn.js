import { locale, t } from '../../../core/i18n.js';
import { link } from '../../../core/router.js';
import { html, useState } from '../../../core/ui.js';
import { Button, CopyButton } from '../../../parts/button.js';
import { Code } from '../../../parts/code.js';
import { Icon } from '../../../parts/icon.js';
import { Fold } from '../../../parts/layout.js';
import { Notice } from '../../../parts/states.js';
import { Choices, awaitsApproval } from './choices.js';
import { Evidence } from './evidence.js';
import { Feedback } from './feedback.js';
import { Labels } from './labels.js';
import { Pictures } from './pictures.js';
import { Progress } from './progress.js';
import { Question } from './question.js';
import { Result } from './result.js';
import { Sentences } from './sentences.js';

/** @typedef {import('../types.js').Reply} Reply */
/**
 * @typedef {object} TurnProps
 * @property {import('../types.js').Turn} turn
 * @property {import('../conversation.js').Conversation} conversation
 * @property {import('../setting.js').Setting} setting
 * @property {boolean} isLast
 * @property {boolean} mayAsk
 * @property {(sql: string) => void} [onEditSql]
 */

/** @param {TurnProps} props */
export function Turn(props) {
  const { turn, conversation, setting, isLast, mayAsk } = props;
  const { reply, failure } = turn;
  const { agent } = setting;
  // New words are read where the old ones stood, whatever has been asked since.
  const reword = (/** @type {string} */ question) => conversation.ask(question, { agent, after: reply?.follows ?? turn.runId });
  const retry = () => (failure ? conversation.rejoin(turn) : conversation.ask(turn.question, { agent, isSql: turn.isSql }));
  const problem = failure?.message ?? (reply?.status === 'failed' && reply.answer);
  const wasStopped = reply?.error === 'cancelled';
  return html`<article class="turn" aria-busy=${!reply && !failure}>
    <${Question} turn=${turn} agent=${agent} onChange=${mayAsk ? reword : undefined} />
    ${!reply && !failure && html`<${Progress} turn=${turn} />`}
    ${problem && html`<${Notice} tone=${wasStopped ? 'neutral' : 'bad'}><div class="row">
      <span class="grow">${wasStopped ? t('This was stopped.', '已停止。') : problem}</span>
      ${(mayAsk && isLast || failure && turn.runId) && html`<${Button} small icon="refresh-cw" onClick=${retry}>${t('Try again', '重试')}<//>`}
    </div><//>`}
    ${reply && !problem && html`<${Answer} ...${props} reply=${reply} />`}
    ${reply?.run_id && !wasStopped && html`<${Footer} ...${props} reply=${reply} />`}
  </article>`;
}

/** @param {TurnProps & {reply: Reply}} props */
function Answer({ turn, reply, conversation }) {
  const { status, answer, commentary, warnings = [], parts = [] } = reply;
  const lang = locale(reply.language);
  const isOwnPart = (/** @type {import('../types.js').Part} */ part) => part.data_hash === reply.data_hash;
  // The sentence of several questions is their parts' sentences, one to a line.
  const isMadeOfParts = parts.length > 0 && parts.every((part) => answer.includes(`“${part.question}”`));
  const rest = isMadeOfParts ? parts.reduce(withoutPart, answer).trim() : answer;
  return html`
    ${status === 'refused' && rest
      ? html`<div class="declined"><${Icon} name="ban" /><div class="grow">
          <${Sentences} text=${rest} lang=${lang} />
          ${reply.issues?.[0]?.words && html`<${Button} small icon="book-open" href=${link(['catalogue'])}>${t('See what you can ask about', '看看可以问什么')}<//>`}
        </div></div>`
      : rest && html`<${Sentences} text=${rest} lang=${lang} />`}
    ${commentary && !answer.includes(commentary) && html`<p class="sentence commentary" lang=${lang}>${commentary}</p>`}
    ${warnings.map((warning) => html`<${Notice} tone="warn">${warning}<//>`)}
    ${awaitsApproval(reply) && !turn.isSql && html`<${Code} language="sql" text=${reply.logical_sql?.join(';\n\n')} />`}
    ${Boolean(reply.options?.length) && html`<${Choices} reply=${reply} onChoose=${(/** @type {string} */ id) => conversation.choose(turn, id)} />`}
    ${!(isMadeOfParts && parts.some(isOwnPart)) && html`<${Result} result=${reply} title=${turn.question} artifact=${reply.run_id} />`}
    ${Boolean(reply.python?.length) && html`<${Pictures} chat=${conversation.id} runId=${reply.run_id} />`}
    ${parts.map((part) => (isMadeOfParts || !isOwnPart(part)) && html`<div class="part">
      <h3>${part.question}</h3>
      <${Sentences} text=${part.answer} lang=${lang} />
      <${Result} result=${part} title=${part.question} artifact=${artifactOf(reply, part)} />
      <${Labels} result=${part} />
      ${part.sql.length > 0 && html`<${Fold} title="SQL"><${Code} language="sql" text=${part.sql.join(';\n\n')} /><//>`}
    </div>`)}`;
}

/** @type {(reply: Reply, part: import('../types.js').Part) => string | null} */
const artifactOf = ({ run_id: run }, { artifact_number: number }) => (number == null ? null : number ? `${run}.${number}` : run);

/**
 * @param {string} text
 * @param {import('../types.js').Part} part
 */
const withoutPart = (text, { question, answer }) =>
  text.replace(`“${question}”: ${answer}`, '').replace(`“${question}”：${answer}`, '');

/** @param {TurnProps & {reply: Reply}} props */
function Footer({ turn, reply, conversation, setting, onEditSql }) {
  const [open, setOpen] = useState(false);
  const runId = String(reply.run_id);
  const ownSql = turn.isSql ? turn.question : reply.logical_sql?.at(-1);
  return html`
    <div class="turn-foot">
      <${Labels} result=${reply} isRestricted=${setting.user.is_restricted} />
      <button type="button" class="fold-title" aria-expanded=${open} onClick=${() => setOpen(!open)}>
        <${Icon} name="chevron-right" size=${14} class="chevron" />
        ${reply.sql.length ? t('SQL and evidence', 'SQL 与依据') : t('Evidence', '依据')}
      </button>
      <div class="turn-actions">
        ${ownSql && onEditSql && html`<${Button} kind="quiet" small icon="pencil" label=${t('Edit the SQL', '修改 SQL')} onClick=${() => onEditSql(ownSql)} />`}
        <${CopyButton} text=${reply.answer} label=${t('Copy the answer', '复制回答')} />
        <${Feedback} runId=${runId} unknownWords=${reply.issues?.[0]?.words} thumb=${turn.thumb}
          onThumb=${(/** @type {string} */ thumb) => conversation.mark(turn, thumb)} />
        <${Button} kind="quiet" small icon="workflow" href=${link(['runs', runId])} label=${t('Inspect the run', '查看运行过程')}>
          <span class="roomy">${t('Inspect', '查看运行')}</span>
        <//>
      </div>
    </div>
    ${open && html`<${Evidence} reply=${reply} />`}`;
}
