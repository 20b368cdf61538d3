import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { scratchDir, waitFor } from '@longhaul/testkit';
import { inSandbox } from './available.js';
import { INIT, sandboxed } from './sandboxed.js';

const COMMIT = 'echo b > b && git add -A && git commit -qm second';
const THEIRS = 'echo theirs > b; git add b; git commit -qm theirs';
const UNTIL_GO = 'until [ -e go ]; do sleep 0.02; done';
const COMMON = '$(git rev-parse --git-common-dir)';

/** A worktree of Longhaul's, beside the branch of another night. */
function worktree(more = 'true') {
  const standIn = join(scratchDir(), 'stand-in');
  const made = sandboxed({
    files: { 'main/a': 'a\n' },
    setUp: `cd main; ${INIT}; ${more}; git branch longhaul/other
      git worktree add -qb longhaul/night ../night`,
    folder: 'night',
    standIn: { folder: standIn, branch: 'refs/heads/longhaul/night' },
  });
  const inMain = (script) => made.onHost(`cd ../main; ${script}`);
  return { ...made, standIn, inMain, subjects: () => inMain('git log --format=%s longhaul/night') };
}

inSandbox("in a worktree of Longhaul's", () => {
  test('a commit is in the repository as its command ends, and so is an amend or a rebase', async () => {
    const { run, onHost, inMain, subjects, told, sandbox, standIn } = worktree();
    await run(COMMIT);
    expect([subjects(), onHost('git status --porcelain')]).toEqual(['second\nfirst', '']);
    inMain('echo c > c; git add c; git commit -qm "the user\'s"');
    await run('git commit -q --amend -m amended && git rebase -q main');
    expect(subjects()).toBe("amended\nthe user's\nfirst");
    expect([onHost('git status --porcelain'), told]).toEqual(['', []]);
    await sandbox.close();
    expect(existsSync(standIn)).toBe(false);
    inMain('git fsck --strict; git worktree remove ../night');
  });

  test('so is one whose command leaves a server running', async () => {
    const { run, subjects } = worktree();
    await run(`${COMMIT}; sleep 600 &`);
    expect(subjects()).toBe('second\nfirst');
  });

  test.each([
    ['deleting the objects', `rm -rf ${COMMON}/objects/* ${COMMON}/borrowed`],
    ['emptying them', `find ${COMMON}/ -type f -exec sh -c 'chmod +w $0; : > $0' {} ';'`],
    ['moving another branch', `${COMMIT}; git branch -f longhaul/other`],
    ['deleting another branch', `git branch -D longhaul/other`],
    [
      'spoiling the index and HEAD',
      'cd $(git rev-parse --git-dir); printf %040d 7 | tee HEAD index',
    ],
    ['staging a file, and no more', 'echo staged > b; git add b'],
  ])('%s leaves the repository whole', async (_, command) => {
    const { run, inMain, sandbox } = worktree();
    const state = () => inMain('git rev-parse main longhaul/other; git show main:a');
    const before = state();
    await run(command);
    await sandbox.close();
    inMain('git fsck --strict; git gc -q');
    expect(state()).toBe(before);
  });

  test.each([
    ['its objects', `rm -rf ${COMMON}/objects/??`],
    ['the branch', 'git update-ref -d HEAD'],
  ])('a commit that is lost with %s can be made again', async (_, destroy) => {
    const { run, subjects } = worktree();
    await run(`${COMMIT}; ${destroy}`);
    expect(await run('git status --porcelain')).toMatch(/\?\? b[^]*destroyed the branch's latest/);
    await run('git add -A && git commit -qm again');
    expect(subjects()).toBe('again\nfirst');
  });

  test('a commit that git would not accept stays out, and both are told', async () => {
    const { run, subjects, told } = worktree();
    const tree = `printf '100644 blob %s\\t.git\\n' $(git rev-parse HEAD:a) | git mktree`;
    const output = await run(`git update-ref HEAD $(git commit-tree -p HEAD -m odd $(${tree}))`);
    for (const text of [output, told[0]]) expect(text).toMatch(/not in the user's repository/);
    expect(subjects()).toBe('first');
    await run(`git reset -q --soft HEAD~ && ${COMMIT}`);
    expect(subjects()).toBe('second\nfirst');
  });

  test('a commit that the user makes there is built upon, and packing is no disturbance', async () => {
    const { run, onHost, inMain, subjects } = worktree();
    await run(`${COMMIT}; echo staged > c; git add c`);
    inMain('git gc -q --prune=now');
    expect(await run('git diff --cached')).toMatch(/\+staged/);
    onHost('git add c; git commit -qm "by hand"');
    expect(await run('git commit -q --allow-empty -m last')).toMatch(/starts anew/);
    expect(subjects()).toBe('last\nby hand\nsecond\nfirst');
  });

  test('a rebase that the end of the sandbox cut short goes on in the next', async () => {
    const { run, inMain, sandbox, subjects } = worktree();
    inMain(THEIRS);
    expect(await run(`${COMMIT}; git rebase main`)).toMatch(/CONFLICT/);
    await sandbox.close();
    inMain('git fsck --strict; git gc -q');
    await run('echo both > b; git add b; GIT_EDITOR=true git rebase --continue');
    expect(subjects()).toBe('second\ntheirs\nfirst');
  });

  test.each([
    ['a merge', 'git merge main', /unmerged paths[^]*git merge --abort/],
    ['a cherry-pick', 'git cherry-pick main', /currently cherry-picking[^]*both added/],
    ['a conflict of which git keeps no other note', 'git cherry-pick -n main', /both added/],
    ['a rebase', 'git rebase main', /(detached|Not currently on any)[^]*both added/],
    [
      'another branch',
      'git checkout -qb longhaul/x; git rm -q a; git commit -qm x',
      /detached|Not cur/,
    ],
    [
      'staging',
      `git rm -q --cached a; echo > "$(printf 'é\\377\\n"')"; git add é*; git mv b c`,
      /to be committed[^]*deleted: +a[^]*b -> c[^]*new file: +"\\303\\251\\377\\n\\""/,
    ],
  ])('the user sees %s as the model left it', async (_, command, status) => {
    const { run, onHost, inMain, sandbox, subjects } = worktree();
    inMain(THEIRS);
    await run(`${COMMIT}; ${command}`);
    const seen = await run('git status --porcelain; git rev-parse HEAD');
    await sandbox.close();
    inMain('git gc -q --prune=now; git fsck --strict');
    expect(onHost('git status')).toMatch(status);
    expect(seen).toContain(onHost('git status --porcelain; git rev-parse HEAD'));
    expect(subjects()).toBe('second\nfirst');
  });

  test('a merge can be finished by a later run, and one that the user gave up stays so', async () => {
    const { run, onHost, inMain, sandbox } = worktree();
    inMain(THEIRS);
    await run(`${COMMIT}; git merge main`);
    await sandbox.endProcesses();
    onHost('git reset -q --hard');
    await run('git commit -q --allow-empty -m third; git merge main');
    await sandbox.close();
    await run('echo both > b; git commit -qa --no-edit');
    expect(onHost('git log --merges --format=%s')).toBe("Merge branch 'main' into longhaul/night");
  });

  test('a rebase that the user began there can be finished', async () => {
    const { run, onHost, inMain, sandbox, subjects } = worktree();
    inMain(THEIRS);
    await run(COMMIT);
    await sandbox.close();
    onHost('git rebase main || true');
    await run('echo both > b; git add b; GIT_EDITOR=true git rebase --continue');
    expect(subjects()).toBe('second\ntheirs\nfirst');
    expect(onHost('git status')).toMatch(/^On branch longhaul.night\nnothing to commit/);
  });

  test('a merge of several branches keeps them all, and its autostash, for a later run', async () => {
    const { run, onHost, inMain, sandbox, read } = worktree('git branch third');
    inMain(`${THEIRS}; git switch -q third; touch c; git add c; git commit -qm third`);
    await run(`${COMMIT}; echo precious > a; git merge --autostash third main`);
    await run('echo both > b; git add b');
    await sandbox.close();
    await run('git commit -q --no-edit');
    expect(onHost('git log -1 --format=%p').split(' ')).toHaveLength(3);
    expect([read('a'), onHost('git stash list')]).toEqual(['precious\n', '']);
  });

  test('the steps of a rebase that the user began do not outlive their use', async () => {
    const { run, onHost, inMain, sandbox } = worktree();
    inMain(THEIRS);
    await run(`${COMMIT}; echo later > b; git commit -qam later`);
    await sandbox.close();
    onHost('git rebase main || true');
    await run('echo both > b; git add b; GIT_EDITOR=true git rebase --continue');
    expect(onHost('git status')).toMatch(/^(HEAD detached|Not currently on any)/);
  });

  test('what a long command commits comes out before its end', async () => {
    const { run, onHost, subjects } = worktree();
    const running = run(`${COMMIT}; ${UNTIL_GO}`);
    await waitFor(() => subjects() === 'second\nfirst');
    onHost('touch go');
    await running;
  });

  test("the user's `git gc` during a command loses nothing", async () => {
    const { run, onHost, inMain, subjects, has, told } = worktree();
    const running = run(`${COMMIT}; touch ready; ${UNTIL_GO}`);
    await waitFor(() => has('ready'));
    inMain('git pack-refs --all');
    onHost('touch go');
    await running;
    await run('git commit -q --allow-empty -m third');
    expect(subjects()).toBe('third\nsecond\nfirst');
    expect(told.join()).not.toMatch(/destroyed|not in the user's/);
  });

  test('both are told of a branch that will not be kept', async () => {
    const { run, inMain, told } = worktree();
    await run('true');
    inMain('git branch mine');
    const output = await run('git branch longhaul/backup');
    for (const text of [output, told[0]])
      expect(text).toMatch(/kept: refs.heads.longhaul.backup\./);
  });

  test('an index that names a missing file stays out', async () => {
    const { run, inMain, told } = worktree();
    await run('git update-index --add --info-only --cacheinfo 100644,$(printf %040d 7),ghost');
    expect(told[0]).toMatch(/not in the user's repository/);
    inMain('git gc -q; git fsck --strict');
  });

  test('the lock of a git that was killed is gone when the sandbox starts again', async () => {
    const { run, sandbox, subjects } = worktree();
    await run(
      `touch $(git rev-parse --git-dir)/index.lock ${COMMON}/refs/heads/longhaul/night.lock`,
    );
    await sandbox.endProcesses();
    await run(COMMIT);
    expect(subjects()).toBe('second\nfirst');
  });

  test('a merge that the user began there can be finished', async () => {
    const { run, onHost, inMain, subjects } = worktree();
    inMain(THEIRS);
    await run(COMMIT);
    onHost('git merge main || true');
    await run('echo both > b; git commit -qam merged');
    expect(subjects().split('\n').sort()).toEqual(['first', 'merged', 'second', 'theirs']);
    expect(onHost('git status')).toMatch(/nothing to commit/);
  });

  test("Git LFS's files come along, but not under another's name", async () => {
    const { run, checkout } = worktree();
    const place = (content) => {
      const id = createHash('sha256').update(content).digest('hex');
      return `lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`;
    };
    const store = (path, content) => `printf ${content} | install -D /dev/stdin ${COMMON}/${path}`;
    await run(`${store(place('true'), 'true')}; ${store(place('other'), 'false')}; ${COMMIT}`);
    const arrived = (content) => existsSync(join(checkout, 'main/.git', place(content)));
    expect(['true', 'other'].map(arrived)).toEqual([true, false]);
  });

  const SUBMODULE = 'git -c protocol.file.allow=always submodule -q';
  const WITH_SUBMODULE = `(mkdir ../lib; cd ../lib; touch l; ${INIT})
    ${SUBMODULE} add ../lib; git commit -qm lib`;

  test('a submodule that is checked out inside works outside', async () => {
    const { run, onHost, sandbox } = worktree(WITH_SUBMODULE);
    await run(`${SUBMODULE} update`);
    await sandbox.close();
    expect(onHost('git status --porcelain; git -C lib ls-files')).toBe('l');
  });

  test('one that is not checked out does not keep the worktree from being removed', async () => {
    const { run, inMain, sandbox, project } = worktree(WITH_SUBMODULE);
    await run(COMMIT);
    await sandbox.close();
    inMain('git worktree remove ../night');
    expect(existsSync(project)).toBe(false);
  });
});
