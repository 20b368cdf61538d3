import { expect, test } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { commitAll, git } from '../checkpoints/folder.js';
import { project } from '../support/in-process.js';
import { longTask, TASK } from '../support/long-task.js';
import { bash, call, promptOf } from '../support/project.js';

const ending = (run) => run.events('run.completed')[0];
const planOf = (...statuses) =>
  statuses.map((status, i) => ({ step: `Move "part ${i}" to its own file`, status }));
const update = (...statuses) => call('update_plan', { plan: planOf(...statuses) });

test('report_blocked ends the run with exit 6 and the reason, and a resume goes on', async () => {
  const p = await project({
    script: [call('report_blocked', { reason: 'The database is down.' }), 'Done.'],
  });
  const { code, stderr } = await p.longhaul('run', 'go', '--until', 'true');
  expect([code, stderr]).toEqual([6, expect.stringContaining('Blocked. The database is down.')]);
  expect(p.server.requests[0].messages[0].content).toContain('report_blocked');
  expect((await p.run('--continue', 'It is up.')).code).toBe(0);
});

test("an ending says whether a check passed, or it is only the model's word", async () => {
  const p = await project({ script: () => 'Done.' });
  expect(ending(await p.run('go')).message).toBe('The model says so; no check was run.');
  expect(ending(await p.run('go', '--until', 'true'))).toMatchObject({
    message: '`true` passes.',
    report: { check: { command: 'true', passed: true } },
  });
});

test.each([
  'report_blocked({"reason": "No key."})',
  'I am stuck.\nreport_blocked(reason="No key.")',
])('a report that is only written as text is no success: %j', async (text) => {
  const p = await project({ script: [text, call('report_blocked', { reason: 'No key.' })] });
  expect((await p.run('go')).code).toBe(6);
});

test('the model hears of its check and budgets at the start, and once when one is nearly spent', async () => {
  const p = await project({ script: (_, i) => bash(`echo ${i} | tee ${i}`) });
  await p.run('go', '--until', 'make check', '--max-steps', '12', '--max-time', '2h');
  const prompts = p.server.requests.map(promptOf);
  expect(prompts[0]).toMatch(/`make check`[^]*12 steps, or 2h/);
  expect(prompts.map((prompt) => prompt.split('nearly spent').length - 1).join('')).toBe(
    '000000000111',
  );
});

test('stopping with open steps gets a nudge, under the breaker', async () => {
  const finishing = await project({
    script: [update('completed', 'pending'), 'Done.', update('completed', 'completed'), 'Now.'],
  });
  const { code, stderr } = await finishing.longhaul('run', 'go');
  expect([code, stderr]).toEqual([0, expect.stringContaining('[ ] Move "part 1"')]);
  expect(finishing.server.requests[2].messages.at(-1).content).toMatch(
    /open steps:\n- Move "part 1"/,
  );

  const stubborn = await project({
    script: (_, i) => (i === 0 ? update('completed', 'in_progress') : 'Done.'),
  });
  expect([(await stubborn.run('go')).code, stubborn.server.requests.length]).toEqual([5, 5]);
  expect((await stubborn.longhaul('sessions')).stdout).toContain('1/2');
});

test.each([
  ['layered compaction', ''],
  ['loop-slice compaction', 'compaction_strategy = "loop-slice"'],
  ['restart', 'auto_compact = false'],
])('the plan survives each %s, and a resume, word for word', async (_, setting) => {
  const statuses = [...Array(11).fill('completed'), 'in_progress'];
  const { files, script } = longTask(14);
  const p = await project({
    files,
    config: `context_window = 8000\n[behavior]\n${setting}`,
    script: (request, i) => (i === 0 ? update(...statuses) : script(request, i)),
  });
  const runs = [
    await p.run(TASK, '--max-steps', '7'),
    await p.run('--continue', '--max-steps', '7'),
  ];

  expect(runs.map(({ code }) => code)).toEqual([4, 4]);
  expect(promptOf(p.server.requests.at(-1))).not.toContain('shard 1 row 70');
  for (const { messages } of p.server.requests.slice(1).filter(({ tools }) => tools)) {
    const text = JSON.stringify(messages).replaceAll('\\', '');
    for (const { step } of planOf(...statuses)) expect(text).toContain(step);
  }
});

test('denied calls are counted', async () => {
  const p = await project({ script: [call('write_file', { path: 'a', content: '' }), 'Done.'] });
  const { code, stderr } = await p.longhaul('run', 'go');
  expect([code, stderr, p.log().findLast(({ report }) => report).report.denied]).toEqual([
    0,
    expect.stringContaining('1 call denied'),
    1,
  ]);
});

test('input that is not read gets a notice that names -', async () => {
  const p = await project({ script: () => 'Done.' });
  const piped = await p.start(['run', 'review this'], { shell: 'echo diff > in; exec < in' })
    .exited;
  const plain = await p.start(['run', 'review this'], { shell: 'exec < /dev/null' }).exited;
  expect([piped, plain].map(({ stderr }) => /not read.* -$/m.test(stderr))).toEqual([true, false]);
});

(process.platform === 'linux' ? test : test.skip)(
  'the task is not in the command line',
  async () => {
    let commandLine;
    const p = await project({
      script() {
        commandLine = readFileSync(`/proc/${run.child.pid}/cmdline`, 'utf8');
        return 'Done.';
      },
    });
    const run = p.start(['run', 'start vite --port 5173', '--until', 'true vite']);
    await run.exited;
    expect(commandLine).toMatch(/^longhaul(?!.*vite)/s);
  },
);

test('the report of a resumed run has the files and commits from before', async () => {
  const commit =
    'touch a; git add a; git -c user.name=A -c user.email=a@localhost commit -m "Add a"';
  const p = await project({ files: { b: '' }, script: [bash(commit), 'Done.'] });
  commitAll(p.cwd);
  await p.run('go', '--max-steps', '1');
  const id = git(p.cwd, 'rev-parse', '--short', 'HEAD').trim();
  git(p.cwd, 'commit', '--allow-empty', '-m', 'Mine');
  expect(ending(await p.run('--continue')).report).toMatchObject({
    filesChanged: ['a'],
    commits: [{ id, subject: 'Add a' }],
  });
});
