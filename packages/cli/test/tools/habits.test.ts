import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { Toolbox } from '../../src/tools/toolbox.js';
import { conform } from '../../src/tools/conform.js';
import { scratch } from '../workspace/scratch.js';

const PATCH = '*** Begin Patch\n*** Delete File: a\n*** End Patch';
const EDIT = { path: 'a', edits: [{ old_text: 'x', new_text: 'y' }] };

// prettier-ignore
test.each([
  ['Bash', { command: 'ls', description: 'List', timeout: 60000 }, 'bash', { command: 'ls', timeout_seconds: 60 }],
  ['execute_bash', { command: 'ls', timeout: 1200, is_input: 'false' }, 'bash', { command: 'ls', timeout_seconds: 1200 }],
  ['bash', { command: 'ls', timeout: 7200 }, 'bash', { command: 'ls', timeout_seconds: 7200 }],
  ['shell', { command: ['bash', '-lc', 'a | b'], timeout_ms: 500 }, 'bash', { command: 'a | b', timeout_seconds: 0.5 }],
  ['functions.bash', { cmd: ['rm', "it's; x"] }, 'bash', { command: `rm 'it'\\''s; x'` }],
  ['bash', 'ls', 'bash', { command: 'ls' }],
  ['bash', '{"command":"ls"}', 'bash', { command: 'ls' }],
  ['Read', { file_path: 'a', offset: '2', limit: null }, 'read_file', { path: 'a', offset: 2 }],
  ['read_file', { filePath: 'a', start_line: 3, end_line: 5 }, 'read_file', { path: 'a', offset: 3, limit: 3 }],
  ['read_file', { path: 'a', tail: 5 }, 'read_file', { path: 'a', offset: -5 }],
  ['str_replace_editor', { command: 'view', path: 'a', view_range: [2, -1] }, 'read_file', { path: 'a', offset: 2 }],
  ['str_replace_editor', { command: 'str_replace', path: 'a', old_str: 'x', new_str: 'y' }, 'edit_file', EDIT],
  ['Edit', { file_path: 'a', old_string: 'x', new_string: 'y' }, 'edit_file', EDIT],
  ['edit', { path: 'a', edits: { oldText: 'x', newText: 'y' } }, 'edit_file', EDIT],
  ['MultiEdit', { file_path: 'a', edits: '[{"old_string":"x","new_string":"y"}]' }, 'edit_file', EDIT],
  ['Write', { file_path: 'a', content: { b: 1 }, append: false }, 'write_file', { path: 'a', content: '{\n  "b": 1\n}\n' }],
  ['write_file', { path: 'a', file_path: 'a', content: '{"b":1}' }, 'write_file', { path: 'a', content: '{"b":1}' }],
  ['Grep', { pattern: 'x', include: '*.ts', '-i': true, '-n': true, '-A': 2 }, 'grep', { pattern: 'x', glob: '*.ts', ignore_case: true, context: 2 }],
  ['Grep', { pattern: 'x', output_mode: 'files_with_matches', head_limit: 5 }, 'grep', { pattern: 'x', files_only: true, limit: 5 }],
  ['grep_search', { query: 'f(', isRegexp: false, includePattern: ['*.a', '*.b'] }, 'grep', { pattern: 'f(', literal: true, glob: '{*.a,*.b}' }],
  ['bash', { command: 'ls', timeout: '2m', restart: false }, 'bash', { command: 'ls', timeout_seconds: 120 }],
  ['view', { path: 'a', view_range: '[2, 3]' }, 'read_file', { path: 'a', offset: 2, limit: 2 }],
  ['edit_file', { edits: [{ file_path: 'a', old_content: 'x', new_content: 'y' }] }, 'edit_file', EDIT],
  ['LS', { path: 'src', ignore: [] }, 'list_files', { path: 'src' }],
  ['list_directory', { dir_path: 'src' }, 'list_files', { path: 'src' }],
  ['apply_patch', { patchText: PATCH }, 'apply_patch', { input: PATCH }],
  ['shell', { command: ['apply_patch', PATCH] }, 'apply_patch', { input: PATCH }],
  ['bash', { command: `apply_patch <<'EOF'\n${PATCH}\nEOF\n` }, 'apply_patch', { input: PATCH }],
  ['bash', { command: `cd 'a b' && apply_patch <<P\n${PATCH}\nP` }, 'apply_patch', { input: PATCH.replace(': a', ': a b/a') }],
])('%s %j means %s', (given, givenArgs, name, args) => {
  const resolved = scratch().resolve(given, givenArgs);
  expect([resolved.name, resolved.args]).toEqual([name, args]);
});

