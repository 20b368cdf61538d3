import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import { commitAll, contentsOf, git } from '../checkpoints/folder.js';
import { bash, call, project, promptOf } from '../support/project.js';
import { inSandbox } from './available.js';
import { GITCONFIG } from './sandboxed.js';

const SECRET = 'made-up-secret';
const reportOf = (run) => run.events('run.completed')[0].report;
const lastOutput = (run) => run.events().findLast(({ output }) => output !== undefined).output;
const subjects = (p, name = 'night') => git(p.cwd, 'log', '--format=%s', `main..longhaul/${name}`);
const auto = (p, task, name = 'night', ...more) =>
  p.start(['run', task, '--auto', '--json', '--worktree', name, ...more]);

/** A model that runs its task as a command. */
const obedient = ({ messages }) => (messages.length > 2 ? 'Done.' : bash(messages[1].content));

async function repository(files = {}, options = {}) {
  const p = await project({ files: { a: 'old\n', ...files }, script: obedient, ...options });
  writeFileSync(join(p.home, '.gitconfig'), GITCONFIG);
  commitAll(p.cwd);
  return p;
}

inSandbox('--auto with --worktree', () => {
  test("a night's work is committed, shown and undone, and the checkout is untouched", async () => {
    const script = [
      bash('echo new > a && git commit -qam "Renew a"'),
      call('write_file', { path: '/tmp/notes', content: 'for myself' }),
      bash('cp /tmp/notes b'),
      'Done.',
    ];
    const p = await repository({}, { script });
    const before = contentsOf(p.cwd);
    const run = await auto(p, 'Work', 'night', '--until', 'test -e b').exited;
    const { filesChanged, worktree } = reportOf(run);

    expect([run.code, filesChanged, subjects(p)]).toEqual([0, ['a', 'b'], 'Work\nRenew a\n']);
    expect(promptOf(p.server.requests[0])).toMatch(/in a sandbox[^]*Stay on longhaul\/night/);
    expect([contentsOf(p.cwd), git(p.cwd, 'status', '--porcelain')]).toEqual([before, '']);
    expect(git(worktree.folder, 'status', '--porcelain', '--ignored')).toBe('');
    expect((await p.longhaul('diff')).stdout).toMatch(/\+new[^]*\+for myself/);
    await p.longhaul('undo');
    expect(git(worktree.folder, 'diff', 'main')).toBe('');
  });

  test("setup, the check, and git's hooks and filters all run inside, even from a subfolder", async () => {
    const trace = (name) => `touch ${name}.ran; touch ~/${name}.ran 2>/dev/null`;
    const files = {
      'src/b': '',
      'c.up': 'c',
      '.gitattributes': '*.up filter=up',
      '.gitignore': '*.ran',
    };
    const p = await repository(files, { config: `[hooks]\nsetup = "${trace('setup')}; true"` });
    for (const side of ['clean', 'smudge']) {
      git(p.cwd, 'config', `filter.up.${side}`, `${trace(side)}; cat`);
    }
    mkdirSync(p.path('.git/hooks'), { recursive: true });
    for (const hook of ['pre-commit', 'post-checkout', 'post-index-change']) {
      writeFileSync(p.path(`.git/hooks/${hook}`), `${trace(hook)}; true`, { mode: 0o755 });
    }

    const flags = ['--cwd', 'src', '--until', `cd ..; ${trace('check')}; true`];
    const { folder } = reportOf(await auto(p, 'echo d > d.up', 'night', ...flags).exited).worktree;
    const traces = (place) => readdirSync(place).flatMap((it) => /^(.*)\.ran$/.exec(it)?.[1] ?? []);
    expect(traces(folder)).toEqual([
      'check',
      'clean',
      'post-index-change',
      'pre-commit',
      'setup',
      'smudge',
    ]);
    expect([traces(p.home), traces(p.cwd)]).toEqual([[], []]);
    expect(git(p.cwd, 'diff', '--name-only', 'main', 'longhaul/night')).toBe('src/d.up\n');
  });

  test('a file that needs a filter is no change, to the model or to the user', async () => {
    const p = await repository({ '.gitattributes': '*.up filter=up', 'a.up': 'text\n' });
    git(p.cwd, 'config', 'filter.up.smudge', 'sed s/text/longer-text/');
    git(p.cwd, 'config', 'filter.up.clean', 'sed s/longer-text/text/');
    const run = await auto(p, 'git status --porcelain; cat a.up').exited;
    expect(lastOutput(run)).toMatch(/^longer-text/);
    expect(promptOf(p.server.requests[0])).toContain('on longhaul/night, clean');
    expect(git(reportOf(run).worktree.folder, 'status', '--porcelain')).toBe('');
  });

  test('a setup that the sandbox stops names the setting, to the user and the model', async () => {
    const p = await repository({}, { config: '[hooks]\nsetup = "touch ~/x"', script: ['Done.'] });
    const remedy = /did not finish[^]*`\[sandbox\] write`/;
    expect((await auto(p, 'Work').exited).stdout).toMatch(remedy);
    expect(promptOf(p.server.requests[0])).toMatch(remedy);
  });

  test("a deny rule hides the checkout's copy too, and does not hinder git", async () => {
    const files = { 'k.private': SECRET, 'vault/k': SECRET, '.gitignore': '.env' };
    const config = '[permissions]\ndeny = ["read(*.private)", "read(vault/**)", "read(.env)"]';
    const p = await repository(files, { config });
    p.write('.env', SECRET);
    const read = `for at in . ${p.cwd}; do cat $at/k.private $at/vault/k $at/.env; done`;
    const work = 'touch b && git add -A && git commit -qm b && git rebase -qf main && touch c';
    const run = await auto(p, `# Work\necho '${read}' | sh; ${work}`).exited;

    expect(lastOutput(run)).not.toMatch(SECRET);
    expect(lastOutput(run)).toContain(`${p.cwd}/.env: Permission denied`);
    expect(subjects(p)).toBe('# Work\nb\n');
    expect(git(p.cwd, 'diff', '--name-only', 'main', 'longhaul/night')).toBe('b\nc\n');
    expect(git(reportOf(run).worktree.folder, 'ls-files', '-t')).not.toMatch(/^S/m);
  });

  test('an interrupted run is committed too, and a killed one by its resume', async () => {
    const p = await repository();
    const cutShort = async (name, signal) => {
      const run = auto(p, 'touch b; echo ready; sleep 600', name);
      await run.next('tool.output');
      run.child.kill(signal);
      await run.exited;
    };
    await cutShort('stopped', 'SIGTERM');
    await cutShort('killed', 'SIGKILL');
    expect(subjects(p, 'killed')).toBe('');
    expect((await p.longhaul('run', '--continue', '--auto')).code).toBe(0);
    expect(subjects(p, 'stopped')).toMatch(/^Unfinished: touch b/);
    expect(subjects(p, 'killed')).toMatch(/^touch b/);
  });

  test.each([
    ['a merge', 'git merge main', '--auto', /`git merge` is under way/],
    ['a rebase', 'git rebase main', '--yes', /is off longhaul.night/],
  ])('no later run commits the conflicts of %s', async (_, command, mode, warning) => {
    const p = await repository();
    await auto(p, 'echo ours > a').exited;
    writeFileSync(join(p.cwd, 'a'), 'theirs\n');
    git(p.cwd, 'commit', '-qam', 'theirs');
    await auto(p, command).exited;
    expect((await p.longhaul('run', 'true', mode, '--worktree', 'night')).stderr).toMatch(warning);
    expect(git(p.cwd, 'show', 'longhaul/night:a')).toBe('ours\n');
  });

  test('a commit that git kept out is not claimed, and a resume brings it', async () => {
    const p = await repository();
    await auto(p, 'true').exited;
    const lock = join(p.cwd, '.git/worktrees/night/index.lock');
    writeFileSync(lock, '');
    const run = await auto(p, 'touch b').exited;
    expect([reportOf(run).worktree.commit, subjects(p)]).toEqual([undefined, '']);
    const [, resume] = /To go on from them: longhaul ([\w -]+)/.exec(run.stdout);
    rmSync(lock);
    await p.longhaul(...resume.split(' '));
    expect(subjects(p)).toBe('touch b\n');
  });

  test("four at once each commit, serve on the same port, and see no other's folder", async () => {
    const p = await repository();
    const names = ['w1', 'w2', 'w3', 'w4'];
    const serve = `http.createServer((_, r) => r.end(process.cwd())).listen(5173, () => console.log())`;
    const task = `node -e "${serve}" > /tmp/log & until [ -s /tmp/log ]; do sleep 0.05; done
      echo ready; until [ -e go ]; do sleep 0.05; done; rm go
      for n in 1 2 3 4 5; do curl -s localhost:5173 > $n; git add $n; git commit -qm $n; done
      ls -A .. > seen`;
    const runs = names.map((name) => auto(p, task, name));
    const areReady = () => runs.every((run) => run.events('tool.output').length > 0);
    await waitFor(areReady, { timeoutMs: 50_000 });
    const folders = runs.map((run) => run.events('session.created')[0].cwd);
    for (const folder of folders) writeFileSync(join(folder, 'go'), '');

    for (const [i, name] of names.entries()) {
      const run = await runs[i].exited;
      const warnings = run.events('notice.raised').filter(({ level }) => level === 'warning');
      expect([run.code, warnings, subjects(p, name).match(/\n/g).length]).toEqual([0, [], 6]);
      expect(contentsOf(folders[i])).toMatchObject({ 5: folders[i], seen: `${name}\n` });
    }
    git(p.cwd, 'fsck', '--strict');
  });
});
