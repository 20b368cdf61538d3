import { mkdirSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { scratch } from '../workspace/scratch.js';

const SIXTY = Array.from({ length: 60 }, (_, n) => `const v${n} = ${n};\n`).join('');

function project(text, options = {}) {
  const made = scratch({ a: text }, options);
  const put = (content, path = 'a') => made.call('write_file', { path, content });
  return {
    ...made,
    put,
    look: async (range = {}) => (await made.call('read_file', { path: 'a', ...range })).output,
    async refuses(content, cause) {
      const before = made.read('a');
      expect(await put(content)).toMatchObject({
        isError: true,
        output: expect.stringMatching(cause),
      });
      expect(made.read('a')).toBe(before);
    },
    async takes(content) {
      expect((await put(content)).output).toMatch(/^Changed a \(.*\)\.$/);
      expect(made.read('a')).toBe(content);
    },
  };
}

test.each(['one\ntwo\nmine\n', 'one\n'])(
  'a change to %j since the read stops a write',
  async (text) => {
    const { look, write, refuses, takes } = project('one\ntwo\n');
    await look();
    write('a', text);
    await refuses('ONE\ntwo\n', /changed since you read it/);
    await refuses('ONE\ntwo\n', /changed since you read it/);
    await look();
    await takes('ONE\n');
    await takes('and again\n');
  },
);

test('neither an edit nor a read of another part passes for having seen the change', async () => {
  const { look, write, refuses, call, read } = project('one\ntwo\n');
  await look();
  write('a', 'one\ntwo\nmine\n');
  await call('edit_file', { path: 'a', edits: [{ old_text: 'one', new_text: '1' }] });
  expect(read('a')).toBe('1\ntwo\nmine\n');
  await refuses('1\n2\n', /changed since/);
  await look({ limit: 1 });
  await refuses('1\n2\n', /1 line that you have not seen whole would be lost, from line 3/);
});

test("the agent's own formatter needs a reread at most, and cat will do", async () => {
  const { look, call, takes } = project(SIXTY);
  await look();
  await call('bash', { command: 'tr -d ";" <a >b; mv b a; cat a' });
  await takes('new\n');
});

test('what was read is still known after a resume', async () => {
  const first = project(SIXTY);
  mkdirSync(first.options.dataDir);
  first.write('b', 'one\n');
  await first.look();
  await first.call('read_file', { path: 'b' });
  first.write('b', 'one\nmine\n');
  const { call } = scratch({}, first.options);
  expect((await call('write_file', { path: 'a', content: 'x' })).isError).toBeUndefined();
  expect((await call('write_file', { path: 'b', content: 'x' })).output).toMatch(/changed since/);
});

test('a file that was never read is handed back if it is short, and else kept', async () => {
  expect((await project('keep\nold\n').put('keep\nnew\n')).output).toMatch(/are gone:\nold$/);
  await project('secret\n', { mayRead: () => false }).refuses('new\n', /^(?!.*secret).*not seen/);
  const { refuses, call, put } = project(SIXTY);
  await refuses('new\n', /60 lines .* delete it first/);
  await call('bash', { command: 'rm a' });
  expect((await put('new\n')).output).toMatch(/^Created/);
});

test('a line that was added since a command showed the file stops a write', async () => {
  const { call, write, refuses } = project('one\ntwo\n');
  await call('bash', { command: 'cat a' });
  write('a', 'one\ntwo\nmine\n');
  await refuses('ONE\ntwo\n', /1 line that you have not seen whole/);
});

test('pages add up to the whole file', async () => {
  const { look, refuses, takes } = project(SIXTY);
  await look({ limit: 40 });
  await refuses('new\n', /20 lines .* from line 41/);
  await look({ offset: 41 });
  await takes('new\n');
});

test('a clipped line is not written back, with its mark or without', async () => {
  const { look, refuses, call, read } = project(`top\n${'x'.repeat(5000)}\n`);
  const shown = (await look()).replace(/^\d+\t/gm, '');
  await refuses(shown, /3,000 more characters.* was clipped/);
  await refuses(shown.replace(/….*/, ''), /not seen whole/);
  await call('edit_file', { path: 'a', edits: [{ old_text: 'top', new_text: 'TOP' }] });
  expect(read('a')).toBe(`TOP\n${'x'.repeat(5000)}\n`);
});

test.each([
  'a\n[… 812 characters clipped: recall id 7 …]\nb',
  '[Output set aside: recall id 7]',
  'a\n[Middle left out. The whole (9 lines, 99 characters) is in /x.txt]\nb',
])('no tool writes the mark in %j, but it can be made on purpose', async (text) => {
  const { put, call, read } = project('old\n');
  const added = text.replace(/^/gm, '+');
  for (const outcome of [
    await put(text, 'new'),
    await call('edit_file', { path: 'a', edits: [{ old_text: 'old', new_text: text }] }),
    await call('apply_patch', `*** Begin Patch\n*** Update File: a\n${added}\n*** End Patch`),
  ]) {
    expect(outcome.output).toMatch(/was clipped/);
  }
  await put(`${text.slice(0, 12)}@`, 'new');
  await call('edit_file', { path: 'new', edits: [{ old_text: '@', new_text: text.slice(12) }] });
  await put(`${text}\nmore`, 'new');
  expect(read('new')).toBe(`${text}\nmore`);
});

test('numbered output is not written back, or to another file, but a table is', async () => {
  const { look, refuses, put, call } = project('one\ntwo\nthree\n');
  const numbered = await look();
  await refuses(numbered.replace('two', '2nd'), /line numbers/);
  for (const gap of ['    ', ': ', '| '])
    await refuses(numbered.replaceAll('\t', gap), /line numbers/);
  expect((await put(numbered, 'copy')).output).toMatch(/line numbers/);
  await call('bash', { command: String.raw`printf '1\tAda\n2\tBo\n'` });
  expect((await put('1\tAda\n2\tBo\n', 'people.tsv')).output).toMatch(/^Created/);
  await call('read_file', { path: 'people.tsv' });
  expect((await put('1\tAda\n2\tBo\n3\tCy\n', 'people.tsv')).output).toMatch(/^Changed/);
});

test.each([
  '// ... rest unchanged ...',
  '  # ... existing code ...',
  '/* rest of the file remains the same */',
  '{/* …other props… */}',
  '<!-- remaining content unchanged -->',
  '// (other methods omitted for brevity)',
  '-- everything else stays as is',
  'let a = 1; // ... rest unchanged',
  '// ...',
  '... (rest of the code)',
  '// [rest of code here]',
  '// TODO: rest of your code',
  '/* ...snip... */',
  '// … 58 more lines …',
  '// no changes below',
  '"""... existing methods ..."""',
  '# previous imports remain',
  'REM ... rest unchanged ...',
  '// <unchanged>',
  '// Other routes remain the same as before',
  '// 其余代码保持不变',
])('%j does not stand in for lines, but a new file may have it', async (comment) => {
  const { look, refuses, put, call } = project(SIXTY);
  await look();
  await refuses(`const v0 = 1;\n${comment}\n`, /would replace 60 lines/);
  const edits = [{ old_text: SIXTY, new_text: comment }];
  expect((await call('edit_file', { path: 'a', edits })).output).toMatch(/would replace/);
  expect((await put(`${comment}\n`, 'new')).output).toMatch(/^Created/);
  expect((await put(`${SIXTY}${comment}\n`)).output).toMatch(/^Changed/);
});

test.each([
  '// Keep the rest of the string unchanged when there is no match.',
  '# Other callers rely on this',
  '// Returns the input unchanged',
  '// Loading more...',
  '[...rest]',
  '...rest,',
  '(...rest) => keep(rest),',
  '[...existing, ...others]',
  '// Other errors are handled here',
  '// The rest of the string is the port',
  '# Other changes',
  '<p>Other fees remain the same</p>',
  '...',
])('a shorter file with %j in it is no elision', async (line) => {
  const { look, takes } = project(SIXTY);
  await look();
  await takes(`one\n${line}\n`);
});

test('whatever the order of reads and edits, a write keeps a line that no earlier reply read', async () => {
  const moves = fc.array(fc.constantFrom('reply', 'read', 'edit', 'write', 'theirs'), {
    minLength: 8,
    maxLength: 16,
  });
  const property = fc.asyncProperty(moves, async (list) => {
    const { call, read, write, workspace } = scratch({ a: 'top\nend\n' });
    // What the model's copy holds, and will hold once it has this reply's results.
    let [copy, coming] = ['', ''];
    for (const [n, move] of ['reply', 'read', 'edit', 'reply', ...list].entries()) {
      const before = read('a');
      if (move === 'reply') {
        workspace.seen.beginStep();
        copy = coming;
      } else if (move === 'theirs') {
        write('a', `${before}theirs ${n}.\n`);
      } else if (move === 'read') {
        await call('read_file', { path: 'a' });
        coming = before;
      } else if (move === 'edit') {
        await call('edit_file', { path: 'a', edits: [{ old_text: 'top', new_text: `top\n${n}` }] });
      } else {
        const { isError = false } = await call('write_file', { path: 'a', content: 'top\nend\n' });
        const unseen = before.match(/theirs \d+\./g)?.some((line) => !copy.includes(line));
        expect(isError).toBe(unseen ?? false);
      }
    }
  });
  await fc.assert(property, { seed: 20, numRuns: 30 });
});
