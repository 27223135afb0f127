import { classes, html, useMemo } from '../core/ui.js';
import { CopyButton } from './button.js';

const SQL_WORDS = `select from where group by order having limit offset with as on join left right inner outer full cross
  and or not in is null case when then else end distinct union all between like exists asc desc over partition cast`;
const PYTHON_WORDS = 'import from as def return for in if elif else and or not lambda with None True False';
const NUMBER = String.raw`(?<number>\b\d+(?:\.\d+)?\b)`;
const keywords = (/** @type {string} */ words) => String.raw`(?<keyword>\b(?:${words.split(/\s+/).join('|')})\b)`;

/** Each group's name is the class of what it matches. */
const GRAMMARS = {
  sql: new RegExp(`(?<comment>--.*)|(?<string>'[^']*')|(?<plain>"[^"]*")|${keywords(SQL_WORDS)}|${NUMBER}`, 'gi'),
  python: new RegExp(`(?<comment>#.*)|(?<string>'[^'\n]*'|"[^"\n]*")|${keywords(PYTHON_WORDS)}|${NUMBER}`, 'g'),
  json: /(?<key>"(?:[^"\\]|\\.)*"(?=:))|(?<string>"(?:[^"\\]|\\.)*")|(?<keyword>true|false|null)|(?<number>-?\d[\d.e+-]*)/g,
  yaml: /(?<comment>(?:^| )#.*)|(?<string>"[^"\n]*")|(?<key>[\w.-]+(?=:(?: |$)))/gm,
};
const LONGEST_COLOURED = 50_000;

/**
 * @param {string} text
 * @param {RegExp} grammar
 */
function coloured(text, grammar) {
  const pieces = [];
  let end = 0;
  for (const match of text.matchAll(grammar)) {
    const kind = Object.entries(match.groups ?? {}).find(([, found]) => found)?.[0];
    pieces.push(text.slice(end, match.index), html`<span class="code-${kind}">${match[0]}</span>`);
    end = match.index + match[0].length;
  }
  return [...pieces, text.slice(end)];
}

/** @param {{text: string, language?: keyof typeof GRAMMARS}} props */
export function Code({ text, language }) {
  const content = useMemo(
    () => (language && text.length <= LONGEST_COLOURED ? coloured(text, GRAMMARS[language]) : text),
    [text, language],
  );
  return html`<div class=${classes('code', language)}><pre tabindex="0"><code>${content}</code></pre><${CopyButton} text=${text} /></div>`;
}
