import { t } from '../../core/i18n.js';
import { html, useEffect, useLayoutEffect, useRef } from '../../core/ui.js';
import { Button } from '../../parts/button.js';
import { awaitsApproval } from './answer/choices.js';
import { Turn } from './answer/turn.js';

const APPROVAL_POLL_MS = 3000;

/**
 * @param {object} props
 * @param {import('./conversation.js').Conversation} props.conversation
 * @param {import('./setting.js').Setting} props.setting
 * @param {boolean} props.mayAsk
 * @param {(sql: string) => void} [props.onEditSql]
 */
export function Transcript({ conversation, ...shared }) {
  const { turns, nextBefore } = conversation.use();
  const scroller = useRef(/** @type {HTMLElement | null} */ (null));
  const last = turns.at(-1);
  // The newest question goes to the top, and its answer unfolds below it.
  useLayoutEffect(() => {
    const turn = /** @type {HTMLElement | null | undefined} */ (scroller.current?.querySelector('.turn:last-of-type'));
    if (turn) scroller.current?.scrollTo({ top: turn.offsetTop + 1 });
  }, [last?.key]);

  // Earlier questions come in above the one that was first, which stays where it is.
  const anchor = useRef(/** @type {{turn: HTMLElement, top: number} | null} */ (null));
  const showEarlier = () => {
    const turn = /** @type {HTMLElement} */ (scroller.current?.querySelector('.turn'));
    anchor.current = { turn, top: turn.getBoundingClientRect().top };
    return conversation.loadEarlier();
  };
  useLayoutEffect(() => {
    if (anchor.current) scroller.current?.scrollBy(0, anchor.current.turn.getBoundingClientRect().top - anchor.current.top);
    anchor.current = null;
  }, [turns[0]?.key]);

  // Someone else decides these, in another browser.
  const waiting = turns.filter((turn) => awaitsApproval(turn.reply));
  useEffect(() => {
    const look = () => document.hidden || Promise.allSettled(waiting.map((turn) => conversation.rejoin(turn)));
    const timer = waiting.length ? setInterval(look, APPROVAL_POLL_MS) : undefined;
    return () => clearInterval(timer);
  }, [waiting.map(({ key }) => key).join()]);

  return html`<div class="transcript" ref=${scroller}>
    ${nextBefore && html`<div class="earlier">
      <${Button} small onClick=${showEarlier}>${t('Show earlier questions', '显示更早的提问')}<//>
    </div>`}
    ${turns.map((turn) => html`<${Turn} key=${turn.key} turn=${turn} conversation=${conversation} isLast=${turn === last} ...${shared} />`)}
    <p class="visually-hidden announcement" role="status">${last?.steps && last.reply?.answer}</p>
  </div>`;
}
