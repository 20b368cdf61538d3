import { expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import { randomUUID } from 'node:crypto';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { commitAll, git } from '../checkpoints/folder.js';
import { inSandbox } from '../sandbox/available.js';
import { project } from '../support/in-process.js';
import { bash, call, promptOf } from '../support/project.js';
import {
  boxesOf,
  checklist,
  ending,
  LIST,
  outcomes,
  taskOf,
  warnings,
  withList,
  worker,
} from './list-worker.js';

test('each task starts afresh, with the text around it and the outcomes before it', async () => {
  const plan = `\ufeffUse tabs.\r\n\r\n* [ ] echo $((6*7))th | tee a\r\n  Nested.\r\n* [x] touch b\r\n1. [ ] touch c\r\n`;
  const p = await withList(plan, {
    script: (request, i) => (i === 3 ? call('recall', { query: '42th' }) : worker(request)),
  });
  const run = await p.run(...LIST, '--until', 'test -e a');

  expect([run.code, p.has('b'), p.read('PLAN.md')]).toEqual([
    0,
    false,
    plan.replaceAll('[ ]', '[x]'),
  ]);
  const [first, , second, , recalled] = p.server.requests.map(promptOf);
  expect(first).toMatch(/Use tabs\.[^]*Nested\./);
  expect(first).not.toContain('touch c');
  expect(second).toMatch(/Use tabs\.[^]*done\. I ran echo .* Files: a\./);
  expect(second).not.toMatch(/42th|Nested/);
  expect(recalled).toContain('42th');
  expect(ending(run).message).toBe('2 of 2 tasks done. `test -e a` passed after each.');
  expect(
    run
      .events('tasks.updated')
      .at(-1)
      .tasks.map(({ status }) => status),
  ).toEqual(Array(3).fill('completed'));
});

test('a task that is blocked, idle, looping or out of steps is rolled back, and the next begins', async () => {
  const tasks = ['echo tried > a; false', 'touch broken', 'touch loop', 'touch slow', 'touch last'];
  const p = await withList(checklist(...tasks), {
    files: { a: 'old\n' },
    script(request, i) {
      if (taskOf(request) === 'touch loop') return bash('touch loop');
      return taskOf(request) === 'touch slow' ? bash(`echo ${i} | tee slow-${i}`) : worker(request);
    },
  });
  const run = await p.run(...LIST, '--until', 'test ! -e broken', '--max-steps', '8');

  expect([run.code, outcomes(run)]).toEqual([6, ['blocked', 'idle', 'loop', 'limit', 'done']]);
  expect([boxesOf(p.read('PLAN.md')), p.read('a')]).toEqual(['    x', 'old\n']);
  expect(ending(run).report.filesChanged).toEqual(['PLAN.md', 'last']);
  expect(promptOf(p.server.requests.at(-1))).toContain('rolled back. It needs a key.');
  expect((await p.longhaul('diff', '--task', '1')).stdout).toContain('-old\n+tried');
  expect((await p.longhaul('diff', '--task', '9')).code).toBe(2);
});

test('what an earlier task read does not let a later one overwrite it unseen', async () => {
  const notes = 'A line that matters.\n'.repeat(60);
  const write = call('write_file', { path: 'notes', content: 'New.' });
  const p = await withList(checklist('a', 'b'), {
    files: { notes },
    script: [call('read_file', { path: 'notes' }), 'Read.', write, 'Tried.'],
  });
  await p.run(...LIST);
  expect(p.read('notes')).toBe(notes);
});

test('restarts count for each task', async () => {
  const p = await withList(checklist('a', 'b'), { script: () => bash('true') });
  const run = await p.run(...LIST, '--restarts', '1');
  expect([outcomes(run), run.events('session.restarted').length]).toEqual([['loop', 'loop'], 2]);
});

test('a budget of tokens, or an error of the endpoint, ends the list, and a resume goes on', async () => {
  let isDown = false;
  const p = await withList(checklist('echo 1 >> log', 'echo 2 >> log', 'echo 3 >> log'), {
    script: (request) =>
      isDown && taskOf(request) === 'echo 3 >> log' ? { error: { status: 401 } } : worker(request),
  });
  const spent = await p.run(...LIST, '--token-budget', '1');
  isDown = true;
  const failed = await p.run('--continue');
  isDown = false;
  const last = await p.run('--continue');

  expect([spent, failed, last].map(({ code }) => code)).toEqual([4, 1, 0]);
  expect([p.read('log'), ending(last).message]).toEqual([
    '1\n2\n3\n',
    expect.stringMatching(/^3 of 3/),
  ]);
});

test('what the user adds is done; a task that was given up is tried again only by a resume', async () => {
  const p = await withList(checklist('cat key', 'echo x >> log'), {
    script(request, i) {
      if (i === 1) appendFileSync(p.path('PLAN.md'), checklist('echo x >> log'));
      return worker(request);
    },
  });
  const first = await p.run(...LIST);
  expect([first.code, boxesOf(p.read('PLAN.md')), p.read('log')]).toEqual([6, ' xx', 'x\nx\n']);

  p.write('key');
  const second = await p.run('--continue', 'The key is there now.');
  expect([second.code, outcomes(second), p.read('log')]).toEqual([0, ['done'], 'x\nx\n']);
  expect(promptOf(p.server.requests.at(-1))).toContain('The key is there now.');
});

test('a message after the end of the list is one more task', async () => {
  const p = await withList(checklist('a'), { script: ['Done.', 'Because.'] });
  await p.run(...LIST);
  const run = await p.run('--continue', 'Why?');
  expect([run.code, run.events('task.completed')]).toMatchObject([
    0,
    [{ title: 'Why?', answer: 'Because.' }],
  ]);
});

test('a message that was given up is tried again by a resume that brings no other', async () => {
  const blocked = call('report_blocked', { reason: 'No key.' });
  const p = await withList(checklist('a'), { script: ['Done.', blocked, 'Now it is.'] });
  await p.run(...LIST);
  expect((await p.run('--continue', 'Publish it.')).code).toBe(6);
  expect(ending(await p.run('--continue')).message).toMatch(/^2 of 2 tasks done/);
  expect(taskOf(p.server.requests.at(-1))).toBe('Publish it.');
  expect(outcomes(await p.run('--continue'))).toEqual([]);
});

test('a task whose title holds a key, which the log hides, is done once', async () => {
  const key = 'sk-no-key-required';
  const p = await withList(checklist(`Stop sending ${key}`), {
    env: { OPENAI_API_KEY: key },
    script: () => 'Done.',
  });
  const run = await p.run(...LIST, '--token-budget', '20k');
  expect([outcomes(run), p.read('PLAN.md')]).toEqual([['done'], `- [x] Stop sending ${key}\n`]);
});

test('a fence that is never closed gets one warning, if it hides a task', async () => {
  const p = await withList('- [ ] true\n```\nmake```\n- [ ] touch b\n');
  expect(warnings(await p.run(...LIST))).toEqual([expect.stringMatching(/never closed.*touch b/)]);
});

test('a task that stops because the budget is nearly spent keeps its work, and ends the list', async () => {
  const p = await withList(checklist('touch half', 'touch b'), {
    script: (request) =>
      /nearly spent/.test(request.messages.at(-1).content)
        ? call('report_blocked', { reason: 'No time.' })
        : worker(request),
  });
  const first = await p.open({ tasks: 'PLAN.md', maxTime: '1h' });
  first.agent.events.subscribe('step.completed', ({ step }) => {
    if (step === 1) p.clock.advance(55 * 60_000);
  });
  const { reason } = await first.agent.run();
  await first.agent.close();
  expect([reason, outcomes(first), p.has('half')]).toEqual(['limit', [], true]);
  expect(outcomes(await p.run('--continue'))).toEqual(['done', 'done']);
});

test.each([
  ['no box', 'Fix the parser.', /has no task\.[^]*- \[ \] /],
  ['only ticked boxes', '- [x] a', /has no task left/],
  ['no file', undefined, /PLAN.md: no such file/],
])('a list with %s exits 2 before any session', async (_, plan, message) => {
  const p = await project({ files: plan ? { 'PLAN.md': plan } : {}, script: [] });
  const { code, stderr } = await p.longhaul('run', ...LIST);
  expect([code, stderr, p.ids()]).toEqual([2, expect.stringMatching(message), []]);
});

test('after kill -9 in a task, --continue goes on, and can still roll back all of it', async () => {
  const stuck = 'touch half; test -e $HOME/again || { touch $HOME/again; sleep 60; }; false';
  const p = await withList(checklist('echo 1 >> log', stuck, 'echo 3 >> log'));
  commitAll(p.cwd);
  const killed = p.start(['run', '--yes', ...LIST, '--commit']);
  await waitFor(() => p.has('half'));
  await waitFor(() => readFileSync(`${p.home}/again`));
  killed.child.kill('SIGKILL');
  await killed.exited;

  const { code, stderr } = await p.longhaul('run', '--yes', '--continue');
  expect([code, p.read('log'), p.has('half')]).toEqual([6, '1\n3\n', false]);
  expect(git(p.cwd, 'log', '--format=%s')).toBe('echo 3 >> log\necho 1 >> log\nStart\n');
  expect(stderr.match(/^Commit /gm)).toHaveLength(2);
  expect((await p.longhaul('sessions')).stdout).toMatch(/The tasks of PLAN.md +2\/3/);
});

test('whichever record at the end of a task was the last, no task is lost or done twice', async () => {
  const p = await withList(checklist('echo x >> log', 'echo x >> log'), {
    script: (request, i) => (i === 2 ? { error: { status: 401 } } : worker(request)),
  });
  commitAll(p.cwd);
  await p.run(...LIST, '--commit');
  const lines = readFileSync(p.logFile(), 'utf8').split(/(?<=\n)/);
  const at = (type) => lines.findLastIndex((line) => line.includes(`"type":"${type}"`));
  const afterFirst = git(p.cwd, 'rev-parse', 'HEAD').trim();

  for (const last of ['list.judged', 'task.completed', 'task.started', 'history.cleared']) {
    git(p.cwd, 'reset', '--hard', afterFirst);
    writeFileSync(p.logFile(), lines.slice(0, at(last) + 1).join(''));
    // As when the kill came in the middle of the tick.
    if (last === 'list.judged') p.write(`.longhaul-${randomUUID()}.tmp`);
    const { code } = await p.run('--continue');
    const commits = git(p.cwd, 'rev-list', '--count', 'HEAD');
    expect([last, code, p.read('log'), commits]).toEqual([last, 0, 'x\nx\n', '3\n']);
    expect(git(p.cwd, 'status', '--porcelain')).toBe('');
  }
});

test('whichever record of a task is lost from the log, no box is ticked for work not done', async () => {
  const p = await withList(checklist('cat key', 'true'));
  await p.run(...LIST);
  const lines = readFileSync(p.logFile(), 'utf8').split(/(?<=\n)/);

  for (const lost of lines.filter((line) => /"type":"task\.(started|completed)"/.test(line))) {
    writeFileSync(p.logFile(), lines.filter((line) => line !== lost).join(''));
    const { code } = await p.run('--continue');
    expect([lost, code, boxesOf(p.read('PLAN.md'))]).toEqual([lost, 6, ' x']);
  }
});

inSandbox('the overnight recipe', () => {
  test.each(['committed', 'uncommitted'])('with a list that is %s', async (kind) => {
    const plan = checklist('touch a', 'rm check.sh; touch b; false', 'touch c');
    const p = await withList(plan, { files: { 'check.sh': 'test -e a' } });
    if (kind === 'uncommitted') p.write('.gitignore', 'PLAN.md');
    commitAll(p.cwd);
    const flags = ['--auto', '--worktree', 'night', '--until', 'sh check.sh', '--commit'];
    const { code, stdout } = await p.longhaul('run', ...LIST, ...flags, '--protect', '*.sh');

    expect([code, git(p.cwd, 'status', '-s')]).toEqual([6, '']);
    expect(stdout).toContain('Given up: It needs a key.');
    expect(git(p.cwd, 'log', '--format=%s', 'longhaul/night')).toBe('touch c\ntouch a\nStart\n');
    const ticked =
      kind === 'committed' ? git(p.cwd, 'show', 'longhaul/night:PLAN.md') : p.read('PLAN.md');
    expect(boxesOf(ticked)).toBe('x x');
  });
});
