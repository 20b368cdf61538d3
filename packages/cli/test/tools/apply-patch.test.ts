import { chmodSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { structuredPatch } from 'diff';
import fc from 'fast-check';
import { scratch } from '../workspace/scratch.js';

const patch = (...lines) => ['*** Begin Patch', ...lines, '*** End Patch'].join('\n');
const FILES = { 'a.ts': 'one\ntwo\n', 'run.sh': '\ufeffgo\r\n', old: 'gone\n' };
const SEVERAL = [
  '*** Add File: new/b.ts\n+b',
  '*** Update File: a.ts\n@@\n one\n-two\n+2',
  '*** Update File: run.sh\n*** Move to: bin/run\n@@\n go\n+on',
  '*** Delete File: old',
];

test('adds, updates, moves and deletes, with the diff that it previews', async () => {
  const { call, tool, read, at, cwd } = scratch(FILES);
  chmodSync(at('run.sh'), 0o755);
  const args = { input: patch(...SEVERAL) };
  const preview = await tool('apply_patch').preview?.(args);
  const { output, summary, diff } = await call('apply_patch', args);

  expect(output.split('\n')).toEqual([
    'Created new/b.ts (+1 -0 lines).',
    'Changed a.ts (+1 -1 lines).',
    'Deleted run.sh (+0 -1 lines).',
    'Created bin/run (+2 -0 lines).',
    'Deleted old (+0 -1 lines).',
  ]);
  expect([summary, diff]).toEqual(['5 files, +4 -3 lines', preview]);
  expect(diff).toContain('--- a/old\n+++ /dev/null\n');
  expect(['new/b.ts', 'a.ts', 'bin/run'].map(read)).toEqual([
    'b\n',
    'one\n2\n',
    '\ufeffgo\r\non\r\n',
  ]);
  expect(statSync(at('bin/run')).mode & 0o100).toBe(0o100);
  expect(readdirSync(cwd).sort()).toEqual(['a.ts', 'bin', 'new']);
  expect(tool('apply_patch').files?.(args)).toEqual([
    'new/b.ts',
    'a.ts',
    'run.sh',
    'bin/run',
    'old',
  ]);
});

test.each([
  ['*** Update File: a.ts\n-three\n+3', /^No file was changed\. a\.ts: hunk 1 was not found/],
  ['*** Update File: a.tsx\n-one', /no such file; its folder has a\.ts/],
  ['*** Update File: a.ts\n*** Move to: new/b.ts', /new\/b\.ts exists/],
  ['*** Delete File: link', /symbolic link/],
  ['*** Add File: c\nno sign', /Line \d+ of the patch is wrong: "no sign"/],
  [' *** Delete File: a.ts', /of the patch is wrong/],
  ['*** Add File: barred\n+x', /Cannot write barred: it is barred/],
  // This one fails only on the disk, after the others have been written.
  ['*** Add File: c\n+x\n*** Add File: c/d\n+x', /Cannot write c\/d/],
])('with %j at its end, no part is applied', async (last, cause) => {
  const { call, at, cwd, workspace } = scratch({ ...FILES, real: 'x' });
  symlinkSync('real', at('link'));
  workspace.environment.mayWrite = (path) =>
    path.endsWith('barred') ? { allowed: false, reason: 'it is barred' } : { allowed: true };
  const state = () => readdirSync(cwd).map((name) => [name, readFileSync(at(name), 'utf8')]);
  const before = state();
  expect((await call('apply_patch', { input: patch(...SEVERAL, last) })).output).toMatch(cause);
  expect(state()).toEqual(before);
});

const TWINS = 'def a():\n    return 1\ndef ab():\n    return 1\n';
// prettier-ignore
test.each([
  ['an anchor', TWINS, '@@ def ab():\n-    return 1\n+    return 2', TWINS.replace(/1\n$/, '2\n')],
  ['the start of a line as anchor', TWINS, '@@ def a\n-    return 1\n+    return 2', TWINS.replace('1', '2')],
  ['an exact match before a loose one nearer the anchor', 'p:\n  c\nj:\n  p:\n    c\n', '@@   p:\n-    c\n+    w', 'p:\n  c\nj:\n  p:\n    w\n'],
  ['a private method as anchor', '#f() {\n x\n}\ng() {\n this.#f()\n x\n}\n', '@@ #f()\n- x\n+ y', '#f() {\n y\n}\ng() {\n this.#f()\n x\n}\n'],
  ['the text of a heading as anchor', '# Use\nx\nUse it so:\nx\n', '@@ Use\n-x\n+y', '# Use\ny\nUse it so:\nx\n'],
  ['an anchor that a comment mentions', `# see def ab\n${TWINS}`, '@@ def ab\n-    return 1\n+    return 2', `# see def ab\n${TWINS.replace(/1\n$/, '2\n')}`],
  ['one hunk for each block of a name', 'f:\n x\nf:\n x\n', '@@ f:\n-x\n+y\n@@ f:\n-x\n+z', 'f:\n y\nf:\n z\n'],
  ['two hunks in the first block of a name', 'f:\n x\n y\nf:\n z\n', '@@ f:\n- x\n+ X\n@@ f:\n- y\n+ Y', 'f:\n X\n Y\nf:\n z\n'],
  ['the end of the file', TWINS, '-    return 1\n+    return 2\n*** End of File', TWINS.replace(/1\n$/, '2\n')],
  ['one hunk for each twin', TWINS, '@@\n-    return 1\n+    return 2\n@@\n-    return 1\n+    return 3', TWINS.replace('1', '2').replace('1', '3')],
  ['a hunk that only adds', 'a\nb', '@@ a\n+1\n@@\n+2', 'a\n1\nb\n2'],
  ['hunks out of order, with line numbers', 'a\nb\n', '@@ -2,1 +2,1 @@\n-b\n+B\n@@ -1 +1 @@\n-a\n+A', 'A\nB\n'],
  ['a blank line with no sign', 'a\n\nb\n', ' a\n\n-b\n+B\n', 'a\n\nB\n'],
  ['spaces for tabs, and straight quotes', '\tsay(“a”) \n\tb\n', '   say("a")\n-  b\n+  if c:\n+    b', '\tsay(“a”) \n\tif c:\n\t\tb\n'],
])('places %s', async (_, before, hunks, after) => {
  const { call, read } = scratch({ a: before });
  await call('apply_patch', { input: patch('*** Update File: a', hunks) });
  expect(read('a')).toBe(after);
});

test.each([
  [patch('*** Update File: a\n-    return 1\n+    return 2'), /fits 2 places \(line 2, 4\)/],
  ['*** Begin Patch\n*** Add File: b\n+half', /cut short/],
  ['--- a/a\n+++ b/a\n', /A patch is "\*\*\* Begin Patch"/],
])('refuses %j', async (input, cause) => {
  expect((await scratch({ a: TWINS }).call('apply_patch', { input })).output).toMatch(cause);
});

test.each([
  ['f:\n x\ng:\n y\n', '@@ f:\n- y\n+ z', /went to line 4, past the block/],
  ['f:\n\tx\ng:\n x\n', '@@ f:\n- x\n+ z', /went to line 4, past the block/],
  ['f:\n x\n x\n', '@@ f:\n- x\n+ z', /went to line 2, the first of 2 places/],
  [
    'f:\n x\n y\nf:\n y\n',
    '@@ f:\n- x\n+ X\n@@ f:\n- y\n+ Y',
    /hunk 2 fits 2 places \(line 3, 5\)/,
  ],
])('in %j, the model hears that the place of %j is in doubt', async (a, hunks, said) => {
  const input = patch('*** Update File: a', hunks);
  expect((await scratch({ a }).call('apply_patch', { input })).output).toMatch(said);
});

test.each(['*** Delete File: a', '*** Add File: a\n+new'])(
  '%j does not take a change that the model has not seen',
  async (part) => {
    const { call, write, read } = scratch({ a: 'one\n' });
    await call('read_file', { path: 'a' });
    write('a', 'one\nmine\n');
    expect((await call('apply_patch', { input: patch(part) })).output).toMatch(/changed since/);
    expect(read('a')).toBe('one\nmine\n');
  },
);

test('a patch of any edit gives the edited file; one that a lost line spoils changes nothing', async () => {
  const edits = fc.array(fc.constantFrom('keep', 'keep', 'keep', 'drop', 'change', 'add'), {
    minLength: 1,
    maxLength: 30,
  });
  const odd = fc.constantFrom('', '  ', '@@ ', '*** ', '+', '-', '$& ');
  const property = fc.asyncProperty(
    edits,
    odd,
    fc.constantFrom('\n', '\r\n'),
    fc.nat(),
    async (kinds, prefix, end, lost) => {
      const before = ['top', ...kinds.map((_, i) => `${prefix}line ${i};`)];
      const after = before.flatMap(
        (line, i) =>
          ({ drop: [], change: `${line} changed`, add: [line, `${prefix}new ${i}`] })[
            kinds[i - 1]
          ] ?? line,
      );
      const textOf = (lines, lineEnd = end) => lines.map((line) => line + lineEnd).join('');
      const { hunks } = structuredPatch(
        'a',
        'a',
        textOf(before, '\n'),
        textOf(after, '\n'),
        '',
        '',
        { context: 1 },
      );
      fc.pre(hunks.length > 0);
      const lines = [
        '*** Add File: b',
        '+b',
        '*** Update File: a',
        ...hunks.flatMap(({ lines }) => ['@@', ...lines]),
      ];

      const whole = scratch({ a: textOf(before) });
      await whole.call('apply_patch', { input: patch(...lines) });
      expect(whole.read('a')).toBe(textOf(after));

      const damaged = scratch({ a: textOf(before) });
      const { isError } = await damaged.call('apply_patch', {
        input: patch(...lines.toSpliced(lost % lines.length, 1)),
      });
      if (isError)
        expect([damaged.read('a'), readdirSync(damaged.cwd)]).toEqual([textOf(before), ['a']]);
    },
  );
  await fc.assert(property, { seed: 20, numRuns: 100 });
});

test.each([
  ['*** Delete File: a.png', 'delete a.png: it is a binary file; use bash (rm)'],
  ['*** Delete File: dir', 'delete dir: it is a folder; use bash (rm)'],
  ['*** Update File: a.png\n*** Move to: b.png', 'move a.png: it is a binary file; use bash (mv)'],
  ['*** Add File: a.png\n+a', 'write a.png: it is a binary file; use another path, or bash'],
])('%j is refused with advice that fits', async (part, words) => {
  const { call } = scratch({ 'a.png': '\0\0\0', 'dir/a': '' });
  const { output } = await call('apply_patch', { input: patch(part) });
  expect(output).toBe(`No file was changed. Cannot ${words}.`);
});
