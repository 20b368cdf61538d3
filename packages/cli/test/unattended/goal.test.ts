import { expect, test } from '@jest/globals';
import { longTask, TASK } from '../support/long-task.js';
import { project } from '../support/in-process.js';
import { bash, call, promptOf } from '../support/project.js';

const CHECK = 'test -f done || { echo "still missing after $$ms"; exit 1; }';
const nudges = (run) => run.events('message.added').filter(({ source }) => source === 'nudge');

test('a failing check nudges the model with its output, until it passes', async () => {
  const p = await project({ script: ['All done!', bash('touch done'), 'Now it is.'] });
  const run = await p.run('go', '--until', CHECK);

  expect([run.code, nudges(run).length, run.events().at(-1).answer]).toEqual([0, 1, 'Now it is.']);
  expect(p.server.requests[1].messages.at(-1).content).toMatch(/still missing after \d+ms/);
  expect(run.events('counters.updated').at(-1).turns).toBe(1);
  const exported = JSON.parse((await p.longhaul('sessions', 'export', p.ids()[0])).stdout);
  expect(exported.filter(({ role }) => role === 'user').map(({ name }) => name)).toEqual([
    undefined,
    'nudge',
  ]);
  const { stdout } = await p.start(['inspect', '-'], { input: JSON.stringify(exported) }).exited;
  expect(stdout).toContain('1 prompt');
});

test('after three nudges with no progress it goes idle, whatever the check itself writes', async () => {
  const p = await project({ script: () => 'All done!' });
  const run = await p.run('go', '--until', `echo $$ >> check.log; ${CHECK}`);
  expect([run.code, run.events().at(-1).reason, nudges(run).length]).toEqual([5, 'idle', 3]);
});

test('a changed file, or another result of the check, is progress', async () => {
  const editing = await project({
    script: (_, i) =>
      i % 2 ? 'Try now.' : call('write_file', { path: i < 12 ? 'work' : 'done', content: `${i}` }),
  });
  const counting = await project({ script: () => 'Try now.' });
  const countdown =
    'echo >> "$HOME/n"; left=$((6 - $(wc -l < "$HOME/n"))); echo "$left failing"; exit $left';

  const runs = [
    await editing.run('go', '--until', CHECK),
    await counting.run('go', '--until', countdown),
  ];
  expect(runs.map((run) => [run.code, nudges(run).length])).toEqual([
    [0, 6],
    [0, 5],
  ]);
});

test('a real message resets the count', async () => {
  const p = await project({
    async script(_, i) {
      if (i === 2) await p.longhaul('send', p.ids()[0], 'Look in lib/');
      return 'All done!';
    },
  });
  const run = await p.run('go', '--until', CHECK);
  const sources = run.events('message.added').map(({ source }) => source[0]);
  expect([run.code, sources.join('')]).toEqual([5, 'dnndnnn']);
});

test('an empty or cut-off reply gets a nudge, on a server that wants roles to alternate', async () => {
  const p = await project({
    alternating: true,
    script: [{ text: '', reasoning: 'Hm.' }, { text: 'It is', finish: 'length' }, 'Done.'],
  });
  const run = await p.run('go');
  expect([run.code, p.server.refused]).toEqual([0, []]);
  expect(nudges(run).map(({ text }) => text)).toEqual([
    expect.stringContaining('empty'),
    expect.stringContaining('output limit'),
  ]);
});

test('a nudge goes at the next compaction, and the task stays', async () => {
  const { files, script } = longTask(12);
  const p = await project({
    files,
    contextWindow: 8000,
    script: (r, i) => (i ? script(r, i) : { text: '' }),
  });
  await p.run(TASK);
  expect(promptOf(p.server.requests[1])).toContain('Your reply was empty');
  expect(promptOf(p.server.requests.at(-1))).not.toContain('Your reply was empty');
  expect(promptOf(p.server.requests.at(-1))).toContain(TASK);
});

test('the goal holds across a resume', async () => {
  const p = await project({ script: [bash('ls'), 'All done!', bash('touch done'), 'Done.'] });
  await p.run('go', '--until', CHECK, '--max-steps', '1');
  const resumed = await p.run('--continue');
  expect([resumed.code, p.has('done')]).toEqual([0, true]);
});

test('the model hears of a call that the output limit cut off, also after a whole one', async () => {
  const calls = [...bash('true').calls, { name: 'write_file', args: '{"path":"a","content":"' }];
  const p = await project({ script: [{ calls, finish: 'length' }, 'Done.'] });
  const run = await p.run('go');
  expect([run.code, run.events('tool.started').length]).toEqual([0, 1]);
  expect(p.server.requests[1].messages.at(-1).content).toContain('was dropped');
});
