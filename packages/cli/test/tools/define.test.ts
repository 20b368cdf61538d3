import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { scratch } from '../workspace/scratch.js';

test('definitions say what is required, in the JSON Schema that all providers take', () => {
  const { tool, tools } = scratch();
  expect(tool('edit_file').definition.function.parameters).toMatchObject({
    required: ['path', 'edits'],
    properties: { edits: { type: 'array', items: { required: ['old_text', 'new_text'] } } },
  });
  expect(JSON.stringify(tools.map(({ definition }) => definition))).not.toMatch(
    /\$schema|\$ref|anyOf|additionalProperties/,
  );
});

test.each([
  ['read_file', { name: 'a' }, /path: missing; .*"name".* It takes: path, offset, limit/],
  ['bash', { command: 'true', user: 'root' }, /"user"/],
  ['edit_file', 'a', /expected object/],
  ['edit_file', { path: 'a', edits: [{ old_text: 'a' }] }, /edits\.0\.new_text: missing/],
  ['edit_file', { path: 'a' }, /a list of \{ old_text, new_text \}/],
  ['write_file', { path: 'a\0', content: '' }, /NUL/],
])('%s names what is wrong with %j', async (name, args, problem) => {
  expect(await scratch().call(name, args)).toMatchObject({
    output: expect.stringMatching(problem),
    isError: true,
  });
});

test('null stands for an argument that is left out', async () => {
  const { output } = await scratch({ a: 'x' }).call('read_file', { path: 'a', offset: null });
  expect(output).toBe('1\tx');
});

test('whatever the other arguments, a reading tool gives an outcome within the limit', async () => {
  const { call } = scratch({ a: 'x\n' });
  const anything = fc.oneof(fc.jsonValue(), fc.string({ unit: 'binary' }));
  const calls = fc.oneof(
    fc.tuple(fc.constant('read_file'), fc.record({ path: fc.constant('a'), offset: anything })),
    fc.tuple(fc.constantFrom('glob', 'grep'), fc.record({ pattern: anything })),
  );
  await fc.assert(
    fc.asyncProperty(calls, async ([name, args]) => {
      const { output, summary } = await call(name, args);
      expect(output).toMatch(/^[^]{1,4000}$/);
      expect(summary).toMatch(/^.+$/);
    }),
    { seed: 1, numRuns: 60 },
  );
});
