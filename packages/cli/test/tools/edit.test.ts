import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { replace } from '../../src/workspace/editing/replace.js';
import { scratch } from '../workspace/scratch.js';

const edit = (old_text, new_text) => ({ path: 'a', edits: [{ old_text, new_text }] });

// prettier-ignore
test.each([
  ['straight quotes for curly', 'say(“it’s 1”)\n', `say("it's 1")`, `say("it's 2")`, 'say(“it’s 2”)\n', /curly quotes/],
  ['curly quotes for straight', 'f("a")\n', 'f(“a”)', 'f(“b”, “a”)', 'f("b", "a")\n', /curly quotes/],
  ['a trailing space that the file has', 'a = 1  \nb = 2\n', 'a = 1\nb = 2', 'a = 1\nc\nb = 3', 'a = 1  \nc\nb = 3\n', /white space/],
  ['a trailing space that it lacks', 'a = 1\nb\n', 'a = 1 \nb', 'a = 2 \nb', 'a = 2\nb\n', /line 1 apart from white space/],
  ['spaces for tabs', 'f() {\n\tif (a) {\n\t\tb();\n\t}\n}\n', '    if (a) {\n        b();', '    if (a) {\n        if (c)\n            b();', 'f() {\n\tif (a) {\n\t\tif (c)\n\t\t\tb();\n\t}\n}\n', /white space/],
  ['one line with spaces for a tab', '\treturn 1;\n', '  return 1;', '  if (a)\n    return 1;', '\tif (a)\n\t\treturn 1;\n', /white space/],
  ['a block moved to the margin', 'class A:\n    def f():\n        x\n', 'def f():\n    x\n', 'def f():\n    y\n\ndef g():\n    x\n', 'class A:\n    def f():\n        y\n\n    def g():\n        x\n', /white space/],
  ['a blank line too few, with CRLF', 'a\r\n\r\nb\r\n', 'a\nb\n', 'a\nb\nc\n', 'a\r\n\r\nb\r\nc\r\n', /white space/],
  ['a call that a formatter wrapped', 'f(\n  a,\n  b\n);\n', 'f(a, b);', 'f(a, c);', 'f(\n  a,\n  c\n);\n', /white space/],
  ['a line to remove', 'a\n\tb \nc\n', '  b\n', '', 'a\nc\n', /white space/],
  ['a space that does not break', '5\u00a0€ each\n', '5 € each', '6 € each', '6\u00a0€ each\n', /white space/],
  ['line numbers on both sides', 'a\n\n  b\n', '1\ta\n2\t\n3\t  b', '1\ta\n2\t\n3\t  c\n4\t404', 'a\n\n  c\n404\n', /line numbers/],
  ['line numbers on one side', 'a\nb\n', '     2→b', '404: b', 'a\n404: b\n', /line numbers/],
])('an edit lands in spite of %s, and says so', async (_, before, old, next, after, note) => {
  const { call, read } = scratch({ a: before });
  expect((await call('edit_file', edit(old, next))).output).toMatch(note);
  expect(read('a')).toBe(after);
});

// prettier-ignore
test.each([
  ['“a”\n“a”\n', '"a"', 'b', /fits line 1, 2 apart from curly quotes/],
  ['x = 1.5\n', 'x = 1 ', 'x = 2 ', /not found/],
  ['let x = 1\n', '    x = 1\n', '    x = 2\n', /not found/],
  ['foobar\n', 'foo bar', 'baz', /not found/],
  ['if a:\n    b\nc\n', 'if a:\n  b\n  c', 'if a:\n  b\n  d\n  e\n  c', /depth of new_text is unclear/],
  ['a\nb\n', 'a\nb', '1\ta\n2\tb\n3\tc', /line numbers/],
])('in %j, %j is too unclear to land', async (before, old, next, cause) => {
  const { call, read } = scratch({ a: before });
  expect((await call('edit_file', edit(old, next))).output).toMatch(cause);
  expect(read('a')).toBe(before);
});

