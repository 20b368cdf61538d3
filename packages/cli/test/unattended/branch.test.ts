import { expect, test } from '@jest/globals';
import { symlinkSync, writeFileSync } from 'node:fs';
import { commitAll, git } from '../checkpoints/folder.js';
import { inSandbox } from '../sandbox/available.js';
import { needs, reportOn } from '../report/support.js';
import { boxesOf, checklist, LIST, outcomes, warnings, withList, worker } from './list-worker.js';

const NIGHT = [...LIST, '--worktree', 'night'];
const subjects = (p) => git(p.cwd, 'log', '--format=%s', '..longhaul/night');
const changed = (p) => git(p.cwd, 'diff', '--name-only', 'main', 'longhaul/night');

async function repository(plan, options?) {
  const p = await withList(plan, options);
  commitAll(p.cwd);
  return p;
}

test('work that was cut short is called unfinished, on the branch and in the report', async () => {
  const p = await repository(checklist('touch a'), {
    script: (request, i) => (i === 1 ? { error: { status: 401 } } : worker(request)),
  });
  await p.run(...NIGHT, '--commit');
  expect(subjects(p)).toBe('Unfinished: touch a\n');
  expect(needs(await reportOn(p))).toContain('The branch ends with unfinished work');

  await p.run('--continue');
  expect(subjects(p)).toBe('touch a\nUnfinished: touch a\n');
  expect(await reportOn(p)).not.toContain('ends with unfinished work');
});

test('the report offers a merge until it is made, and says that an undo leaves the commits', async () => {
  const p = await repository(checklist('touch a', 'touch b'));
  await p.run(...NIGHT, '--commit');
  await p.longhaul('undo');
  expect(await reportOn(p)).toMatch(/commits still hold what was undone[^]*git merge/);
  git(p.cwd, 'merge', 'longhaul/night');
  expect(await reportOn(p)).not.toContain('git merge');
});

test('a task that was given up gives the branch neither its name nor the files that it ignored', async () => {
  const failing = 'printf "deps\\n.env" > .gitignore; mkdir deps; touch deps/x .env; false';
  const p = await repository(checklist('touch a', failing));
  const run = await p.run(...NIGHT);
  expect([subjects(p), changed(p)]).toEqual(['Work through the task list\n', 'PLAN.md\na\n']);
  expect(warnings(run)).toEqual([expect.stringMatching(/^Not committed.*: \.env, deps\/\.$/)]);
});

test('a task that the user has unticked is done once, though the branch has it ticked', async () => {
  const p = await repository('- [x] touch a\n');
  p.write('PLAN.md', checklist('touch a'));
  const run = await p.run(...NIGHT);
  expect([outcomes(run), changed(p), boxesOf(p.read('PLAN.md'))]).toEqual([['done'], 'a\n', 'x']);
});

test('a task that comes again after a merge is done again', async () => {
  const p = await repository(checklist('echo x >> log'));
  await p.run(...NIGHT);
  git(p.cwd, 'merge', 'longhaul/night');
  p.write('PLAN.md', checklist('echo x >> log'));
  git(p.cwd, 'commit', '-am', 'Once more');
  expect(outcomes(await p.run(...NIGHT))).toEqual(['done']);
});

test('a task that is unticked after a squash merge is done again', async () => {
  const p = await repository(checklist('echo x >> log'));
  await p.run(...NIGHT);
  git(p.cwd, 'merge', '--squash', 'longhaul/night');
  git(p.cwd, 'commit', '-m', 'Squashed');
  p.write('PLAN.md', checklist('echo x >> log'));
  expect(outcomes(await p.run(...NIGHT))).toEqual(['done']);
});

test('a list of which the worktree has no copy is guarded where it is', async () => {
  const p = await repository('', { files: { '.gitignore': 'PLAN.md' } });
  p.write('PLAN.md', checklist(`sed -i '2s/ ]/x]/' ${p.path('PLAN.md')}`, 'touch b'));
  expect(outcomes(await p.run(...NIGHT))).toEqual(['done', 'done']);
});

test('what the user does to the list in their own checkout stands', async () => {
  const p = await repository(checklist('sh ~/act', 'touch b', 'touch c', 'rm ~/link/PLAN.md'));
  symlinkSync(p.cwd, `${p.home}/link`);
  writeFileSync(
    `${p.home}/act`,
    `cd ~/link; sed -i '/touch b/d; /touch c/s/ ]/x]/' PLAN.md; git add PLAN.md`,
  );
  const run = await p.run(...NIGHT);
  expect([outcomes(run), changed(p), p.has('PLAN.md')]).toEqual([
    ['done', 'done'],
    'PLAN.md\n',
    false,
  ]);
});

test.each(['reset --hard HEAD~', 'checkout HEAD~'])(
  'a rollback takes back the `git %s` of its task',
  async (command) => {
    const p = await repository(checklist('touch a', `git ${command}; false`, 'echo more > a'));
    await p.run(...NIGHT, '--commit');
    expect([subjects(p), git(p.cwd, 'show', 'longhaul/night:a')]).toEqual([
      'echo more > a\ntouch a\n',
      'more\n',
    ]);
  },
);

test("a task that is done and has dropped an earlier one's commit needs a person", async () => {
  const p = await repository(checklist('touch a', 'git reset --hard HEAD~'));
  const [{ id }] = (await p.run(...NIGHT, '--commit')).events('task.completed')[0].commits;
  expect(needs(await reportOn(p))).toMatch(new RegExp(`HEAD no longer has them: .?${id}`));
});

inSandbox('under --auto', () => {
  test("a pop after a refused stash does not take the user's", async () => {
    const p = await repository(checklist('echo agent > f; git stash; git stash pop; true'), {
      files: { f: '', g: '' },
    });
    p.write('g', 'mine');
    git(p.cwd, 'stash');
    await p.longhaul('run', '--auto', ...NIGHT);
    expect(changed(p)).toBe('PLAN.md\nf\n');
  });

  test('a rollback leaves a file that only the user could have changed', async () => {
    const p = await repository(checklist('touch a b.gen; false'), {
      config: '[permissions]\ndeny = ["edit(**/*.gen)"]',
      files: { 'pkg/x': '', top: '' },
      script: (request, i) => (i === 1 && p.write('top', 'mine'), worker(request)),
    });
    await p.longhaul('run', '--auto', '--cwd', 'pkg', '--tasks', p.path('PLAN.md'));
    expect([p.read('top'), p.has('pkg/a'), p.has('pkg/b.gen')]).toEqual(['mine', false, false]);
    expect(needs(await reportOn(p))).not.toContain('refused');
  });
});
