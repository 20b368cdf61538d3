import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import { defineConfig } from 'eslint/config';
import { fileURLToPath } from 'node:url';
import ts from 'typescript-eslint';
import imports from './tools/import-rules.js';

/** Who may import whom. The two standalone packages import no sibling; `tui` never sees the agent. */
const siblings = {
  core: [],
  compaction: [],
  loopguard: [],
  testkit: [],
  tui: ['core'],
  cli: ['core', 'compaction', 'loopguard', 'tui'],
};

/** Inside `cli`, from the top down. Neighbours in a row do not import each other. */
const layers = {
  root: fileURLToPath(new URL('packages/cli/src', import.meta.url)),
  rows: [
    [''],
    ['commands'],
    ['frontends'],
    ['runtime'],
    ['features', 'config'],
    ['agent'],
    ['tools'],
    ['model', 'workspace', 'session'],
    ['base'],
  ],
};

const boundaries = (allow) => [
  'error',
  {
    allow: ['../../jest.preset.js', ...allow],
    checkDynamicDependenciesExceptions: ['@longhaul/.*'],
    depConstraints: Object.entries(siblings).map(([name, allowed]) => ({
      sourceTag: `scope:${name}`,
      onlyDependOnLibsWithTags: allowed.map((sibling) => `scope:${sibling}`),
    })),
  },
];

export default defineConfig(
  { ignores: ['**/dist', '.nx', '.cache', 'tarballs'] },
  js.configs.recommended,
  ts.configs.strict,
  {
    rules: {
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      // The type checker covers this, and knows Node's globals.
      'no-undef': 'off',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  {
    files: ['packages/*/src/**/*.ts'],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { imports },
    rules: {
      'imports/no-circle': 'error',
      '@typescript-eslint/await-thenable': 'error',
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-misused-promises': 'error',
      '@typescript-eslint/no-unsafe-argument': 'error',
      '@typescript-eslint/no-unsafe-assignment': 'error',
      '@typescript-eslint/no-unsafe-call': 'error',
      '@typescript-eslint/no-unsafe-member-access': 'error',
      '@typescript-eslint/no-unsafe-return': 'error',
    },
  },
  {
    files: ['packages/**'],
    plugins: { '@nx': nx },
    rules: { '@nx/enforce-module-boundaries': boundaries([]) },
  },
  {
    files: ['packages/*/test/**'],
    rules: { '@nx/enforce-module-boundaries': boundaries(['@longhaul/testkit']) },
  },
  { files: ['packages/cli/src/**/*.ts'], rules: { 'imports/layers': ['error', layers] } },
  {
    files: ['packages/cli/src/**'],
    ignores: ['packages/cli/src/model/**'],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ group: ['openai', 'openai/*'], message: 'Only model/ knows openai.' }] },
      ],
    },
  },
);
