import { expect, test } from '@jest/globals';
import { longTask, TASK } from '../support/long-task.js';
import { project } from '../support/in-process.js';
import { bash, call, promptOf } from '../support/project.js';

const wasRestarted = (request) => promptOf(request).includes('session was restarted');
const commandsIn = ({ messages }) =>
  messages.flatMap((m) => m.tool_calls ?? []).map((c) => JSON.parse(c.function.arguments).command);

test('a confirmed loop restarts: fresh instructions, the task, what failed, and no looping steps', async () => {
  const afterwards = [call('recall', { query: 'missing.txt' }), 'Done.'];
  const p = await project({
    script(request, i) {
      if (wasRestarted(request)) return afterwards.shift();
      return bash(i === 0 ? 'echo "Use tabs." > AGENTS.md' : 'cat missing.txt');
    },
  });
  const { code, events } = await p.run(TASK, '--restarts', '1');
  const fresh = p.server.requests.find(wasRestarted);

  expect([code, p.server.refused]).toEqual([0, []]);
  expect(events('session.restarted')).toMatchObject([{ session: 2, reason: 'loop' }]);
  expect(fresh.messages[0].content).toContain('Use tabs.');
  expect(promptOf(fresh)).toContain(TASK);
  expect(promptOf(fresh)).toMatch(/tried and failed:[^]*cat missing\.txt/);
  expect(commandsIn(fresh)).toEqual(['echo "Use tabs." > AGENTS.md']);
  expect(events('tool.completed').at(-1).output).toContain('No such file');
});

test.each([
  ['loop', 3, () => bash('cat missing.txt')],
  ['idle', 5, () => 'All done!'],
])(
  'a run that stays stuck (%s) ends once its restarts are used up',
  async (reason, code, script) => {
    const p = await project({ script });
    const run = await p.run('go', '--restarts', '2', '--until', 'false');
    expect([run.code, p.server.refused]).toEqual([code, []]);
    expect(run.events('session.restarted')).toMatchObject([
      { session: 2, reason },
      { session: 3, reason },
    ]);
  },
);

test('with auto_compact off, a full window restarts', async () => {
  const p = await project({
    ...longTask(20),
    contextWindow: 16_000,
    config: '[behavior]\nauto_compact = false',
  });
  const { code, events } = await p.run(TASK);

  expect([code, p.server.refused]).toEqual([0, []]);
  expect(events('session.restarted')[0]).toMatchObject({ session: 2, reason: 'context' });
  expect(events('context.compacted')).toHaveLength(events('session.restarted').length);
  expect(p.server.requests.every((request) => promptOf(request).includes(TASK))).toBe(true);
});

test('a spent budget pays for no restart', async () => {
  const p = await project({ script: () => 'All done!' });
  const run = await p.run('go', '--restarts', '1', '--until', 'false', '--max-steps', '4');
  expect([run.code, run.events('session.restarted'), p.server.requests.length]).toEqual([5, [], 4]);
});
