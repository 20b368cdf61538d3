import { expect, test } from '@jest/globals';
import { commitAll, git } from '../checkpoints/folder.js';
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
