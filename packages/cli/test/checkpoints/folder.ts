import { afterTest, scratchDir } from '@longhaul/testkit';
import { execFileSync, execSync } from 'node:child_process';
import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { CheckpointStore } from '../../src/features/checkpoints/store/store.js';
import { undoOrRedo } from '../../src/features/checkpoints/undo.js';

const GIT_ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
const AUTHOR = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];

export const git = (cwd, ...args) =>
  execFileSync('git', [...AUTHOR, ...args], { cwd, env: GIT_ENV, encoding: 'utf8', stdio: 'pipe' });

/** Makes the folder a repository, with all that is in it committed. */
export function commitAll(cwd) {
  git(cwd, 'init', '-q', '-b', 'main');
  git(cwd, 'add', '-A');
  git(cwd, 'commit', '-qm', 'Start', '--allow-empty');
}

/** Every file's bytes and every link's target, by path. A program's path ends in a star. */
export function contentsOf(folder, prefix = '') {
  const contents = {};
  for (const name of readdirSync(folder).filter((name) => name !== '.git')) {
    const path = join(folder, name);
    const stats = lstatSync(path);
    if (stats.isDirectory()) Object.assign(contents, contentsOf(path, `${prefix}${name}/`));
    else if (stats.isSymbolicLink()) contents[prefix + name] = `-> ${readlinkSync(path)}`;
    else contents[prefix + name + (stats.mode & 0o100 ? '*' : '')] = readFileSync(path, 'latin1');
  }
  return contents;
}

/** A folder with a store of checkpoints, and the moves of an agent and a user in it. */
export function folder(files = {}, overrides = {}) {
  const home = scratchDir();
  const root = join(home, "Zoë's project");
  renameSync(scratchDir(files), root);
  const env = { PATH: process.env.PATH, HOME: home };
  const problems = [];
  const onUnscanned = (error) => problems.push(error.message);
  const options = { dir: join(home, 'sessions/1'), root, env, onUnscanned, ...overrides };
  let [step, turns] = [0, 0];

  const it = {
    home,
    root,
    options,
    problems,
    store: undefined,
    /** As another process would, after this one was killed. */
    reopen() {
      it.store?.close();
      const store = (it.store = new CheckpointStore(options));
      afterTest(() => store.close());
      return it.store.recover(step);
    },
    at: (path) => resolve(root, path),
    sh: (command) => execSync(command, { cwd: root, env: GIT_ENV, encoding: 'utf8' }),
    contents: () => contentsOf(root),
    /** Writes as a file tool does. */
    edit(path, content) {
      it.store.noteEdit(it.at(path));
      mkdirSync(dirname(it.at(path)), { recursive: true });
      writeFileSync(it.at(path), content);
    },
    /** A step with no checkpoint after it. Its work is a shell command or a function. */
    work(work) {
      it.store.noteWork(++step);
      return typeof work === 'string' ? it.sh(work) : work();
    },
    begin: () => it.store.take({ step, by: 'user', opens: ++turns }),
    take: () => it.store.take({ step, by: 'agent' }),
    /** A turn with a checkpoint after each step. */
    async turn(...steps) {
      await it.begin();
      for (const work of steps) {
        it.work(work);
        await it.take();
      }
    },
    async undo(request = {}) {
      await it.store.take({ step, by: 'user' });
      const context = { lastStep: step, nameOf: (path) => path };
      return undoOrRedo(it.store, { action: 'undo', ...request }, context);
    },
    redo: (request = {}) => it.undo({ action: 'redo', ...request }),
    changed: async (range?) => (await it.store.changes(range)).map(({ path }) => path),
  };
  it.reopen();
  return it;
}
