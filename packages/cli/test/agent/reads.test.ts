import { describe, expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import * as z from 'zod';
import { project } from '../support/in-process.js';

const reply = (...calls) => ({ calls: calls.map(([name, args]) => ({ name, args })) });
const look = (key) => ['look', { key }];
const read = (path) => ['read_file', { path }];
const resultsIn = ({ messages }) =>
  messages.flatMap(({ role, content }) => (role === 'tool' ? content : []));

/** A tool that reads, and answers each key when the test says so. */
function slowTool() {
  const waiting = new Map();
  const run = ({ key }) => new Promise((resolve) => waiting.set(key, () => resolve(key)));
  const schema = z.object({ key: z.string() });
  return { waiting, tools: [{ name: 'look', description: '', access: 'read', schema, run }] };
}

test('reads run together and keep their order, and none overtakes a write', async () => {
  const write = ['write_file', { path: 'f', content: 'new' }];
  const p = await project({
    files: { f: 'old' },
    script: [reply(look('a'), read('f'), look('b'), write, read('f')), 'Done.'],
  });
  const { waiting, tools } = slowTool();
  const run = (await p.open({ tools })).agent.run('go');
  (await waitFor(() => waiting.get('b')))();
  await new Promise((resolve) => setTimeout(resolve, 50));
  expect(p.read('f')).toBe('old');
  waiting.get('a')();
  await run;
  expect(resultsIn(p.server.requests[1])).toEqual([
    'a',
    '1\told',
    'b',
    expect.stringMatching(/^Changed f/),
    '1\tnew',
  ]);
});

test('a read counts for a write only from the next reply on', async () => {
  const write = (path) => ['write_file', { path, content: 'new' }];
  const edit = ['edit_file', { path: 'c', edits: [{ old_text: 'line 0', new_text: 'top' }] }];
  const long = (name) => Array.from({ length: 30 }, (_, n) => `${name} line ${n}\n`).join('');
  const p = await project({
    files: { a: long('a'), b: long('b'), c: long('c') },
    script: [
      reply(read('a'), write('a'), ['bash', { command: 'cat b' }], write('b'), read('c'), edit),
      reply(write('a'), write('b'), write('c')),
      'Done.',
    ],
  });
  const { events } = await p.run('go');
  const refused = expect.stringMatching(/30 lines .* in a later reply/);
  expect(events('tool.failed').map(({ output }) => output)).toEqual([refused, refused]);
  expect(['a', 'b', 'c'].map((name) => p.read(name))).toEqual(['new', 'new', 'new']);
});

describe('a read and an edit in one reply', () => {
  const files = { a: Array.from({ length: 30 }, (_, n) => `line ${n}\n`).join('') };
  const edit = ['edit_file', { path: 'a', edits: [{ old_text: 'line 0', new_text: 'top' }] }];
  const write = ['write_file', { path: 'a', content: 'new' }];
  const remove = ['apply_patch', { input: '*** Begin Patch\n*** Delete File: a\n*** End Patch' }];
  const change = ['bash', { command: 'echo theirs >> a' }];

  test.each([write, remove])('still let %s see a later change', async (name, args) => {
    const script = [reply(read('a'), edit), reply(change), reply([name, args]), 'Done.'];
    const p = await project({ files, script });
    const { events } = await p.run('go');
    expect(events('tool.failed')[0].output).toMatch(/changed since you read it/);
    expect(p.read('a')).toMatch(/^top\n[^]*theirs\n$/);
  });

  test('make up for an earlier change', async () => {
    const script = [reply(read('a'), change), reply(read('a'), edit), reply(write), 'Done.'];
    const p = await project({ files, script });
    await p.run('go');
    expect(p.read('a')).toBe('new');
  });
});

test('a question names its own call, and a stop keeps what was read before it', async () => {
  const p = await project({
    files: { a: 'A', '.env': 'made-up' },
    script: [reply(read('a'), read('.env'), read('a'))],
  });
  const { agent, events } = await p.open({ yes: false, attended: true });
  const run = agent.run('go');
  const { id, callId } = await waitFor(() => events('permission.requested')[0]);
  expect(callId).toBe(events('tool.started')[1].callId);
  agent.send({ type: 'permission.answer', id, choice: 'stop' });
  await run;
  expect(events().filter(({ type }) => /^tool.(completed|failed)/.test(type))).toMatchObject([
    { output: '1\tA' },
    { reason: 'skipped' },
    { reason: 'interrupted' },
  ]);
});

test('at most eight run at once, and an interrupt answers them all', async () => {
  const p = await project({ script: [reply(...[...'abcdefghij'].map(look))] });
  const { waiting, tools } = slowTool();
  const { agent, events } = await p.open({ tools });
  const abort = new AbortController();
  const run = agent.run('go', { signal: abort.signal });
  await waitFor(() => waiting.size >= 8);
  abort.abort();
  await run;
  expect([waiting.size, events('tool.failed').length]).toEqual([8, 10]);
});

test('plain output shows each result under its own call', async () => {
  const input = '*** Begin Patch\n*** Delete File: a\n*** Delete File: b\n*** End Patch';
  const p = await project({
    files: { a: 'A', b: 'B\nB' },
    script: [reply(read('a'), read('b'), ['apply_patch', { input }]), 'Done.'],
  });
  const { stderr } = await p.longhaul('run', 'go');
  expect(stderr).toMatch(
    /read_file a\n.*1 line.*\n.*read_file b\n.*2 lines.*\n.*apply_patch a, b\n/,
  );
});
