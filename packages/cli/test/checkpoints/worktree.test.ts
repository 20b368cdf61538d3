import { expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { execSync } from 'node:child_process';
import { join } from 'node:path';
import { project } from '../support/in-process.js';
import { bash, promptOf } from '../support/project.js';
import { commitAll, contentsOf, git } from './folder.js';

const usageErrorOf = (run) => run.catch((it) => it.constructor.name === 'UsageError' && it.message);
const reportOf = (run) => run.events('run.completed')[0].report;
const notices = (run) =>
  run
    .events('notice.raised')
    .map(({ message }) => message)
    .join('\n');

/** A model that runs each message as a command. */
function obedient({ messages }) {
  const { role, content } = messages.at(-1);
  return role === 'user' ? bash(content) : 'Done.';
}

async function repository(files = {}, options = {}) {
  const p = await project({ files: { a: 'old\n', ...files }, script: obedient, ...options });
  commitAll(p.cwd);
  return p;
}

test("works outside the user's checkout, commits, and prints commands that work", async () => {
  const p = await repository({ 'AGENTS.md': 'Use tabs.' });
  p.write('mine', 'uncommitted');
  const before = contentsOf(p.cwd);
  const dataHome = join(p.home, "Zoë's data");
  const args = ['run', 'echo new > a; touch b', '--yes', '--worktree', 'night'];
  const { code, stderr } = await p.start(args, { env: { XDG_DATA_HOME: dataHome } }).exited;

  expect([code, contentsOf(p.cwd)]).toEqual([0, before]);
  expect(promptOf(p.server.requests[0])).toContain('Use tabs.');
  expect(git(p.cwd, 'status', '--porcelain', '--branch')).toBe('## main\n?? mine\n');
  expect(git(p.cwd, 'log', '--format=%s', 'longhaul/night')).toBe('echo new > a; touch b\nStart\n');
  expect((await p.longhaul('diff')).stdout).toContain('+new');

  const follow = (verb) =>
    execSync(new RegExp(`To ${verb}: +(.*)`).exec(stderr)[1], { cwd: p.cwd, env: p.env });
  expect(String(follow('review'))).toContain('+new');
  follow('merge');
  follow('remove');
  expect(contentsOf(p.cwd)).toEqual({ ...before, a: 'new\n', b: '' });
  expect(git(p.cwd, 'branch')).toBe('* main\n');
  expect((await p.longhaul('diff')).stdout).toContain('+new');
});

test('setup runs once, is tried again if it failed, and is no part of the session', async () => {
  const setup = 'echo ran >> ~/ran; cat > event.json; test -e ~/works';
  const p = await repository({}, { config: `[hooks]\nsetup = "${setup}"` });
  const run = (task) => p.run(task, '--worktree', 'night');
  const failed = await run('true');
  expect([failed.code, notices(failed)]).toEqual([0, expect.stringContaining('exited with 1')]);
  expect(promptOf(p.server.requests[0])).toContain('did not finish');

  writeFileSync(join(p.home, 'works'), '');
  const { filesChanged, worktree } = reportOf(await run('touch b'));
  expect(filesChanged).toEqual(['b']);
  expect(reportOf(await run('test -e b')).worktree).toEqual({ ...worktree, commit: undefined });
  expect(readFileSync(join(p.home, 'ran'), 'utf8')).toBe('ran\nran\n');
  expect(JSON.parse(readFileSync(join(worktree.folder, 'event.json'), 'utf8'))).toMatchObject({
    branch: 'longhaul/night',
    project: p.cwd,
  });
});

test('a worktree that lacks the installed packages says so, and takes a setup that comes later', async () => {
  const p = await repository({ '.gitignore': 'node_modules\n', 'node_modules/a.js': '' });
  const run = () => p.run('true', '--worktree', 'night');
  expect(notices(await run())).toContain('lacks your node_modules');

  p.configure(`[hooks]\nsetup = 'cp -a "$(git rev-parse --git-common-dir)/../node_modules" .'`);
  const second = await run();
  expect(notices(second)).not.toContain('lacks');
  expect(existsSync(join(reportOf(second).worktree.folder, 'node_modules/a.js'))).toBe(true);
});

test("a project's setup runs only once its config is trusted", async () => {
  const p = await repository({ '.longhaul.toml': '[hooks]\nsetup = "touch set-up"' });
  const isSetUp = async (name) =>
    existsSync(join(reportOf(await p.run('true', '--worktree', name)).worktree.folder, 'set-up'));
  expect(await isSetUp('before')).toBe(false);
  await p.longhaul('config', 'trust');
  expect(await isSetUp('after')).toBe(true);
});

test('a resume goes on in the worktree, even one that was deleted, and in the same subfolder', async () => {
  const p = await repository({ 'src/a': '' });
  const { folder } = reportOf(await p.run('touch 1', '--worktree', 'one', '--cwd', 'src')).worktree;
  await p.run('touch other', '--worktree', 'two');
  await p.run('touch 2', '--continue', '--worktree', 'one');
  rmSync(folder, { recursive: true });
  const resumed = await p.run('touch 3', '--continue');

  expect(reportOf(resumed).filesChanged).toEqual(['1', '2', '3']);
  expect(git(p.cwd, 'diff', '--name-only', 'main', 'longhaul/one')).toBe('src/1\nsrc/2\nsrc/3\n');
  expect([p.ids().length, git(p.cwd, 'status', '--porcelain')]).toEqual([2, '']);
  const { id } = resumed.events('session.updated')[0];
  expect(await usageErrorOf(p.run('--session', id, '--worktree', 'two'))).toMatch(/worktree one/);

  expect((await p.longhaul('undo')).stdout).toMatch(/Removed 3\.\n.*branch still has/);
  expect(existsSync(join(folder, 'src/3'))).toBe(false);
});

test('four at once on one repository are one project, and keep apart', async () => {
  const p = await repository();
  const names = ['w1', 'w2', 'w3', 'w4'];
  const runs = names.map((name) => {
    const task = `echo ${name} | tee ${name}; until [ -e ~/go ]; do sleep 0.1; done`;
    return p.start(['run', '--yes', '--json', task, '--worktree', name]);
  });
  await waitFor(() => runs.every((run) => run.events('tool.output').length > 0), {
    timeoutMs: 50_000,
  });

  const { cwd } = runs[0].events('session.created')[0];
  for (const from of [p.cwd, cwd]) {
    const { stdout } = await p.longhaul('sessions', '--json', '--cwd', from);
    expect(JSON.parse(stdout).filter(({ live }) => live)).toHaveLength(4);
  }
  expect((await p.longhaul('send', '--all', 'touch all')).stdout.match(/Sent/g)).toHaveLength(4);
  writeFileSync(join(p.home, 'go'), '');

  for (const [i, name] of names.entries()) {
    const run = await runs[i].exited;
    expect([run.code, reportOf(run).filesChanged]).toEqual([0, ['all', name]]);
    expect(run.events('notice.raised').filter(({ level }) => level === 'warning')).toEqual([]);
    expect(git(p.cwd, 'diff', '--name-only', 'main', `longhaul/${name}`)).toBe(`all\n${name}\n`);
  }
  git(p.cwd, 'fsck', '--strict');
});

test("files get the project's filters, and work that a hook stops stays uncommitted", async () => {
  const p = await repository({ '.gitattributes': '*.up filter=up', 'a.up': 'text\n' });
  git(p.cwd, 'config', 'filter.up.smudge', 'tr a-z A-Z');
  git(p.cwd, 'config', 'filter.up.clean', 'tr A-Z a-z');
  git(p.cwd, 'config', 'filter.up.required', 'true');
  mkdirSync(p.path('.git/hooks'), { recursive: true });
  writeFileSync(p.path('.git/hooks/pre-commit'), 'echo Lint failed; exit 1', { mode: 0o755 });

  const run = await p.run('cat a.up > copy', '--worktree', 'night');
  const { folder, commit } = reportOf(run).worktree;
  expect([run.code, commit, contentsOf(folder).copy]).toEqual([0, undefined, 'TEXT\n']);
  expect(notices(run)).toMatch(/is not committed[^]*Lint failed/);
  expect(git(folder, 'status', '--porcelain')).toBe('A  copy\n');

  const moved = await p.run('git checkout -qb other', '--worktree', 'night');
  expect(notices(moved)).toContain('no longer on longhaul/night, but on other');
});

test('what git cannot add keeps nothing else out, and the work can be discarded', async () => {
  const p = await repository();
  const run = await p.run('touch b; git init -q empty', '--worktree', 'night');
  expect(notices(run)).toMatch(/left out of the commit[^]*empty/);
  expect(git(p.cwd, 'diff', '--name-only', 'main', 'longhaul/night')).toBe('b\n');

  execSync(/To discard: (.*)/.exec(notices(run))[1], { cwd: p.cwd, env: p.env });
  expect([git(p.cwd, 'branch'), existsSync(reportOf(run).worktree.folder)]).toEqual([
    '* main\n',
    false,
  ]);
});

test('says why it cannot make one, and leaves no session', async () => {
  const p = await project({ script: obedient });
  const refusal = (name) => usageErrorOf(p.run('true', `--worktree=${name}`));
  expect(await p.longhaul('run', 'true', '--worktree=night')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('not a git repository'),
  });
  git(p.cwd, 'init', '-q');
  expect(await refusal('night')).toMatch(/no commit yet/);
  commitAll(p.cwd);
  for (const name of ['', '../up', '-f', 'x.lock']) {
    expect(await refusal(name)).toMatch(/cannot name a worktree/);
  }
  git(p.cwd, 'checkout', '-qb', 'longhaul/night');
  expect(await refusal('night')).toMatch(/already (checked out|used)/);
  expect(p.ids()).toEqual([]);
});
