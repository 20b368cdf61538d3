import { expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import { project } from '../support/in-process.js';
import { longTask, TASK } from '../support/long-task.js';
import { bash, call, promptOf } from '../support/project.js';

const KEY = 'sk-no-key-required';

test('a pause during a summary holds the run, and lets a command of the user’s run', async () => {
  const p = await project({
    ...longTask(40),
    contextWindow: 8000,
    summary(_, i) {
      if (i === 0) agent.send({ type: 'run.pause' });
      return 'So far, so good.';
    },
  });
  const { agent, events } = await p.open();
  const ended = agent.run(TASK);
  await waitFor(() => events('phase.changed').at(-1)?.phase === 'paused');
  const asked = p.server.requests.length;

  agent.send({ type: 'shell.run', command: 'echo while paused' });
  await waitFor(() => events('tool.completed').at(-1).output === 'while paused');
  expect(p.server.requests).toHaveLength(asked);

  agent.send({ type: 'run.unpause' });
  expect((await ended).reason).toBe('done');
  expect(promptOf(p.server.requests[asked])).toContain('while paused');
  const steps = (type) => events(type).map(({ step }) => step);
  expect(steps('step.started')).toEqual(steps('step.completed'));
});

test('time is the passed-in clock’s: for events, for the limit and for the report', async () => {
  const p = await project({ script: [{ stall: true }] });
  const { agent, events } = await p.open({ maxTime: '2m' });
  const began = p.clock.now();
  const ended = agent.run('go');
  await waitFor(() => p.server.requests[0]);
  p.clock.advance(120_000);

  expect(await ended).toMatchObject({ reason: 'limit', report: { durationMs: 120_000 } });
  expect(events().at(-1).timestamp - began).toBe(120_000);
});

test('a budget holds between the calls of one summary', async () => {
  // The model's own words cannot be set aside as outputs can, so they must be summarised.
  const notes = (i) => Array.from({ length: 300 }, (_, n) => (i + 2) * n * n).join(' ');
  const p = await project({ script: (_, i) => ({ text: notes(i), ...bash(`echo ${i}`) }) });
  await p.run(TASK, '--max-steps', '30');
  const asked = p.server.requests.length;
  const { code } = await p.run('--continue', '--context-window', '8000', '--token-budget', '1000');

  expect([code, p.server.requests.slice(asked).map((r) => r.isSummary)]).toEqual([4, [true]]);
});

test('hiding a key changes nothing that a tool or the check does', async () => {
  const p = await project({
    env: { OPENAI_API_KEY: KEY },
    script: [call('write_file', { path: 'a', content: KEY }), bash(`printf ${KEY} > b`), 'Done.'],
  });
  const { code, events } = await p.run('go', '--until', `grep -qx -- ${KEY} a`);

  expect([code, p.read('a'), p.read('b')]).toEqual([0, KEY, KEY]);
  expect(JSON.stringify([events(), p.log()])).not.toContain(KEY);
});

test('a key is hidden wherever the deltas cut it, and no other text is lost', async () => {
  const text = `Use ${KEY}, and not sk-no`;
  const chunk = (delta, finish_reason) =>
    `data: ${JSON.stringify({ choices: [{ delta, finish_reason }] })}\n\n`;
  const raw = [...text].map((content) => chunk({ content }, null)).join('') + chunk({}, 'stop');
  const p = await project({ env: { OPENAI_API_KEY: KEY }, script: [{ raw }] });
  const { events } = await p.run('go');

  const streamed = events('text.delta').map((delta) => delta.text);
  expect(streamed.join('')).toBe('Use [redacted], and not sk-no');
});
