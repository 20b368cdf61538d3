import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { inSandbox } from './available.js';
import { INIT, sandboxed } from './sandboxed.js';

const COMMIT = 'echo b > b && git add -A && git commit -qm second && git log --format=%s';
const GITS_OWN = /git's hooks and config/;
/** A config's way to run something harmless that leaves a trace. */
const MONITOR = 'core.fsmonitor "touch $HOME/ran; false"';
const hook = (path) => `printf '#!/bin/sh\\ntouch "$HOME/ran"' > ${path} && chmod +x ${path}`;

inSandbox('git at work', () => {
  test('it commits, branches, stashes and rebases, unsigned, and sees nothing of ours', async () => {
    const { run, onHost } = sandboxed({ files: { a: 'a' }, setUp: INIT, deny: ['read(.env)'] });
    onHost('git config --global commit.gpgsign true');
    expect(await run('git status --porcelain --ignored')).toBe('(no output)');
    expect(onHost('git status --porcelain --ignored')).toBe('');
    expect(await run(`git switch -qc work && ${COMMIT}`)).toBe('second\nfirst');
    const more = 'echo c > a; git stash -q && git rebase -qf main && git stash pop -q && git gc -q';
    expect(await run(more)).toBe('(no output)');
    expect(onHost('git status --porcelain')).toBe('M a');
  });

  test('below the top of a repository it commits, and leaves the rest alone', async () => {
    const { run } = sandboxed({ files: { 'pkg/a': 'a' }, setUp: INIT, folder: 'pkg' });
    expect(await run(COMMIT)).toBe('second\nfirst');
    expect(await run('touch ../x')).toMatch(/\[sandbox\] write/);
    expect(await run('touch ../.git/hooks/x')).toMatch(GITS_OWN);
  });

  test('where a hidden file stops `git add`, the advice works', async () => {
    const { run, onHost } = sandboxed({
      files: { 'k.pem': '' },
      setUp: INIT,
      deny: ['read(*.pem)'],
    });
    const [advice] = /git add .*'/.exec(await run(COMMIT));
    await run(`${advice.replace('PATH', 'k.pem')} && git commit -qm second`);
    expect(onHost('git status --porcelain; git log --format=%s')).toBe('second\nfirst');
  });

  const inWorktree = (policy = {}) =>
    sandboxed({
      ...policy,
      setUp: `mkdir main; cd main; ${INIT}; git worktree add -qb longhaul/night ../night`,
      folder: 'night',
    });

  test('in a worktree it commits and rebases, even after the host has packed the refs', async () => {
    const { run, onHost } = inWorktree();
    expect(await run(`${COMMIT} && git rebase -qf main`)).toBe('second\nfirst');
    onHost('git -C ../main gc -q');
    expect(await run('git commit -qm third --allow-empty')).toMatch(/^\[.*starts anew.*\]$/);
    expect(onHost('git -C ../main log --format=%s longhaul/night')).toBe('third\nsecond\nfirst');
  });

  test("in a worktree it cannot touch the user's checkout, index or branches", async () => {
    const { run, onHost } = inWorktree();
    const state = () => onHost('cd ../main; git rev-parse main; cksum .git/index; ls -A . .git');
    const before = state();
    await run(COMMIT);
    expect(await run('git update-ref refs/heads/main HEAD')).toMatch(/no other branch/);
    expect(await run('git config user.name B')).toMatch(GITS_OWN);
    expect(await run('echo c > b; git stash')).toMatch(/refused the stash/);
    await run('git gc -q; git pack-refs --all; cd ../main; touch a .git/commondir; : > .git/index');
    expect(await run('echo "gitdir: x" > .git')).toMatch(GITS_OWN);
    expect(await run('echo x > $(git rev-parse --git-dir)/commondir')).toMatch(GITS_OWN);
    expect(state()).toBe(before);
    expect(onHost('git log --format=%s')).toBe('second\nfirst');
  });

  test('with the main .git in `write`, a worktree makes branches, but still no hooks', async () => {
    const { run } = inWorktree({ write: ['../main/.git'] });
    expect(await run(`git switch -qc other && git tag v1 && ${COMMIT}`)).toBe('second\nfirst');
    expect(await run(hook('../main/.git/hooks/pre-commit'))).toMatch(GITS_OWN);
    expect(await run('git config user.name B')).toMatch(GITS_OWN);
  });

  test('a .git file that points at some other repository opens nothing there', async () => {
    const { run } = sandboxed({
      setUp: `mkdir other mine; (cd other; ${INIT}); echo "gitdir: ../other/.git" > mine/.git`,
      folder: 'mine',
    });
    expect(await run('git commit -m x --allow-empty')).toMatch(/Read-only file system/);
  });
});

