import { execFileSync } from 'node:child_process';
import { symlinkSync, truncateSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { KEY, scratch } from '../workspace/scratch.js';

test('numbers the lines', async () => {
  const { call } = scratch({ 'é a.txt': '\ufeffone\r\n\r\nthree\r\n', empty: '' });
  expect(await call('read_file', { path: 'é a.txt' })).toEqual({
    output: '1\tone\n2\t\n3\tthree',
    summary: '3 lines',
  });
  expect((await call('read_file', { path: 'empty' })).output).toBe('(empty file)');
});

test('pages, followed as told, give every line once and fit the limit', async () => {
  const lines = Array.from({ length: 1500 }, (_, index) => `line ${index}`);
  const { call } = scratch({ long: lines.join('\n') });
  const seen = [];
  for (let offset = 1; offset;) {
    const { output } = await call('read_file', { path: 'long', offset });
    expect(output.length).toBeLessThanOrEqual(4000);
    seen.push(...[...output.matchAll(/\t(.*)/g)].map((match) => match[1]));
    offset = Number(/offset (\d+)/.exec(output)?.[1]);
  }
  expect(seen).toEqual(lines);
});

test('takes a range, and says when it is past the end', async () => {
  const { call } = scratch({ a: 'a\nb\nc\n' });
  expect((await call('read_file', { path: 'a', offset: '2', limit: 1 })).output).toBe(
    '2\tb\n[Lines 2-2 of 3. Go on with offset 3.]',
  );
  expect((await call('read_file', { path: 'a', offset: 4 })).output).toBe(
    'No line 4: a has 3 lines.',
  );
});

test('clips a very long line, leaving no part of a key or of a character', async () => {
  const { call } = scratch({ a: `${'x'.repeat(1985)}${KEY}${'😀'.repeat(5000)}\nnext` });
  expect((await call('read_file', { path: 'a' })).output).toMatch(
    /x\[redacted\]😀😀… \[9,996 more characters\]\n2\tnext$/u,
  );
});

test.each([
  ['missing', /no such file/],
  ['folder', /is a folder/],
  ['image.png', /binary/],
  ['image.png/x', /a file, not a folder/],
  ['huge', /1 GB, and the limit is 16 MB/],
  ['pipe', /named pipe/],
  ['/dev/zero', /device/],
  ['circle', /circle/],
  ['n'.repeat(300), /too long/],
])('reading or changing %s is a short error', async (path, cause) => {
  const png = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');
  const { call, at } = scratch({ 'folder/a': '', 'image.png': png, huge: '' });
  truncateSync(at('huge'), 2 ** 30);
  execFileSync('mkfifo', [at('pipe')]);
  symlinkSync('circle', at('circle'));
  const edits = [{ old_text: 'a', new_text: 'b' }];
  for (const outcome of [
    await call('read_file', { path }),
    await call('edit_file', { path, edits }),
  ]) {
    expect(outcome).toMatchObject({ isError: true, output: expect.stringMatching(cause) });
    expect(outcome.output.length).toBeLessThan(100 + path.length);
  }
});