test('a loose match changes the one word that the edit changes', async () => {
  const gap = fc.constantFrom(' ', '  ', '\t', '\n', ' \r\n', '\n\n\t', '\u00a0');
  const line = fc.array(fc.tuple(gap, gap, fc.boolean()), { minLength: 1, maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(line, fc.nat(), async (parts, pick) => {
      const word = (index, changed) => (index === changed ? 'new' : `w${index}`);
      const spell = (side, quote, changed = -1) =>
        parts.map((part, i) => `${part[side]}${part[2] ? quote : ''}${word(i, changed)}`).join('');
      const changed = pick % parts.length;
      const file = (it) => `top\r\n<${spell(0, '“', it)}>\nend`;
      const result = await replace(file(-1), `<${spell(1, '"')}>`, `<${spell(1, '"', changed)}>`);
      expect(result).toMatchObject({ text: file(changed) });
    }),
    { seed: 1, numRuns: 500 },
  );
});

const SAMPLES = {
  'utf-8': 'Größe 😀 中',
  'utf-16le': 'Größe 😀',
  'utf-16be': 'Größe 😀',
  'windows-1252': 'très “bien” €',
  'windows-1251': 'Привет мир',
  gbk: '这是一个测试文件，用于检查编码。',
  shift_jis: 'これは合計を表示するためのファイルです。',
  'euc-kr': '안녕하세요',
};

test('in any encoding, and among any stray bytes, a change touches only its own bytes', async () => {
  const { call, write, at } = scratch();
  const piece = fc.oneof(
    fc.constantFrom('sample', ' ', '\t', '\n', '\r\n', '\r', 'x'),
    fc.integer({ min: 0x80, max: 0xfd }),
  );
  const pieces = fc.array(piece, { maxLength: 12 });
  const calls = fc.constantFrom(
    ['edit_file', edit('old(1)', 'new(1)')],
    ['edit_file', edit('old( 1 )', 'new( 1 )')],
    ['apply_patch', '*** Begin Patch\n*** Update File: a\n-old(1)\n+new(1)\n*** End Patch'],
  );
  const encodings = fc.constantFrom(...Object.keys(SAMPLES));
  await fc.assert(
    fc.asyncProperty(
      encodings,
      pieces,
      pieces,
      calls,
      async (encoding, head, tail, [name, args]) => {
        const isWide = encoding.includes('16');
        const bytesOf = (it) =>
          typeof it === 'string'
            ? iconv.encode(it === 'sample' ? SAMPLES[encoding] : it, encoding)
            : Buffer.from(isWide ? [it, it] : [it, 0x20]);
        const file = (word) =>
          Buffer.concat(['#', ...head, ` \n${word}(1)\n`, ...tail].map(bytesOf));
        write('a', file('old'));
        expect((await call(name, args)).isError).toBeUndefined();
        expect(readFileSync(at('a')).toString('hex')).toBe(file('new').toString('hex'));
      },
    ),
    { seed: 1, numRuns: 150 },
  );
});

test('a byte order mark outweighs any number of stray bytes', async () => {
  const { call } = scratch({ a: Buffer.concat([Buffer.from('\ufeffé'), Buffer.alloc(9, 0x92)]) });
  expect((await call('read_file', { path: 'a' })).output).toMatch(/^1\té\ufffd{9}\n/);
});

test('UTF-8 with a stray byte reads right, takes UTF-8, and keeps the byte', async () => {
  const saved = (text) =>
    Buffer.from(Buffer.from(text).toString('latin1').replace('^', '\x92'), 'latin1');
  const { call, at } = scratch({ a: saved('Größe\nit^s 1\n') });
  expect((await call('read_file', { path: 'a' })).output).toMatch(
    /^1\tGröße\n2\tit\ufffds 1\n\[.*not UTF-8/,
  );
  await call('edit_file', edit('Größe', 'Größe\nÄnderung'));
  await call('edit_file', edit('it\ufffds 1', 'it\ufffds 2'));
  expect(readFileSync(at('a'))).toEqual(saved('Größe\nÄnderung\nit^s 2\n'));
  await call('write_file', { path: 'a', content: 'it\ufffds 2\nü\n' });
  expect(readFileSync(at('a'))).toEqual(saved('it^s 2\nü\n'));
});

test.each(['gbk', 'shift_jis'])('a %s file is read and changed as such', async (encoding) => {
  const text = SAMPLES[encoding];
  const { call, at } = scratch({ a: iconv.encode(`// ${text}\nint a;\n`, encoding) });
  expect((await call('read_file', { path: 'a' })).output).toContain(`1\t// ${text}`);
  await call('edit_file', edit('int a;', `int a; // ${text}`));
  expect(iconv.decode(readFileSync(at('a')), encoding)).toBe(`// ${text}\nint a; // ${text}\n`);
});

test('text too short for its encoding to be told comes with a note', async () => {
  const { call } = scratch({ a: iconv.encode('// 表示\n', 'shift_jis') });
  expect((await call('read_file', { path: 'a' })).output).toMatch(/\[Not UTF-8/);
});
