import { execFileSync } from 'node:child_process';
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { applyPatch } from 'diff';
import { KEY, scratch } from '../workspace/scratch.js';

const edit = (path: string, ...pairs: [string, string][]) => ({
  path,
  edits: pairs.map(([old_text, new_text]) => ({ old_text, new_text })),
});

test('write_file makes folders, and its preview is the diff that it makes', async () => {
  const { call, tool, read, cwd } = scratch();
  const args = { path: 'a b/ç/new.txt', content: 'one\n' };
  const preview = await tool('write_file').preview?.(args);
  expect(readdirSync(cwd)).toEqual([]);
  expect(await call('write_file', args)).toEqual({
    output: 'Created a b/ç/new.txt (+1 -0 lines).',
    summary: 'created, +1 -0 lines',
    diff: '--- /dev/null\n+++ b/a b/ç/new.txt\n@@ -0,0 +1,1 @@\n+one\n',
  });
  expect(preview).toMatch(/\+one\n$/);
  expect(read(args.path)).toBe('one\n');
  expect((await call('write_file', args)).summary).toBe('no change');
});

const utf16 = (text: string) => Buffer.from(text, 'utf16le');
test.each([
  ['CRLF', (text: string) => Buffer.from(text.replaceAll('\n', '\r\n'))],
  ['a BOM', (text: string) => Buffer.from(`\ufeff${text}`)],
  ['UTF-16LE', (text: string) => utf16(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
  ['UTF-16BE', (text: string) => utf16(`\ufeff${text}`).swap16()],
  ['UTF-16 with no mark', utf16],
  ['Windows-1252', (text: string) => Buffer.from(text.replaceAll('€', '\x80'), 'latin1')],
])('both tools keep %s and the mode', async (_, save) => {
  const { call, at, cwd } = scratch({ a: save('café\ncosts 5 €\nend\n') });
  chmodSync(at('a'), 0o751);
  await call('edit_file', edit('a', ['café\ncosts 5 €', 'thé\ncosts\n3 €']));
  expect(readFileSync(at('a'))).toEqual(save('thé\ncosts\n3 €\nend\n'));
  await call('write_file', { path: 'a', content: 'all\nnew é\n' });
  expect(readFileSync(at('a'))).toEqual(save('all\nnew é\n'));
  expect(statSync(at('a')).mode & 0o777).toBe(0o751);
  expect(readdirSync(cwd)).toEqual(['a']);
});

test('a character that the encoding lacks is refused, not mangled', async () => {
  const bytes = Buffer.from('café', 'latin1');
  const { call, at } = scratch({ a: bytes });
  expect((await call('edit_file', edit('a', ['caf', '中']))).output).toMatch(/has no "中"/);
  expect(readFileSync(at('a'))).toEqual(bytes);
});

test('a write goes through a link, even one whose target is yet to be made', async () => {
  const { call, at, read } = scratch({ real: 'old' });
  symlinkSync('real', at('link'));
  symlinkSync('later/file', at('dangling'));
  for (const path of ['link', 'dangling']) {
    await call('write_file', { path, content: path });
    expect(lstatSync(at(path)).isSymbolicLink()).toBe(true);
  }
  expect([read('real'), read('later/file')]).toEqual(['link', 'dangling']);
});

test.each(['pipe', 'folder', 'new/', 'binary'])('write_file does not replace %s', async (path) => {
  const { call, at, cwd, read } = scratch({ 'folder/a': '', binary: '\0\0\0' });
  execFileSync('mkfifo', [at('pipe')]);
  expect((await call('write_file', { path, content: 'x' })).isError).toBe(true);
  expect(readdirSync(cwd).sort()).toEqual(['binary', 'folder', 'pipe']);
  expect([statSync(at('pipe')).isFIFO(), read('binary')]).toEqual([true, '\0\0\0']);
});

test('edits apply in order and literally, and the diff applies to the old text', async () => {
  const { call, read } = scratch({ a: 'x = 1\ny = 2\nx + x\n' });
  const { edits } = edit('a', ['1', '$& $1'], ['$1\ny', '$1\nz']);
  const all = { old_text: 'x', new_text: 'xx', replace_all: true };
  const { diff = '' } = await call('edit_file', { path: 'a', edits: [...edits, all] });
  expect(read('a')).toBe('xx = $& $1\nz = 2\nxx + xx\n');
  expect(applyPatch('x = 1\ny = 2\nx + x\n', diff)).toBe(read('a'));
});

const SOURCE =
  'import a from "a";\n\nfunction total(items) {\n\treturn sum(items) * 2;\n}\n// aaa\n';
test.each([
  [
    'function total(item) {\n\treturn sum(item) * 2;',
    /match:\n3\tfunction total.*\n4\t\treturn.*$/,
  ],
  ['sum(items) * 3', /match:\n4\t/],
  ['SELECT 1 FROM q', /Nothing in the file is like it/],
  ['items', /occurs 2 times \(line 3, 4\)/],
  ['aa', /occurs 2 times \(line 6\)/],
])('a miss of %j changes nothing and says what is there', async (old, message) => {
  const { call, read } = scratch({ a: SOURCE });
  const { output, isError } = await call('edit_file', edit('a', ['import', 'export'], [old, '']));
  expect(output).toMatch(/^a is unchanged: in edit 2 of 2, /);
  expect(output).toMatch(message);
  expect([isError, read('a')]).toEqual([true, SOURCE]);
});

test('edits may come as JSON text', async () => {
  const { call, read } = scratch({ a: 'old' });
  const edits = '[{"old_text":"old","new_text":"new","replace_all":null}]';
  await call('edit_file', { path: 'a', edits });
  expect(read('a')).toBe('new');
});

test('a key in a file stays there, and out of the diff', async () => {
  const { call, tool, read } = scratch({ a: `key=${KEY}\nport=1\n` });
  const args = edit('a', ['port=1', 'port=2']);
  expect(await tool('edit_file').preview?.(args)).toContain('key=[redacted]');
  expect((await call('edit_file', args)).diff).toContain('key=[redacted]');
  expect(read('a')).toBe(`key=${KEY}\nport=2\n`);
});

test('a file is not rewritten with the stand-in for its key, though the key may be removed', async () => {
  const { call, read } = scratch({ a: `key=${KEY}\nport=1\n` });
  const { output } = await call('write_file', { path: 'a', content: 'key=[redacted]\nport=2\n' });
  expect([output, read('a')]).toEqual([expect.stringMatching(/edit_file/), `key=${KEY}\nport=1\n`]);
  await call('write_file', { path: 'a', content: 'key=\n' });
  expect(read('a')).toBe('key=\n');
});

test('rewriting a long file whole gives a bounded diff with true counts', async () => {
  const lines = (word: string) =>
    Array.from({ length: 30_000 }, (_, n) => `${word} ${n}\n`).join('');
  const { call } = scratch();
  await call('write_file', { path: 'a', content: lines('old') });
  const outcome = await call('write_file', { path: 'a', content: lines('new') });
  expect(outcome.summary).toBe('+30000 -30000 lines');
  expect(outcome.diff?.length).toBeLessThan(101_000);
});

test('a key is not lost to its mark, however the line around it is rewritten', async () => {
  const { call, read } = scratch({ a: `KEY = "${KEY}"\n` });
  await call('read_file', { path: 'a' });
  const edits = [{ old_text: '"[redacted]"', new_text: "'[redacted]'" }];
  for (const [tool, args] of [
    ['write_file', { content: "KEY = '[redacted]'" }],
    ['edit_file', { edits }],
  ]) {
    expect((await call(tool, { path: 'a', ...args })).output).toContain('hidden from you');
  }
  expect(read('a')).toContain(KEY);
});

test('a byte order mark that the model writes again is there once', async () => {
  const { call, read } = scratch();
  for (const row of ['a', 'b']) await call('write_file', { path: 'csv', content: `\ufeff${row}` });
  expect(read('csv')).toBe('\ufeffb');
});

test.each([
  ['write_file', { content: 'go\n' }],
  ['edit_file', { edits: [{ old_text: 'go\r\n', new_text: 'go\n' }] }],
])('%s says that it cannot convert line ends', async (tool, args) => {
  const { output } = await scratch({ a: 'go\r\n' }).call(tool, { path: 'a', ...args });
  expect(output).toContain('keeps its line ends');
});
