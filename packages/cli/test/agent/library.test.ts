import { expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import * as z from 'zod';
import { createAgent } from '../../src/runtime/create-agent.js';
import { project } from '../support/in-process.js';
import { bash, call, promptOf } from '../support/project.js';

const tool = (overrides = {}) => ({
  name: 'ticket',
  description: 'Look up a ticket.',
  schema: z.object({ id: z.number() }),
  run: ({ id }) => ({ id, title: 'Crash on start' }),
  ...overrides,
});

/** Runs a program against the built package, as its user would. */
function node(p, ...args) {
  const cwd = fileURLToPath(new URL('../../../..', import.meta.url));
  return promisify(execFile)(process.execPath, args, { cwd, env: p.env });
}

test('the example runs, with a tool of its own', async () => {
  const p = await project({ script: [call('ticket', { id: 7 }), 'It is about a crash.'] });
  const { stdout } = await node(p, 'examples/own-agent.js', p.cwd);
  expect(stdout).toMatch(/^ticket: .*\ndone: It is about a crash\.\n$/);
  expect(p.server.requests[1].messages.at(-1).content).toContain('"id":7');
});

test('it prints nothing, installs no signal handler, and lets the program end', async () => {
  const p = await project({ script: [bash('sleep 600 & echo hi'), 'Done.'] });
  const program = `
    import { createAgent } from '@longhaul/cli';
    const agent = await createAgent({ cwd: process.argv[1], yes: true });
    const { reason } = await agent.run('go');
    const handlers = process.eventNames().filter((name) => /^SIG/.test(String(name)));
    await agent.close();
    console.log(reason, handlers.length);`;
  expect(await node(p, '--input-type=module', '-e', program, p.cwd)).toEqual({
    stdout: 'done 0\n',
    stderr: '',
  });
});

test('a subscriber hears it all from the opening on, and one that throws is reported', async () => {
  const p = await project({ script: ['Done.'] });
  const agent = await createAgent({ cwd: p.cwd, env: p.env });
  const heard = [];
  agent.events.subscribe((event) => heard.push(event));
  agent.events.subscribe('step.started', () => JSON.parse('{'));
  const result = await agent.run('go');
  await agent.close();

  expect(result).toMatchObject({ reason: 'done', answer: 'Done.', report: { steps: 1 } });
  expect([heard[0].type, heard[0].id, heard.at(-1).type]).toEqual([
    'session.created',
    agent.id,
    'run.completed',
  ]);
  const warning = { message: expect.stringMatching(/listener of step\.started failed/) };
  expect(heard).toContainEqual(expect.objectContaining(warning));
  expect(p.log()).toContainEqual(expect.objectContaining(warning));
  await expect(agent.run('more')).rejects.toThrow('closed');
});

test('two agents work side by side, and cannot share a session', async () => {
  const meet = (own, other) => bash(`touch ${own}; until [ -f ${other} ]; do sleep 0.02; done`);
  const p = await project({
    script: ({ messages }) =>
      messages.length > 2
        ? `Did ${messages[1].content}.`
        : meet(...(messages[1].content === 'a' ? 'ab' : 'ba')),
  });
  const [a, b] = [await p.open(), await p.open()];
  const results = await Promise.all([a.agent.run('a'), b.agent.run('b')]);

  expect(results.map(({ answer }) => answer)).toEqual(['Did a.', 'Did b.']);
  expect(a.events('message.added').map(({ text }) => text)).toEqual(['a']);
  await expect(p.open({ session: a.agent.id })).rejects.toThrow('in use');
});

test('an abort ends the run, even in a tool that ignores it, and the session resumes', async () => {
  const p = await project({ script: [call('ticket', { id: 1 }), 'Done.'] });
  const abort = new AbortController();
  const tools = [tool({ run: () => new Promise(() => abort.abort()) })];
  const first = await p.open({ tools });
  expect((await first.agent.run('go', abort)).reason).toBe('interrupted');
  await first.agent.close();

  const { agent } = await p.open({ tools, session: first.agent.id });
  expect([(await agent.run()).answer, p.server.refused]).toEqual(['Done.', []]);
});

test('a tool of one’s own is under permissions, by what it declares', async () => {
  const tools = [
    tool(),
    tool({ name: 'clock', access: 'none' }),
    tool({ name: 'peek', access: 'read', schema: z.object({ path: z.string() }), run: () => 'ok' }),
  ];
  const calls = [
    { name: 'ticket', args: { id: 1 } },
    { name: 'clock', args: { id: 1 } },
    { name: 'peek', args: { path: 'a.txt' } },
    { name: 'peek', args: { path: 'a.private' } },
  ];
  const p = await project({ script: [{ calls }, 'Done.'] });
  const permissions = { deny: ['read(*.private)'] };
  const { agent, events } = await p.open({ tools, permissions, yes: false });
  await agent.run('go');

  const results = events().filter(({ type }) => /^tool\.(completed|failed)/.test(type));
  expect(results.map(({ reason }) => reason)).toEqual(['skipped', undefined, undefined, 'skipped']);
});

test('its bad arguments and errors go to the model, and its loops to the guard', async () => {
  const run = () => Promise.reject(new Error('The tracker is down.'));
  const p = await project({ script: (_, i) => call('ticket', i ? { id: 1 } : {}) });
  const { agent, events } = await p.open({ tools: [tool({ run })] });

  expect((await agent.run('go')).reason).toBe('loop');
  expect(events('tool.failed')[0].output).toMatch(/id: missing/);
  expect(events('tool.failed')[1].output).toBe('The tracker is down.');
});

test('an attended agent takes its answers and its messages as commands', async () => {
  const p = await project({ script: [bash('touch made'), 'Done.'] });
  const { agent, events } = await p.open({ yes: false, attended: true });
  agent.events.subscribe('permission.requested', ({ id }) => {
    agent.send({ type: 'message.send', text: 'And say so.' });
    agent.send({ type: 'permission.answer', id, choice: 'allow' });
  });
  agent.send({ type: 'message.send', text: 'go' });
  await waitFor(() => events('run.completed')[0]);

  expect(p.has('made')).toBe(true);
  expect(promptOf(p.server.requests[1])).toContain('And say so.');
});

test('options beat the config, and the key reaches only the endpoint', async () => {
  const apiKey = 'made-up-key-0123456789';
  const p = await project({
    apiKey,
    config: '[behavior]\nmax_steps = 9',
    script: () => bash('env > seen'),
  });
  const { agent } = await p.open({ apiKey, baseUrl: p.server.url, model: 'own', maxSteps: 1 });

  expect((await agent.run('go')).reason).toBe('limit');
  expect(p.server.requests.map(({ model }) => model)).toEqual(['own']);
  expect(p.read('seen')).not.toContain(apiKey);
});

test('a message with no text is refused, and the session goes on', async () => {
  const { agent } = await (await project({ script: ['Done.'] })).open();
  expect(() => agent.send({ type: 'message.send', message: 'Hi' })).toThrow(/needs a text/);
  expect((await agent.run('Hi')).reason).toBe('done');
});

test.each([
  [{ maxSteps: 0 }, /option maxSteps must be a whole number/],
  [{ maxStep: 5 }, /option maxStep is not a setting/],
  [{ yes: 'false' }, /option yes is wrong.*boolean/],
  [{ until: true }, /option until is wrong.*string/],
  [{ hooks: { on_end: 5 } }, /option hooks.on_end must be text/],
  [{ tools: [tool({ name: 'bash' })] }, /two tools named bash/],
  [{ tools: [tool({ schema: { type: 'object' } })] }, /needs a schema/],
])('%j is refused, and leaves no session', async (options, complaint) => {
  const p = await project({ script: [] });
  await expect(p.open(options)).rejects.toThrow(complaint);
  expect(p.ids()).toEqual([]);
});