test.each([
  ['write_file', { path: 'a', content: 'x', append: true }, /"append"/],
  ['write_file', { path: 'a', file_path: 'b', content: 'x' }, /"file_path"/],
  ['write_file', { path: 'a', content: ['one', 'two'] }, /content: .*expected string/],
  ['edit_file', { ...EDIT, replace_all: true }, /"replace_all"/],
  ['edit_file', { ...EDIT, dryRun: true }, /"dryRun"/],
  ['replace', { path: 'a', old: 'x', new: 'y', expected_replacements: 2 }, /"expected_repl/],
  ['str_replace_editor', { command: 'insert', path: 'a' }, /Unknown tool/],
  ['str_replace_editor', { command: 'constructor' }, /Unknown tool/],
  ['edit_file', { path: 'a', edits: [{ path: 'b', old_text: 'x', new_text: 'y' }] }, /"path"/],
  ['grep', { pattern: 'x', '-v': true }, /"-v"/],
  ['grep', { pattern: 'x', '-c': true }, /"-c"/],
  ['read_file', { path: 'a', tail: 1, offset: 1 }, /"tail"/],
  ['bash', { command: ['cd /', 'ls'] }, /command: .*expected string/],
  ['constructor', {}, /Unknown tool/],
])('%s %j is refused, as no reading of it is safe', async (name, args, cause) => {
  const { call, read } = scratch({ a: 'x' });
  expect(await call(name, args)).toMatchObject({
    isError: true,
    output: expect.stringMatching(cause),
  });
  expect(read('a')).toBe('x');
});

test('a patch among other commands is not taken for all of them', () => {
  const command = `apply_patch <<E\n${PATCH}\nE\ncat <<E\nE`;
  expect(scratch().resolve('bash', { command }).name).toBe('bash');
});

const foreign = (name, parameters) =>
  new Toolbox([{ definition: { function: { name, parameters } } }]);
const properties = {
  path: { type: 'string' },
  issue_ids: { type: 'array', items: { type: 'integer' } },
  due: { anyOf: [{ type: 'integer' }, { type: 'null' }] },
  state: { enum: ['open', 'in_review'] },
  any: true,
};

// prettier-ignore
test.each([
  [{}, { file_path: 'a', issueIds: '["1", 2]', due: '3', state: 'In-Review' }, { path: 'a', issue_ids: [1, 2], due: 3, state: 'in_review' }],
  [{}, { path: null, due: null, any: '[1]', issue_ids: 4 }, { due: null, any: '[1]', issue_ids: [4] }],
  [{}, { description: 'Kept' }, { description: 'Kept' }],
  [{ additionalProperties: false }, { description: 'Goes', labels: 1 }, { labels: 1 }],
  [{ additionalProperties: true }, { file_path: 'a' }, { file_path: 'a' }],
])("another program's tool is fitted as far as its schema allows, case %#", (rest, given, args) => {
  const toolbox = foreign('Search', { type: 'object', properties, ...rest });
  expect(toolbox.resolve({ name: 'search', arguments: JSON.stringify(given) }).args).toEqual(args);
});

test('two other names for one of ours are not taken for each other', () => {
  const toolbox = foreign('t', {
    properties: { folder: {}, task_id: {}, how: { enum: ['send'] } },
  });
  const args = { file: 'a', session_id: 1, how: 'write' };
  expect(toolbox.resolve({ name: 't', arguments: JSON.stringify(args) }).args).toEqual(args);
});

test('no schema and no arguments make it throw', () => {
  const { resolve, tools } = scratch();
  const keys = 'type enum anyOf items properties required path command edits tail plan'.split(' ');
  const anything = fc.letrec((tie) => ({
    it: fc.oneof(
      fc.jsonValue({ maxDepth: 1 }),
      fc.dictionary(fc.constantFrom(...keys), tie('it'), { maxKeys: 3 }),
    ),
  })).it;
  const names = fc.constantFrom(...tools.map(({ definition }) => definition.function.name));
  fc.assert(
    fc.property(names, anything, anything, (name, schema, args) => {
      expect(resolve(name, args).name).toBe(name);
      expect(
        foreign('t', schema).resolve({ name: 't', arguments: JSON.stringify(args) }).name,
      ).toBe('t');
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a name that only looks the same is found, and a near one suggested', async () => {
  const shot = 'Cafe\u0301/At 9.41\u202fPM.txt';
  const { call, resolve } = scratch({ [shot]: 'x', 'config.yaml': '' });
  expect(resolve('read_file', { path: 'Café/At 9.41 PM.txt' }).args).toEqual({ path: shot });
  expect((await call('glob', { pattern: 'Café/* PM.txt' })).output).toBe(shot);
  expect((await call('read_file', { path: 'config.yml' })).output).toMatch(/has config\.yaml/);
});

test.each([
  ['glob', { pattern: 'app/[slug]/(auth)/*.tsx' }, 'app/[slug]/(auth)/page.tsx'],
  ['glob', { pattern: 'app/[slug]/**/*.[jt]sx' }, 'app/[slug]/(auth)/page.tsx'],
  ['glob', { pattern: '[...id].ts' }, 'app/[...id].ts'],
  ['grep', { pattern: 'f(', literal: true, files_only: true, limit: 9 }, 'app/[...id].ts'],
  ['grep', { pattern: 'end', type: 'ts' }, 'app/[...id].ts:3:end'],
  ['glob', { pattern: '*.py, *.ts' }, 'app/[...id].ts'],
  ['read_file', { path: 'app/[...id].ts', offset: -2 }, '2\tf(2)\n3\tend'],
])('%s %j finds what it names', async (name, args, output) => {
  const { call } = scratch({
    'app/[slug]/(auth)/page.tsx': '',
    'app/[...id].ts': 'f(1)\nf(2)\nend',
  });
  expect((await call(name, args)).output).toBe(output);
});

test('a number becomes text only if no digit can have been lost, and a nullable null stays', () => {
  const text = { type: 'string' };
  const properties = { small: text, version: text, id: text, due: { ...text, nullable: true } };
  const args = { small: 7, version: 3.1, id: 2 ** 60, due: null };
  expect(conform(args, { type: 'object', properties })).toEqual({ ...args, small: '7' });
});
