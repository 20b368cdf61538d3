import { expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import { readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { longTask, TASK } from '../support/long-task.js';
import { bash, call, project, promptOf } from '../support/project.js';

/** A call that runs until the test writes the file `go`. */
const WAIT = bash('while [ ! -f go ]; do sleep 0.02; done');

async function startWaiting(p, task, ...flags) {
  const run = p.start(['run', task, '--yes', '--json', ...flags]);
  await run.next('tool.started');
  return Object.assign(run, { id: run.events('session.created')[0].id });
}

const firstWait = ({ messages }) => (messages.length === 2 ? WAIT : 'Done.');
const timesSaid = (request, text) => promptOf(request).split(text).length - 1;

test('a pause lets the tool finish and holds before the model; sessions shows it', async () => {
  const p = await project({
    script: firstWait,
    config: '[prices."gpt-4o"]\ninput = 1\noutput = 1',
  });
  const run = await startWaiting(p, 'a task');
  expect((await p.longhaul('sessions')).stdout).toMatch(
    /live: executing +1 +[\d.k]+\/128k +\$0\.0/,
  );

  await p.longhaul('pause');
  p.write('go');
  await run.next('phase.changed', ({ phase }) => phase === 'paused');
  expect((await p.longhaul('sessions')).stdout).toContain('live: paused');
  expect([run.events('tool.completed').length, p.server.requests.length]).toEqual([1, 1]);

  await p.longhaul('unpause', run.id);
  expect((await run.exited).code).toBe(0);
});

test('no nudge is sent while paused, and a signal still ends the run', async () => {
  const p = await project({ script: ['Done.'] });
  const run = await startWaiting(p, 'a task', '--until', `${WAIT.calls[0].args.command}; false`);
  await p.longhaul('pause');
  p.write('go');
  await run.next('phase.changed', ({ phase }) => phase === 'paused');
  run.child.kill('SIGINT');

  expect((await run.exited).code).toBe(130);
  expect(run.events('message.added')).toHaveLength(1);
});

test('a direct message reaches one run, and a broadcast every live run of the project', async () => {
  const p = await project({ script: firstWait, files: { 'elsewhere/.git/HEAD': '' } });
  const runs = [await startWaiting(p, 'task A'), await startWaiting(p, 'task B')];
  runs.push(await startWaiting(p, 'task C', '--cwd', 'elsewhere'));
  expect((await p.longhaul('pause')).stderr).toContain('Several runs are live');
  await p.longhaul('send', runs[0].id, 'only you');
  await p.longhaul('send', '--all', 'all of you');
  p.write('go');
  p.write('elsewhere/go');
  await Promise.all(runs.map((run) => run.exited));

  const heard = (run) =>
    run.events('message.added').map(({ source, text }) => `${source}: ${text}`);
  expect(runs.map(heard)).toEqual([
    ['direct: task A', 'direct: only you', 'commander: all of you'],
    ['direct: task B', 'commander: all of you'],
    ['direct: task C'],
  ]);
  expect([p.server.requests.length, p.server.refused]).toEqual([6, []]);
});

test('each message arrives once, across a crash', async () => {
  const p = await project({ script: firstWait });
  const run = await startWaiting(p, 'a task');
  await p.longhaul('send', run.id, 'before the crash');
  const { id } = await run.next('message.queued', ({ text }) => text === 'before the crash');
  run.child.kill('SIGKILL');
  await run.exited;

  // As if the kill had come between logging the message and removing its file.
  const inbox = join(dirname(p.logFile()), 'inbox');
  writeFileSync(join(inbox, `${id}.json`), '{"type":"message.send","text":"before the crash"}');
  expect((await p.longhaul('send', run.id, 'while it was down')).stdout).toContain('not live');
  await p.run('--continue');

  const last = p.server.requests.at(-1);
  expect([timesSaid(last, 'before the crash'), timesSaid(last, 'while it was down')]).toEqual([
    1, 1,
  ]);
  expect(readdirSync(inbox)).toEqual([]);
});

test("a swarm broadcast reaches the other --swarm runs alone, as another agent's words", async () => {
  const p = await project({
    script: (request) =>
      request.messages.at(-1).content === 'speak'
        ? call('broadcast', { text: 'I have the parser' })
        : firstWait(request),
  });
  const member = await startWaiting(p, 'member', '--swarm');
  const outsider = await startWaiting(p, 'outsider');
  const speaker = await p.longhaul('run', 'speak', '--swarm', '--json');
  await waitFor(() => member.events('message.queued').length === 2);
  p.write('go');
  await Promise.all([member.exited, outsider.exited]);

  const lastOf = (task) =>
    p.server.requests.findLast(({ messages }) => messages[1].content === task);
  expect(speaker.events('tool.completed')[0].output).toBe('Sent to 1 other agent.');
  expect(member.events('message.added')[1].source).toBe('swarm');
  expect(promptOf(lastOf('member'))).toMatch(/Not the user's words[^]*I have the parser/);
  expect(promptOf(lastOf('outsider'))).not.toContain('parser');
  expect(JSON.stringify(lastOf('outsider').tools)).not.toContain('broadcast');
});

test('a message that comes during a summary is in the very next request', async () => {
  const p = await project({
    ...longTask(40),
    contextWindow: 8000,
    async summary(_, i) {
      if (i === 0) await p.longhaul('send', p.ids()[0], 'Leave shard 9 alone.');
      return 'So far, so good.';
    },
  });
  await p.run(TASK);
  const { requests } = p.server;
  const next = requests.slice(requests.findIndex((r) => r.isSummary)).find((r) => !r.isSummary);
  expect(promptOf(next)).toContain('Leave shard 9 alone.');
});
