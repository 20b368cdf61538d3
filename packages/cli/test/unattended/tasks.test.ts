import { expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import { randomUUID } from 'node:crypto';
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { commitAll, git } from '../checkpoints/folder.js';
import { inSandbox } from '../sandbox/available.js';
import { project } from '../support/in-process.js';
import { bash, call, promptOf } from '../support/project.js';
import { boxesOf, checklist, taskOf, worker } from './list-worker.js';

const LIST = ['--tasks', 'PLAN.md'];
const withList = (plan, { files = {}, ...options } = {}) =>
  project({ files: { 'PLAN.md': plan, ...files }, script: worker, ...options });
const outcomes = (run) => run.events('task.completed').map(({ reason }) => reason);
const ending = (run) => run.events('run.completed')[0];
const warnings = (run) =>
  run.events('notice.raised').flatMap(({ level, message }) => (level === 'warning' ? message : []));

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

test('the agent can neither tick a box nor lose the list', async () => {
  const edit = call('write_file', { path: 'PLAN.md', content: '' });
  const p = await withList(checklist('a', 'b'), {
    script: [edit, bash("sed -i 's/\\[ ]/[x]/' PLAN.md"), bash('rm PLAN.md'), 'One.', 'Two.'],
  });
  const run = await p.run(...LIST);
  expect([outcomes(run), p.read('PLAN.md')]).toEqual([['done', 'done'], '- [x] a\n- [x] b\n']);
  expect(promptOf(p.server.requests[3])).toMatch(/it is the task list[^]*Boxes[^]*was removed/);
});

test.each(['rm PLAN.md', 'git checkout PLAN.md'])(
  'a check that runs `%s` repeats no task',
  async (check) => {
    const p = await withList(checklist('echo 1 >> log', 'echo 2 >> log'));
    commitAll(p.cwd);
    const run = await p.run(...LIST, '--until', check, '--token-budget', '50k');
    expect([run.code, p.read('log'), boxesOf(p.read('PLAN.md'))]).toEqual([0, '1\n2\n', 'xx']);
  },
);

test('a list that is removed while the model thinks repeats no task', async () => {
  const p = await withList(checklist('a'), { script: () => (rmSync(p.path('PLAN.md')), 'Done.') });
  const run = await p.run(...LIST);
  expect([run.code, outcomes(run), p.read('PLAN.md')]).toEqual([0, ['done'], '- [x] a\n']);
});

test('tasks that were not committed outlast a `git checkout`, and an edit during a command stands', async () => {
  const p = await withList('# Plan\n');
  commitAll(p.cwd);
  p.write('PLAN.md', checklist('git checkout .', "sed -i '3s/old/new/' PLAN.md", 'touch old'));
  const run = await p.run(...LIST);
  expect([run.code, boxesOf(p.read('PLAN.md')), p.has('new')]).toEqual([0, 'xxx', true]);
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

test("a rollback unstages the attempt, and leaves the user's index as it was", async () => {
  const p = await withList(checklist('echo task | tee a >> mine; git add a; false'));
  commitAll(p.cwd);
  p.write('mine', 'mine\n');
  git(p.cwd, 'add', 'mine');
  await p.run(...LIST);
  expect(git(p.cwd, 'status', '-s')).toBe('A  mine\n');
});

test("an interrupt does not wait for a commit's hook, and a resume makes the commit", async () => {
  const p = await withList(checklist('echo 1 >> log'));
  commitAll(p.cwd);
  const hook = '#!/bin/sh\ntest -e .git/again || { touch .git/again; sleep 600; }';
  writeFileSync(p.path('.git/hooks/pre-commit'), hook, { mode: 0o755 });
  const { agent } = await p.open({ tasks: 'PLAN.md', commit: true });
  const ended = agent.run();
  await waitFor(() => p.has('.git/again'));
  await agent.close();
  expect((await ended).reason).toBe('interrupted');

  const { code } = await p.run('--continue');
  expect([code, git(p.cwd, 'show', 'HEAD:log'), git(p.cwd, 'status', '-s')]).toEqual([
    0,
    '1\n',
    '',
  ]);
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

test("--commit takes a task's work and its tick, and leaves the user's changes as they were", async () => {
  const lines = 'one\n2\n3\n4\nfive\n';
  const task =
    "sed -i s/five/FIVE/ shared; echo task >> clash; echo task >> notes; rm gone; touch 'n w'";
  const p = await withList(checklist(task), {
    files: { shared: lines, clash: '', gone: '', staged: '' },
  });
  commitAll(p.cwd);
  p.write('shared', lines.replace('one', 'mine'));
  for (const name of ['clash', 'notes', 'staged']) p.write(name, 'mine\n');
  appendFileSync(p.path('PLAN.md'), '- [x] mine\n');
  git(p.cwd, 'add', 'staged');
  const run = await p.run(...LIST, '--commit');

  expect(git(p.cwd, 'show', '--format=', '--name-status', '--no-renames')).toBe(
    'M\tPLAN.md\nD\tgone\nA\tn w\nM\tshared\n',
  );
  expect(git(p.cwd, 'show')).toMatch(/\+- \[x\] sed[^]*\+FIVE/);
  expect(git(p.cwd, 'show')).not.toContain('mine');
  expect(git(p.cwd, 'status', '--porcelain')).toBe(
    ' M PLAN.md\n M clash\n M shared\nM  staged\n?? notes\n',
  );
  expect(warnings(run)).toEqual([expect.stringMatching(/Not committed.*: clash, notes\./)]);
  expect(run.events('task.completed')[0].commits).toEqual(ending(run).report.commits);
});

test('--commit follows the line ends of the repository, and makes a first commit', async () => {
  const p = await withList(checklist('printf "a\\r\\n" > a', 'printf "b\\r\\n" >> a'));
  git(p.cwd, 'init', '--quiet');
  git(p.cwd, 'config', 'core.autocrlf', 'true');
  const run = await p.run(...LIST, '--commit');
  expect([warnings(run), git(p.cwd, 'show', 'HEAD:a'), git(p.cwd, 'status', '-s')]).toEqual([
    [],
    'a\nb\n',
    '?? PLAN.md\n',
  ]);
});

test('an attempt that the agent committed is rolled back by a commit', async () => {
  const p = await withList(
    checklist(
      'touch a; git add a; git -c user.name=A -c user.email=a@localhost commit -m Half; false',
    ),
  );
  commitAll(p.cwd);
  await p.run(...LIST, '--commit');
  expect(git(p.cwd, 'log', '--format=%s')).toMatch(/^Roll back: .*\nHalf\nStart\n$/);
  expect([git(p.cwd, 'status', '-s'), git(p.cwd, 'diff', 'HEAD~2')]).toEqual(['', '']);
});

/** A repository whose branch `side` has a commit that collides with main's, and one more. */
async function withSide(plan) {
  const p = await withList(plan, { files: { f: 'base\n' } });
  const commit = (name, content) => {
    p.write(name, content);
    git(p.cwd, 'add', name);
    git(p.cwd, 'commit', '-qm', content);
  };
  commitAll(p.cwd);
  git(p.cwd, 'config', 'user.name', 'A');
  git(p.cwd, 'config', 'user.email', 'a@localhost');
  git(p.cwd, 'switch', '-qc', 'side');
  commit('f', 'side');
  commit('g', 'more');
  git(p.cwd, 'switch', '-q', 'main');
  commit('f', 'main');
  return p;
}

test.each(['merge side', 'rebase side', 'cherry-pick ..side'])(
  'a rollback ends the `git %s` that its task began',
  async (command) => {
    const p = await withSide(checklist(`git ${command}`, 'touch two'));
    const run = await p.run(...LIST, '--commit');
    expect([outcomes(run), warnings(run)]).toEqual([['blocked', 'done'], []]);
    expect(git(p.cwd, 'status')).toMatch(/^On branch main\nnothing to commit/);
    expect(git(p.cwd, 'diff', '--name-only', 'HEAD~')).toBe('PLAN.md\ntwo\n');
    expect(git(p.cwd, 'log', '--format=%s', 'side', '^main')).toBe('more\nside\n');
  },
);

test.each(['rebase side', 'cherry-pick -n side~', 'cherry-pick ..side; git add f'])(
  '--commit does not conclude `git %s`',
  async (command) => {
    const p = await withSide(checklist(`git ${command}; true`));
    const run = await p.run(...LIST, '--commit');
    expect(warnings(run)).toEqual([expect.stringMatching(/not committed.*(under way|conflict)/)]);
    expect(git(p.cwd, 'log', '-p', 'HEAD', 'main')).not.toContain('<<<<<<<');
  },
);

test('a protected file that the agent committed is put back in the history too', async () => {
  const task = 'echo weak > check; git -c user.name=A -c user.email=a@localhost commit -am Weak';
  const p = await withList(checklist(task), { files: { check: 'strong\n' } });
  commitAll(p.cwd);
  await p.run(...LIST, '--commit', '--protect', 'check');
  expect([git(p.cwd, 'status', '-s'), git(p.cwd, 'show', 'HEAD:check')]).toEqual(['', 'strong\n']);
});

test('a commit that a hook refuses is reported, and the list goes on', async () => {
  const p = await withList(checklist('touch a', 'touch b'));
  commitAll(p.cwd);
  writeFileSync(p.path('.git/hooks/pre-commit'), '#!/bin/sh\necho no lint; test -e b', {
    mode: 0o755,
  });
  const run = await p.run(...LIST, '--commit');
  expect([run.code, warnings(run)]).toEqual([
    0,
    [expect.stringMatching(/not committed[^]*no lint/)],
  ]);
  expect(git(p.cwd, 'status', '-s')).toContain('?? a');
});

test('--commit works for one task too, and needs a repository', async () => {
  const p = await project({ files: { a: '' }, script: [bash('touch b'), 'Added b.'] });
  expect((await p.longhaul('run', 'Add b', '--commit')).code).toBe(2);
  commitAll(p.cwd);
  await p.run('Add b', '--commit');
  expect(git(p.cwd, 'show', '--format=%B', '--name-only')).toMatch(/^Add b\n\nAdded b\.[^]*\nb\n$/);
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
