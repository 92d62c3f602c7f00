import js from '@eslint/js';
import prettier from 'eslint-config-prettier';
import svelte from 'eslint-plugin-svelte';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

const tauri = { group: ['@tauri-apps/*'], message: 'Only src/lib/backend talks to Tauri.' };
const chartJs = { group: ['chart.js', 'chart.js/*'], message: 'Only src/lib/charts draws.' };
const forbid = (...patterns) => ({ 'no-restricted-imports': ['error', { patterns }] });

export default defineConfig(
  globalIgnores(['dist', 'target', 'src-tauri', 'src/lib/backend/types.ts']),
  js.configs.recommended,
  ts.configs.recommended,
  svelte.configs.recommended,
  prettier,
  { ignores: ['src/**'], languageOptions: { globals: globals.node } },
  {
    files: ['src/**'],
    languageOptions: { globals: globals.browser },
    rules: forbid(tauri, chartJs),
  },
  { files: ['src/lib/backend/**'], rules: forbid(chartJs) },
  { files: ['src/lib/charts/**'], rules: forbid(tauri) },
  {
    files: ['**/*.svelte', '**/*.svelte.ts'],
    languageOptions: { parserOptions: { parser: ts.parser } },
    rules: { 'no-undef': 'off' },
  },
);
