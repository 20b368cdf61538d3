import { expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import { appendFileSync, writeFileSync } from 'node:fs';
import { commitAll, git } from '../checkpoints/folder.js';
import { project } from '../support/in-process.js';
import { bash } from '../support/project.js';
import { checklist, ending, LIST, outcomes, warnings, withList } from './list-worker.js';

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

test('--commit takes its part of files whose line ends git would not have written', async () => {
  const text = 'one\r\n2\r\n3\r\nfour\r\n';
  const p = await withList(checklist('sed -i s/four/FOUR/ clean shared'), {
    files: { '.gitattributes': '* text=auto', clean: text, shared: text },
  });
  commitAll(p.cwd);
  p.write('shared', text.replace('one', 'mine'));
  const run = await p.run(...LIST, '--commit');
  expect([warnings(run), git(p.cwd, 'status', '-s')]).toEqual([[], ' M shared\n']);
  expect(git(p.cwd, 'show', 'HEAD:clean', 'HEAD:shared')).toBe('one\n2\n3\nFOUR\n'.repeat(2));
});

test('work in a nested repository is said not to be committed', async () => {
  const p = await withList(checklist('echo 2 > lib/x'), { files: { 'lib/x': '1' } });
  commitAll(p.path('lib'));
  commitAll(p.cwd);
  expect(warnings(await p.run(...LIST, '--commit'))).toEqual([
    'Not committed, as they are in another repository: lib/x.',
  ]);
});

test('a commit that holds only a tick is reported too', async () => {
  const p = await withList(checklist('a'), { script: ['It is so already.'] });
  commitAll(p.cwd);
  expect(ending(await p.run(...LIST, '--commit')).report.commits).toMatchObject([{ subject: 'a' }]);
});

test("what a commit's hook leaves running holds nothing up", async () => {
  const p = await withList(checklist('touch a'));
  commitAll(p.cwd);
  writeFileSync(p.path('.git/hooks/post-commit'), '#!/bin/sh\nsleep 600 &', { mode: 0o755 });
  expect([(await p.run(...LIST, '--commit')).code, git(p.cwd, 'status', '-s')]).toEqual([0, '']);
});
