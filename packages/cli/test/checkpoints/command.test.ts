import { expect, test } from '@jest/globals';
import { scratchDir, waitFor } from '@longhaul/testkit';
import { randomUUID } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  watch,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { project } from '../support/in-process.js';
import { bash, call, promptOf } from '../support/project.js';
import { commitAll, contentsOf, git } from './folder.js';

const write = (path, content) => ({ name: 'write_file', args: { path, content } });
const filesChanged = (run) => run.events('run.completed')[0].report.filesChanged;
const notices = (run) => run.events('notice.raised').map(({ message }) => message);

test('seven edits and a formatter are shown, undone and redone together, and the model is told', async () => {
  const names = [...'abcdefg'];
  const p = await project({
    files: { ...Object.fromEntries(names.map((name) => [name, 'old\n'])), '.gitignore': '*.log' },
    script: [
      { calls: names.map((name) => write(name, 'new\n')) },
      bash('for name in a b c d; do echo NEW > $name; done; rm g; echo 1 | tee made out.log'),
      'Done.',
      'Seen.',
      'Still.',
    ],
  });
  const before = contentsOf(p.cwd);
  expect(filesChanged(await p.run('Change them'))).toEqual([...names, 'made']);
  const after = contentsOf(p.cwd);

  const patch = await p.longhaul('diff');
  expect(patch.stdout).toContain('--- a/a\n+++ b/a\n@@ -1 +1 @@\n-old\n+NEW\n');
  expect(patch.stderr).toMatch(/ignored files is left out: out\.log/);
  const { stdout: stat } = await p.longhaul('diff', '--stat');
  expect(stat).toMatch(/deleted +g +\+0 -1\nadded +made +\+1 -0\n8 files changed, \+7 -7\n$/);

  const undone = await p.longhaul('undo');
  expect(undone.stdout).toContain('Restored a, b, c, d, e, f, g. Removed made.');
  expect([undone.code, contentsOf(p.cwd)]).toEqual([0, { ...before, 'out.log': '1\n' }]);
  expect(await p.longhaul('diff')).toMatchObject({ code: 0, stdout: '' });
  await p.longhaul('redo');
  expect(contentsOf(p.cwd)).toEqual(after);

  expect(filesChanged(await p.run('--continue', 'Look'))).toEqual([...names, 'made']);
  expect(p.server.requests.at(-1).messages.at(-1).content).toMatch(
    /user undid your changes to 8 files.*Removed made.\n.*brought back[^]*\nLook$/,
  );
  await p.run('--continue', 'Again');
  expect(promptOf(p.server.requests.at(-1)).match(/user undid/g)).toHaveLength(1);
});

test("undo refuses to overwrite the user's changes without --force", async () => {
  const p = await project({
    files: { a: 'a', b: 'b' },
    script: [bash('echo 1 | tee a b'), 'Done.'],
  });
  await p.run('Change them');
  p.write('b', 'mine');
  const refused = await p.longhaul('undo');
  expect([refused.code, p.read('a')]).toEqual([1, '1\n']);
  expect(refused.stderr).toMatch(/you have changed 1 file since: b\.\n.*--force/);
  await p.longhaul('undo', '--force');
  expect(contentsOf(p.cwd)).toEqual({ a: 'a', b: 'b' });
  await p.longhaul('redo');
  expect(contentsOf(p.cwd)).toEqual({ a: '1\n', b: 'mine' });
});

test('steps get checkpoints while the model thinks, which diff and undo can name', async () => {
  const steps = ['touch 1', 'touch 2', 'touch 3'];
  const p = await project({
    async script() {
      const step = 3 - steps.length;
      if (step === 1 || step === 2) await run.next('files.changed', (event) => event.step === step);
      return steps.length > 0 ? bash(steps.shift()) : 'Done.';
    },
  });
  const run = p.start(['run', '--yes', '--json', 'Count']);
  await run.exited;
  const [first, second] = run.events('files.changed');
  expect(second.timestamp - first.timestamp).toBeGreaterThan(1900);

  expect((await p.longhaul('diff', '--steps')).stdout).toMatch(/\n2 +[\d:]{8} +agent +2\n3 /);
  const range = await p.longhaul('diff', p.ids()[0], '--stat', '--from', '1', '--to', '2');
  expect(range.stdout).toMatch(/^added +2 .*\n1 file changed/);
  await p.longhaul('undo', '--to', '1');
  expect(readdirSync(p.cwd)).toEqual(['1']);
  for (const step of ['9', '1.5']) {
    expect(await p.longhaul('undo', '--to', step)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('step'),
    });
  }
});

