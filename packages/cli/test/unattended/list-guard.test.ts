import { expect, test } from '@jest/globals';
import { rmSync } from 'node:fs';
import { commitAll } from '../checkpoints/folder.js';
import { bash, call, promptOf } from '../support/project.js';
import {
  boxesOf,
  checklist,
  cutShort,
  HANG,
  LIST,
  outcomes,
  warnings,
  withList,
} from './list-worker.js';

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

test.each([
  ['SIGINT', 'git checkout .'],
  ['SIGKILL', 'git checkout .'],
  ['SIGKILL', 'rm PLAN.md'],
])('after %s in a command that has run `%s`, no task is done twice', async (signal, command) => {
  const second = `test -e ~/hung || ${command}; ${HANG}`;
  const p = await withList(checklist('echo 1 >> log', second));
  commitAll(p.cwd);
  await cutShort(p, signal, ...LIST);
  const { code } = await p.run('--continue', ...LIST);
  expect([code, p.read('log'), boxesOf(p.read('PLAN.md'))]).toEqual([0, '1\n', 'xx']);
});

test('a stash that takes the ticks can be popped, and one that is not repeats no task', async () => {
  const p = await withList(checklist('a', 'b', 'c'), {
    files: { f: '' },
    script: [
      ...[bash('echo work > f'), 'One.'],
      ...[bash('git stash'), bash('git stash pop'), 'Two.'],
      ...[bash('git stash push PLAN.md'), 'Three.'],
    ],
  });
  commitAll(p.cwd);
  const run = await p.run(...LIST);
  expect([outcomes(run).length, boxesOf(p.read('PLAN.md')), p.read('f')]).toEqual([
    3,
    'xxx',
    'work\n',
  ]);
  expect(warnings(run)).toEqual([
    expect.stringMatching(/^Boxes/),
    expect.stringMatching(/not popped/),
  ]);
});
