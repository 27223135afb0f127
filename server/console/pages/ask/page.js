import { t } from '../../core/i18n.js';
import { html } from '../../core/ui.js';
import { PageFrame } from '../../parts/layout.js';

export const Page = () => html`<${PageFrame} title=${t('Ask', '问数')} />`;