test('a live run can be read but not undone; killed, its last step is undone too', async () => {
  const p = await project({
    files: { a: 'old' },
    script: [bash('echo new > a; echo ready; sleep 60'), 'Done.'],
  });
  const run = p.start(['run', '--yes', '--json', 'Work']);
  await run.next('tool.output');
  expect((await p.longhaul('diff')).stderr).toContain('The session is live');
  const refused = await p.longhaul('undo');
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining('is live')]);

  run.child.kill('SIGKILL');
  await run.exited;
  expect((await p.longhaul('diff')).stdout).toContain('+new');
  await p.longhaul('undo');
  expect(p.read('a')).toBe('old');
  expect((await p.run('--continue')).code).toBe(0);
  expect([p.server.refused, promptOf(p.server.requests[1])]).toEqual([
    [],
    expect.stringMatching(/was killed[^]*user undid/),
  ]);
});

test('what a killed write left is no change, and is cleared on resume', async () => {
  const calls = [write('a', 'new'), ...bash('echo ready; sleep 60').calls];
  const p = await project({ script: [{ calls }, 'Done.'] });
  const run = p.start(['run', '--yes', '--json', 'Work']);
  await run.next('tool.output');
  run.child.kill('SIGKILL');
  await run.exited;
  p.write(`.longhaul-${randomUUID()}.tmp`, 'ne');
  expect([filesChanged(await p.run('--continue')), readdirSync(p.cwd)]).toEqual([['a'], ['a']]);
});

test('an undo that is killed is finished on resume', async () => {
  const files = Object.fromEntries(Array.from({ length: 1500 }, (_, i) => [`f${i}`, 'old']));
  const p = await project({ files, script: [bash('echo new | tee f*'), 'Done.', 'Seen.'] });
  await p.run('Change all');
  const undo = p.start(['undo']);
  const watcher = watch(p.cwd, () => undo.child.kill('SIGKILL'));
  await undo.exited;
  watcher.close();

  const resumed = await p.run('--continue', 'Look');
  expect([contentsOf(p.cwd), filesChanged(resumed)]).toEqual([files, []]);
  expect(promptOf(p.server.requests.at(-1))).toContain('user undid your changes to 1,500 files');
});

test('what the user changes during a pause is not undone', async () => {
  const p = await project({
    script: [
      bash('touch a; echo ready; until [ -e go ]; do sleep 0.05; done; rm go'),
      bash('touch b'),
      'Done.',
    ],
  });
  const run = p.start(['run', '--yes', '--json', 'Work']);
  await run.next('tool.output');
  await p.longhaul('pause');
  p.write('go');
  await run.next('files.changed');
  p.write('mine');
  await p.longhaul('unpause');
  expect(filesChanged(await run.exited)).toEqual(['a', 'b']);
  await p.longhaul('undo');
  expect(readdirSync(p.cwd)).toEqual(['mine']);
});

test('a run in a subfolder covers the whole checkout, unless that ignores the folder', async () => {
  const p = await project({
    files: { '.gitignore': 'scratch\n*.o', 'src/a': '', 'scratch/a': '' },
    script: [bash('touch b x.o ../top'), 'Done.', bash('touch c'), 'Done.'],
  });
  commitAll(p.cwd);
  expect(filesChanged(await p.run('Work', '--cwd', 'src'))).toEqual([p.path('top'), 'b']);
  await p.longhaul('undo');
  expect(git(p.cwd, 'status', '--porcelain')).toBe('');
  expect(filesChanged(await p.run('Work', '--cwd', 'scratch'))).toEqual(['c']);
});

test('says what is left out: huge files, and with no git, all but the edits', async () => {
  const p = await project({
    script: [
      bash('truncate -s 20M big'),
      'Done.',
      call('write_file', { path: 'a', content: '' }),
      'Done.',
    ],
  });
  expect(notices(await p.run('Work'))).toEqual([expect.stringMatching(/over 16 MB.*: big/)]);

  const env = { PATH: scratchDir() };
  symlinkSync('/bin/sh', join(env.PATH, 'sh'));
  const run = await p.start(['run', '--yes', '--json', 'Work'], { env }).exited;
  expect([filesChanged(run), notices(run)]).toEqual([
    ['a'],
    [expect.stringContaining('git is not installed')],
  ]);
  await p.start(['undo'], { env }).exited;
  expect(readdirSync(p.cwd)).toEqual(['big']);
});

