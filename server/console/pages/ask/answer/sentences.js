import { html } from '../../../core/ui.js';

/** In bytes, which measure English and Chinese about alike. */
const LONGEST_PARAGRAPH = 220;

/** A date, an amount with its currency or a negative number, which a line must not break. */
const UNBREAKABLE = /(\d{4}-Q?\d{1,2}(?:-\d{2})?|-?\d[\d,.]* [A-Z]{3}\b|-\d[\d,.]*)/;

/**
 * An answer's words. A long answer gets a line for each sentence.
 * @param {{text: string, lang: string}} props
 */
export function Sentences({ text, lang }) {
  const isLong = new TextEncoder().encode(text).length > LONGEST_PARAGRAPH;
  const lines = isLong ? [...new Intl.Segmenter(lang, { granularity: 'sentence' }).segment(text)].map(({ segment }) => segment) : [text];
  const unbroken = (/** @type {string} */ piece, /** @type {number} */ at) => (at % 2 ? html`<span>${piece}</span>` : piece);
  return html`<div class="sentence" lang=${lang}>${lines.map((line) => html`<p>${line.split(UNBREAKABLE).map(unbroken)}</p>`)}</div>`;
}
