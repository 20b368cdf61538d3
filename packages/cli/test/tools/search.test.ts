import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { KEY, scratch } from '../workspace/scratch.js';

const PROJECT = {
  '.gitignore': 'node_modules/\n*.gen.ts\n',
  '.github/ci.yml': 'needle: 1\n',
  'node_modules/x/index.ts': 'needle\n',
  'src/a b.ts': 'before\r\nconst needle = 1;\r\nafter\r\n',
  'src/deep/é.ts': 'NEEDLE\n',
  'src/made.gen.ts': 'needle\n',
};

test.each([
  [{ pattern: '*.ts' }, 'src/a b.ts\nsrc/deep/é.ts'],
  [{ pattern: './src/*.{ts,js}' }, 'src/a b.ts'],
  [{ pattern: '**/*' }, '.github/ci.yml\n.gitignore\nsrc/a b.ts\nsrc/deep/é.ts'],
  [{ pattern: 'deep/*', path: 'src' }, 'src/deep/é.ts'],
  [{ pattern: 'src/deep/*', path: 'src' }, 'src/deep/é.ts'],
  [{ pattern: '*.ts', path: 'node_modules' }, 'node_modules/x/index.ts'],
  [{ pattern: '**/deep' }, expect.stringMatching(/Folders never do/)],
  [{ pattern: '../*' }, expect.stringMatching(/^No files match.*give that one as path/)],
])('glob %j', async (args, output) => {
  expect((await scratch(PROJECT).call('glob', args)).output).toEqual(output);
});

test.each([
  [{ pattern: 'ne+dle' }, '.github/ci.yml:1:needle: 1\nsrc/a b.ts:2:const needle = 1;'],
  [{ pattern: '^needle$', ignore_case: true, glob: '*.ts' }, 'src/deep/é.ts:1:NEEDLE'],
  [{ pattern: 'needle', glob: '!*.ts' }, '.github/ci.yml:1:needle: 1'],
  [{ pattern: '^after$', context: 1 }, 'src/a b.ts-2-const needle = 1;\nsrc/a b.ts:3:after'],
  [{ pattern: 'needle(?=:)' }, '.github/ci.yml:1:needle: 1'],
  [{ pattern: 'needle', path: 'src/made.gen.ts' }, 'src/made.gen.ts:1:needle'],
  [{ pattern: '--version' }, expect.stringMatching(/^No matches/)],
  [{ pattern: '^needle$', ignore_case: 'true' }, 'src/deep/é.ts:1:NEEDLE'],
  [{ pattern: '^needle$', ignore_case: 'false' }, expect.stringMatching(/^No matches/)],
  [{ pattern: 'NEEDLE', glob: '*.{tsx,jsx}' }, expect.stringMatching(/such as src\/deep\/é.ts/)],
  [{ pattern: 'before\\|after' }, expect.stringMatching(/no backslash/)],
  [{ pattern: 'before\\s*\\nconst' }, expect.stringMatching(/cannot span lines/)],
  [{ pattern: 'a(' }, expect.stringMatching(/unclosed group/)],
  [{ pattern: 'a', path: 'nowhere' }, 'Cannot search nowhere: no such file or folder.'],
])('grep %j', async (args, output) => {
  expect((await scratch(PROJECT).call('grep', args)).output).toEqual(output);
});

test('a repository hides its .git, and no ignore file above it applies', async () => {
  const { call, root } = scratch({ '.git/config': 'x', a: 'x' });
  writeFileSync(join(root, '.gitignore'), '*\n');
  expect((await call('grep', { pattern: 'x' })).output).toBe('a:1:x');
});

test('grep leaves out protected files and counts them, unless one is named', async () => {
  const files = { '.env': 'token=1\ntoken=2\n', a: `token=${KEY}\n`, 'odd\n.env': 'token=3' };
  const { call } = scratch(files, { mayRead: (path) => !path.endsWith('.env') });
  expect((await call('grep', { pattern: 'token', context: 2 })).output).toBe(
    'a:1:token=[redacted]\n[Left out: matches in 1 protected file.]',
  );
  expect((await call('grep', { pattern: '=2', path: '.env' })).output).toBe('.env:2:token=2');
  expect((await call('grep', { pattern: '=2', glob: '*.md' })).output).not.toContain('.env');
});

test('searches pass over pipes, links and binary files', async () => {
  const { call, at, root } = scratch({ a: 'needle', binary: 'needle\0' });
  writeFileSync(join(root, 'outside'), 'needle');
  symlinkSync(root, at('link'));
  execFileSync('mkfifo', [at('pipe')]);
  expect((await call('grep', { pattern: 'needle' })).output).toBe('a:1:needle');
  expect((await call('grep', { pattern: 'needle', path: 'pipe' })).output).toMatch(/named pipe/);
  expect((await call('grep', { pattern: 'needle', path: 'binary' })).output).toMatch(/is binary/);
});

test('too many results are cut at the limit, the same way each time', async () => {
  const names = Array.from({ length: 400 }, (_, index) => `a-rather-long-name-${index}`);
  const { call } = scratch(Object.fromEntries(names.map((name) => [name, 'x'.repeat(9000)])));
  for (const [tool, args] of [
    ['glob', { pattern: '*' }],
    ['grep', { pattern: 'x' }],
    ['list_files', {}],
  ] as const) {
    const { output } = await call(tool, args);
    expect(output).toMatch(/^a-rather-long-name-0\b[^]*\n\[.*more.*\]$/);
    expect(output.length).toBeLessThanOrEqual(4000);
    expect((await call(tool, args)).output).toBe(output);
  }
});

test('list_files shows one level: folders first, links with their targets', async () => {
  const { call, at } = scratch(PROJECT);
  symlinkSync('src', at('link'));
  mkdirSync(at('src/empty'));
  expect((await call('list_files', undefined)).output).toBe(
    '.github/\nnode_modules/\nsrc/\n.gitignore\nlink -> src',
  );
  expect((await call('list_files', { path: 'src/empty' })).output).toBe('(empty folder)');
  expect((await call('list_files', { path: '.gitignore' })).output).toMatch(/use read_file/);
});

test('grep says why it may miss a word in a file that is not UTF-8', async () => {
  const { call } = scratch({ a: Buffer.from('café', 'latin1') });
  expect((await call('grep', { pattern: 'café' })).output).toContain('only ASCII can match');
});