test('a second run in the same folder is warned, and offered a worktree', async () => {
  const p = await project({ script: [bash('echo ready; sleep 60'), 'Done.'] });
  const first = p.start(['run', '--yes', '--json', 'Work']);
  await first.next('tool.output');
  const [id] = p.ids();
  expect(notices(await p.run('More'))).toEqual([expect.stringMatching(`${id}.*--worktree`)]);
  expect(notices(first)).toEqual([]);
});

test('deleting a session frees its checkpoints', async () => {
  const p = await project({ files: { a: 'old' }, script: [bash('rm a'), 'Done.'] });
  await p.run('Work');
  await p.longhaul('sessions', 'delete', p.ids()[0]);
  expect(contentsOf(p.home)).toEqual({});
  expect(await p.longhaul('undo')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no session'),
  });
});

/** A session as the first release left it, after two turns. Its files are never edited. */
async function version1(options = {}) {
  const files = { 'a.txt': 'four\r\n', '.env': 'KEY=new\n', 'new/deep/b.txt': 'b\n' };
  const p = await project({ files: { ...files, '.gitignore': '.env\n' }, ...options });
  const read = (name) =>
    readFileSync(new URL(`stored/${name}`, import.meta.url), 'utf8').replaceAll('/project', p.cwd);
  const log = read('version-1.jsonl');
  const dir = dirname(p.logFile(JSON.parse(log.split('\n')[0]).id));
  const stored = { ...JSON.parse(read('version-1.json')), 'log.jsonl': log };
  for (const [name, content] of Object.entries(stored)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), content);
  }
  return { ...p, dir };
}

test('version 1 records undo turn by turn, beneath a newer turn too', async () => {
  const p = await version1({ script: [bash('echo five > a.txt'), 'Done.'] });
  expect(filesChanged(await p.run('--continue', 'More'))).toEqual([
    '.env',
    'a.txt',
    'new/deep/b.txt',
  ]);
  const undo = async () => (await p.longhaul('undo')) && [p.read('a.txt'), p.read('.env')];
  expect(await undo()).toEqual(['four\r\n', 'KEY=new\n']);
  expect(await undo()).toEqual(['two\r\n', 'KEY=new\n']);
  expect(existsSync(p.path('new'))).toBe(false);
  expect(await undo()).toEqual(['one\r\n', 'KEY=old\n']);
});

test('version 1 records show as a diff, and know what has changed since', async () => {
  const p = await version1();
  p.write('new/deep/b.txt', 'mine');
  expect((await p.longhaul('diff')).stdout).toContain('-one\r\n+four\r\n');
  expect((await p.longhaul('undo')).stderr).toContain('since: new/deep/b.txt');
  expect((await p.longhaul('undo', '--to', '2')).stderr).toContain('no checkpoint of its own');
  await p.longhaul('undo', '--to', '0', '--force');
  expect(contentsOf(p.cwd)).toEqual({
    'a.txt': 'one\r\n',
    '.env': 'KEY=old\n',
    '.gitignore': '.env\n',
  });
});

test('a version 1 record that is damaged is refused', async () => {
  const p = await version1();
  writeFileSync(join(p.dir, 'undo/1/turn.json'), '{"version":2,"changes":[]}');
  const { code, stderr } = await p.longhaul('undo');
  expect([code, stderr]).toEqual([1, expect.stringMatching(/damaged, or .* newer Longhaul/)]);
});

test('an interrupt does not wait for a checkpoint', async () => {
  const slow = scratchDir();
  writeFileSync(join(slow, 'git'), '#!/bin/sh\ntouch "$0.started"; exec sleep 600', {
    mode: 0o755,
  });
  const p = await project({
    script: [bash('touch a')],
    env: { PATH: `${slow}:${process.env.PATH}` },
  });
  const run = p.start(['run', '--yes', '--json', 'Work']);
  await run.next('tool.started');
  await waitFor(() => existsSync(join(slow, 'git.started')));
  run.child.kill('SIGINT');
  expect([(await run.exited).code, notices(run), readdirSync(p.cwd)]).toEqual([130, [], []]);
});
