import { api, request } from '../../../core/api.js';
import { useLoad } from '../../../core/hooks.js';
import { html } from '../../../core/ui.js';
import { Loaded } from '../../../parts/states.js';

/**
 * An artifact that is an image. Inside `img`, an SVG runs no script.
 * @param {{id: string, title: string}} props
 */
export function Picture({ id, title }) {
  const address = useLoad(async (signal) => {
    const response = await request('GET', `/api/artifacts/${id}/export`, { signal });
    // An SVG at a blob's address would have the console's origin if it were opened in a tab.
    const reader = new FileReader();
    reader.readAsDataURL(await response.blob());
    return new Promise((resolve) => reader.addEventListener('load', () => resolve(reader.result)));
  }, [id]);
  return html`<${Loaded} of=${address}>${(/** @type {string} */ source) => html`<img class="picture" src=${source} alt=${title} />`}<//>`;
}

/**
 * The charts that a run's Python drew.
 * @param {{chat: string, runId: string}} props
 */
export function Pictures({ chat, runId }) {
  const page = useLoad((signal) => api.get('/api/artifacts', { session_id: chat }, { signal }), [runId]);
  /** @type {{id: string, title: string, run_id: string, media_type: string | null}[]} */
  const artifacts = page.data?.artifacts ?? [];
  const images = artifacts.filter((it) => it.run_id === runId && it.media_type?.startsWith('image/'));
  return images.map(({ id, title }) => html`<${Picture} key=${id} id=${id} title=${title} />`);
}
