// Run from the project's root, so that it reaches the tests too.

import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

const readOnly = (...names) => Object.fromEntries(names.map((name) => [name, 'readonly']));

export default defineConfig(
  js.configs.recommended,
  {
    files: ['**/*.ts'],
    extends: [typescript.configs.strictTypeChecked, typescript.configs.stylisticTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  { files: ['server/page/*.js'], languageOptions: { globals: readOnly('document', 'window') } },
  {
    files: ['**/*.mjs'],
    // The second row is for functions that the tests run in the browser.
    languageOptions: {
      globals: {
        ...readOnly('Buffer', 'console', 'process'),
        ...readOnly('getComputedStyle', 'navigator'),
      },
    },
  },
);
