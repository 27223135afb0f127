import { useDebounced } from '../../core/hooks.js';
import { counted, t } from '../../core/i18n.js';
import { html, useEffect, useRef } from '../../core/ui.js';
import { Badge } from '../../parts/badge.js';
import { Icon } from '../../parts/icon.js';
import { Empty, Failed, Loading } from '../../parts/states.js';
import { useCatalogue } from './reading.js';
import { KIND_ICONS, addressOf, alsoCalled } from './shared.js';

/** @typedef {import('./types.js').Named} Named */

const MOST = 60;
const RETRY_MS = 700;

const kindName = (/** @type {Named['kind']} */ kind) => ({
  metric: t('Metric', '指标'), dataset: t('Dataset', '数据集'), field: t('Field', '字段'), filter: t('Definition', '业务口径'), value: t('Value', '取值'),
})[kind];

/**
 * @param {string} text
 * @param {string} part
 */
function marked(text, part) {
  const at = text.toLowerCase().indexOf(part.toLowerCase());
  return at < 0 ? text : html`${text.slice(0, at)}<mark>${text.slice(at, at + part.length)}</mark>${text.slice(at + part.length)}`;
}

/** @param {{text: string}} props */
export function Hits({ text }) {
  const asked = useDebounced(text, 150);
  const search = useCatalogue('catalogue/search', { text: asked, limit: MOST });
  useEffect(() => {
    const timer = search.data?.pending && setTimeout(search.reload, RETRY_MS);
    return () => clearTimeout(timer);
  }, [search.data]);
  // The last hits stay while the next are on their way, so that typing does not flicker.
  const last = useRef(/** @type {{hits: Named[], pending: boolean, asked: string} | null} */ (null));
  if (search.data) last.current = { ...search.data, asked };
  if (search.error) return html`<${Failed} error=${search.error} retry=${search.reload} />`;
  if (!last.current) return html`<${Loading} />`;
  const { hits, pending, asked: part } = last.current;
  const reading = t('Still reading values…', '仍在读取取值…');
  if (!hits.length) {
    return pending ? html`<${Loading} label=${reading} />` : html`<${Empty} icon="search" title=${t(`Nothing matches “${part}”`, `没有找到“${part}”`)}>
      ${t('Names, descriptions and values that you may see were searched.', '已搜索你有权查看的名称、说明和取值。')}
    <//>`;
  }
  const count = hits.length === MOST ? t(`The best ${MOST} matches`, `最相关的 ${MOST} 个结果`) : counted(hits.length, 'match', '个结果', 'matches');
  return html`<p class="faint text-sm" role="status">${count}${pending && ` · ${reading}`}</p>
    <ul class="plain-list card flush rows" aria-label=${t('Matches', '搜索结果')}>
      ${hits.map((hit) => html`<li><a class="rows-item" href=${addressOf(hit)}>
        <span class="tile"><${Icon} name=${KIND_ICONS[hit.kind]} /></span>
        <span class="grow">
          <span class="ellipsis"><b>${marked(hit.name, part)}</b> <span class="faint text-sm">${marked(alsoCalled(hit), part)}</span></span>
          <span class="ellipsis muted text-sm">${hit.description ? marked(hit.description, part) : html`<code>${hit.id}</code>`}</span>
        </span>
        <${Badge}>${kindName(hit.kind)}<//>
      </a></li>`)}
    </ul>`;
}