inSandbox('what git would run later, outside', () => {
  test.each([
    ['the config', `git config ${MONITOR}`],
    ['a hook', hook('.git/hooks/pre-commit')],
    ['the hooks folder', 'mv .git/hooks .git/old'],
    ['all of .git', 'mv .git old'],
    ["a nested repository's config", `git -C lib config ${MONITOR}; mv lib old`],
    ['the folder of core.hooksPath', hook('.hooks/pre-commit')],
    ['an included config', 'echo "[x]" >> shared.gitconfig'],
  ])('%s cannot be changed', async (_, command) => {
    const { run, onHost } = sandboxed({
      files: { 'shared.gitconfig': '', 'lib/a': '' },
      setUp: `(cd lib; ${INIT}); ${INIT}; git config core.hooksPath .hooks
        git config include.path ../shared.gitconfig`,
    });
    const state = () => onHost('cat .git/config lib/.git/config *config; ls -A . .git/hooks');
    await run('true');
    const before = state();
    expect(await run(command)).toMatch(GITS_OWN);
    expect(state()).toBe(before);
  });

  test('the file tools write in no .git, old or new', async () => {
    const { call } = sandboxed({ setUp: `${INIT}; ln -s .git/hooks h` });
    for (const path of ['.git/config', 'h/pre-commit', '.git/commondir', 'new/.git/config']) {
      expect((await call('write_file', { path, content: 'x' })).output).toMatch(GITS_OWN);
    }
  });

  test('the config stays protected after the user has changed it', async () => {
    const { run, onHost } = sandboxed({ setUp: INIT });
    await run('true');
    onHost('git config a.b 1; git config a.b 2');
    expect(await run(`git config a.b; git config ${MONITOR}`)).toMatch(/^2\n[^]*git's hooks/);
  });

  test('a redirect to another config, or a replaced link to the hooks, is undone', async () => {
    const { run, onHost, told } = sandboxed({
      files: { 'hooks/README': '' },
      setUp: `${INIT}; rm -r .git/hooks; ln -s ../hooks .git/hooks`,
    });
    await run('echo ../other > .git/commondir; rm .git/hooks; mkdir .git/hooks');
    expect(onHost('git rev-parse --git-common-dir; readlink .git/hooks')).toBe('.git\n../hooks');
    expect(told.join()).toMatch(/commondir must not change.*hooks must not change/);
  });

  test.each([
    ['in a folder that had none', '.', ''],
    ['inside the project', 'sub', INIT],
    ['among the packages', 'node_modules/x', INIT],
  ])('a repository made %s is disarmed, and its work kept', async (_, folder, setUp) => {
    const { run, onHost, sandbox, home, told } = sandboxed({ setUp });
    const arm = `git config ${MONITOR}; ${hook('.git/hooks/post-commit')}`;
    await run(`mkdir -p ${folder}; cd ${folder}; ${INIT}; git remote add origin ../x; ${arm}`);
    await sandbox.close();
    const later = 'git status -s; git commit -qm later --allow-empty; git log --format=%s';
    expect(onHost(`cd ${folder}; ${later}; git remote`)).toBe('later\nfirst\norigin');
    expect(readdirSync(home)).not.toContain('ran');
    expect(told).toEqual([
      expect.stringMatching(/^core.fsmonitor/),
      expect.stringMatching(/hooks/),
    ]);
  });

  test('a plain new repository, and one that was there, are left as they are', async () => {
    const { run, sandbox, told, project } = sandboxed({
      setUp: `${INIT}; git config alias.s status; ${hook('.git/hooks/pre-push')}`,
    });
    expect(await run('git clone -q . copy')).toBe('(no output)');
    await sandbox.close();
    expect(told).toEqual([]);
    expect(readdirSync(join(project, '.git/hooks'))).toContain('pre-push');
  });
});
