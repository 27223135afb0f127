import { api } from '../core/api.js';
import { useLoad, useTitle } from '../core/hooks.js';
import { t } from '../core/i18n.js';
import { rememberAddress, viewAs } from '../core/session.js';
import { html, useState } from '../core/ui.js';
import { Button } from '../parts/button.js';
import { Form, TextField } from '../parts/field.js';
import { Notice } from '../parts/states.js';
import { LanguageSwitch } from './navigation.js';

/** @param {string} status That with which the way back from the issuer ended. */
const whyRefused = (status) => ({
  403: t('Your company account has no role in this project. Ask an administrator.', '你的公司账号在本项目中没有角色，请联系管理员。'),
  401: t('That sign-in was refused, or took too long. Try again.', '登录被拒绝或已超时，请重试。'),
})[status] ?? t('Your company’s sign-in service is not available. Try again later.', '公司的登录服务暂不可用，请稍后重试。');

export function SignIn() {
  const refusal = new URLSearchParams(location.search).get('signin_failed');
  const [token, setToken] = useState('');
  const title = t('Sign in', '登录');
  useTitle(title);
  const methods = useLoad((signal) => api.get('/api/signin', {}, { signal }), []);
  const submit = async () => {
    await api.post('/api/signin', { token: token.trim() });
    viewAs(null, refusal ? undefined : location.pathname + location.search);
  };
  const actions = (/** @type {boolean} */ busy) =>
    html`<${Button} kind=${methods.data?.oidc ? 'plain' : 'primary'} type="submit" class="grow" busy=${busy}>${title}<//>`;
  return html`<main class="sign-in">
    <div class="sign-in-card card">
      <img src="/console/files/icon.svg" alt="" width="40" height="40" />
      <div>
        <h1>${t('Sign in to askgraph', '登录 askgraph')}</h1>
        <p class="muted">${t('Ask about your data, and see the proof.', '向数据提问，每个答案都有据可查。')}</p>
      </div>
      ${refusal && html`<${Notice} tone="bad">${whyRefused(refusal)}<//>`}
      ${methods.data?.oidc && html`<${Button} kind="primary" href=${methods.data.oidc} onClick=${() => refusal || rememberAddress()}>
        ${t('Sign in with your company account', '使用公司账号登录')}<//>`}
      <${Form} onSubmit=${submit} actions=${actions}>
        <${TextField} label=${t('Token', '令牌')} type="password" autocomplete="current-password" required autofocus
          value=${token} onChange=${setToken}
          hint=${t('Use the one that “askgraph serve” printed, or one from your administrator.',
            '使用 “askgraph serve” 输出的令牌，或向管理员索取。')} />
      <//>
    </div>
    <${LanguageSwitch} />
  </main>`;
}
