// Paths are relative to the repository, from which `npm run lint` runs ESLint.

import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['target/', 'server/console/vendor/'] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      'no-eval': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
      'no-restricted-syntax': ['error', {
        selector: 'MemberExpression[property.name=/^(innerHTML|outerHTML|insertAdjacentHTML)$/]',
        message: 'Text must never become markup.',
      }],
    },
  },
  { ignores: ['server/console/**'], languageOptions: { globals: globals.node } },
];
