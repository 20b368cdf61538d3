import { expect, test } from '@jest/globals';
import { appendFileSync, renameSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { commitAll, git } from '../checkpoints/folder.js';
import {
  checklist,
  cutShort,
  ending,
  HANG,
  LIST,
  outcomes,
  warnings,
  withList,
} from './list-worker.js';

/** For a second after a kill, a change may still be that of a command, and a commit for two. */
const afterGrace = () => sleep(2100);

test('a rollback leaves what the user changed and committed between two runs', async () => {
  const task = `test -e ~/hung || echo agent | tee f g; ${HANG}; false`;
  const p = await withList(checklist(task), { files: { f: 'old\n' } });
  commitAll(p.cwd);
  await cutShort(p, 'SIGINT', ...LIST, '--commit');
  p.write('f', 'mine\n');
  git(p.cwd, 'commit', '-qam', 'Mine');
  p.write('f', 'idea');
  git(p.cwd, 'stash');
  const run = await p.run('--continue');

  expect([outcomes(run), p.read('f'), p.has('g')]).toEqual([['blocked'], 'mine\n', false]);
  expect(warnings(run)).toEqual(['Not rolled back, as you have changed them: f']);
  expect(git(p.cwd, 'log', '--format=%s')).toBe('Mine\nStart\n');
  expect(ending(run).report.commits).toEqual([]);
});

test("what the check writes after a resume is the task's", async () => {
  const p = await withList(checklist('echo lower > f'));
  commitAll(p.cwd);
  await cutShort(p, 'SIGINT', ...LIST, '--commit', '--until', `${HANG}; echo UPPER > f`);
  expect(warnings(await p.run('--continue'))).toEqual([]);
  expect(git(p.cwd, 'show', 'HEAD:f')).toBe('UPPER\n');
});

test("after a kill, a commit, a rename, a tick and an edit are the user's, whatever is read first", async () => {
  const files = { notes: 'mine', '.gitignore': '.env', '.env': 'old' };
  const p = await withList(checklist(`touch a; ${HANG}`, 'touch b'), { files });
  commitAll(p.cwd);
  await cutShort(p, 'SIGKILL', ...LIST, '--commit', '--protect', '.env');
  await afterGrace();
  git(p.cwd, 'commit', '--allow-empty', '-m', 'Mine');
  renameSync(p.path('notes'), p.path('moved'));
  p.write('PLAN.md', p.read('PLAN.md').replace('[ ] touch b', '[x] touch b'));
  p.write('.env', 'new');
  await p.longhaul('report');
  const run = await p.run('--continue');

  expect(ending(run).report.commits).toMatchObject([
    { subject: expect.stringMatching(/^touch a/) },
  ]);
  expect(git(p.cwd, 'show', '--format=', '--name-status')).toBe('M\tPLAN.md\nA\ta\n');
  expect([p.has('b'), p.read('.env')]).toEqual([false, 'new']);
});

test('a glob that is added after a kill protects its files as they are', async () => {
  const p = await withList(checklist(`echo agent > docs/new; ${HANG}`), {
    files: { spec: '', 'docs/old': 'mine' },
  });
  await cutShort(p, 'SIGKILL', ...LIST, '--protect', 'spec');
  const run = await p.run('--continue', '--protect', 'docs');
  expect([warnings(run), ending(run).report.putBack]).toEqual([[], []]);
  expect([p.read('docs/old'), p.read('docs/new')]).toEqual(['mine', 'agent\n']);
});

test("a diff names the files in which it cannot leave out the user's changes", async () => {
  const p = await withList(checklist('echo 1 | tee f > g'));
  await p.run(...LIST);
  for (const name of ['f', 'g']) appendFileSync(p.path(name), 'mine\n');
  appendFileSync(p.path('PLAN.md'), checklist('echo 2 >> f'));
  await p.run('--continue');
  expect((await p.longhaul('diff')).stderr).toBe(
    'This includes changes of yours to: PLAN.md, f.\n',
  );
});

test('a resume with no model says that the flags are needed again', async () => {
  const p = await withList(checklist('true'));
  await p.run(...LIST);
  const { stderr } = await p.start(['run', '--continue'], { env: { LONGHAUL_MODEL: undefined } })
    .exited;
  expect(stderr).toContain('give them again');
});

test('what a killed command deleted is put back, though the user has since written beside it', async () => {
  const task = `test -e ~/hung || { mv a b; rm spec/hard; }; ${HANG}; false`;
  const p = await withList(checklist(task), { files: { a: 'work', 'spec/hard': 'strict' } });
  await cutShort(p, 'SIGKILL', ...LIST, '--protect', 'spec');
  await afterGrace();
  for (const name of ['mine', 'spec/mine']) p.write(name);
  const run = await p.run('--continue');
  expect(ending(run).report.putBack).toEqual(['spec/hard']);
  expect(['a', 'b', 'mine', 'spec/mine'].map(p.has)).toEqual([true, false, true, true]);
});

test("what a background process wrote before a kill is the agent's", async () => {
  const job = 'sleep 2; echo 2 >> f; touch ~/hung; sleep 60';
  const start = {
    calls: [{ name: 'bash', args: { command: `echo 1 > f; ${job}`, background: true } }],
  };
  const p = await withList(checklist('a'), {
    script: (_, i) => [start, new Promise(() => {})][i] ?? 'Done.',
  });
  commitAll(p.cwd);
  await cutShort(p, 'SIGKILL', ...LIST, '--commit');
  expect([warnings(await p.run('--continue')), git(p.cwd, 'show', 'HEAD:f')]).toEqual([
    [],
    '1\n2\n',
  ]);
});

test('the lock that a killed git has left does not stop the commits', async () => {
  const p = await withList(checklist(`touch a; test -e ~/hung || touch .git/index.lock; ${HANG}`));
  commitAll(p.cwd);
  await cutShort(p, 'SIGKILL', ...LIST, '--commit');
  expect([warnings(await p.run('--continue')), git(p.cwd, 'status', '-s')]).toEqual([[], '']);
});
