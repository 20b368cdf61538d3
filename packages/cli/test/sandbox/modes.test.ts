import { afterTest } from '@longhaul/testkit';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import * as z from 'zod';
import { createAgent } from '../../src/runtime/create-agent.js';
import { bash, call, project, promptOf } from '../support/project.js';
import { inSandbox } from './available.js';
import { runningWith, uniqueSleep } from './sandboxed.js';

/** `turn` has the model make these calls and stop, and gives their results. */
async function open(options = {}, place = {}) {
  const replies = [];
  const made = await project({ ...place, script: () => replies.shift() ?? 'Done.' });
  const events = [];
  const listener = (event) => events.push(event);
  const agent = await createAgent({ cwd: made.cwd, env: made.env, ...options }, { listener });
  afterTest(() => agent.close());
  async function turn(...calls) {
    replies.push(...calls);
    const from = events.length;
    await agent.run('work');
    return events.slice(from).flatMap(({ output }) => output ?? []);
  }
  const setMode = (mode) => agent.send({ type: 'mode.set', mode });
  return {
    ...made,
    agent,
    events,
    turn,
    setMode,
    lastRequest: () => made.server.requests.at(-1).body,
  };
}

test('read-only lets the model look, and overrides rules and --yes that would let it change', async () => {
  const { turn, setMode, has, events, lastRequest } = await open(
    { yes: true, permissions: { allow: ['bash', 'edit(**)'] } },
    { files: { a: 'text' } },
  );
  setMode('read-only');
  const [read, searched, ...changes] = await turn(
    call('read_file', { path: 'a' }),
    bash('grep -r text . 2>/dev/null | head'),
    bash('echo x > b'),
    bash('node -e 0'),
    call('write_file', { path: 'b', content: '' }),
  );
  expect([read, searched, has('b')]).toEqual([expect.stringMatching(/text/), './a:text', false]);
  expect(changes).toEqual(Array(3).fill(expect.stringMatching(/session is read-only/)));
  expect(events.flatMap(({ mode }) => mode ?? [])).toEqual(['yes', 'read-only']);

  setMode('ask');
  await turn(bash('echo x > b'));
  expect(has('b')).toBe(true);
  expect(lastRequest().messages[0].content).not.toMatch(/read-only|sandbox/);
});

test('an unknown mode, or auto with no sandbox, is an error that changes nothing', async () => {
  const { turn, setMode, events } = await open({}, { env: { PATH: '/nowhere' } });
  setMode('yes');
  if (process.platform === 'linux') setMode('auto');
  expect(await turn(bash('touch a'))).toEqual([expect.stringMatching(/needs permission/)]);
  const errors = events.filter(({ type }) => type === 'error.occurred');
  expect(errors[0].message).toBe('A mode is one of ask, read-only, auto.');
  expect(events.flatMap(({ mode }) => mode ?? [])).toEqual(['ask']);
});

inSandbox('switching modes', () => {
  test('each side of the sandbox ends its processes when the session leaves it', async () => {
    const [outer, inner] = [uniqueSleep(), uniqueSleep()];
    const { turn, setMode, home, lastRequest } = await open({ yes: true, attended: true });
    const tools = () => lastRequest().tools.map((tool) => tool.function.name);
    await turn(bash(`${outer} &`));
    expect([runningWith(outer), tools().includes('bash_outside')]).toEqual([true, false]);

    setMode('auto');
    await turn(bash(`${inner} & touch ~/a`));
    expect([runningWith(outer), runningWith(inner)]).toEqual([false, true]);
    expect([existsSync(join(home, 'a')), tools().includes('bash_outside')]).toEqual([false, true]);
    expect(promptOf(lastRequest())).toMatch(/You are in a sandbox[^]*user changed the mode/);

    setMode('ask');
    await turn(bash('true'));
    expect([runningWith(inner), tools().includes('bash_outside')]).toEqual([false, false]);
  });

  test("auto grants nothing to a program's own tool, which runs outside", async () => {
    const schema = z.object({ command: z.string() });
    const tools = [
      { name: 'deploy', description: '', schema, access: 'execute', run: () => 'ran' },
    ];
    const { turn } = await open({ auto: true, tools });
    expect(await turn(call('deploy', { command: 'make' }))).toEqual([
      expect.stringMatching(/needs permission/),
    ]);
  });
});
