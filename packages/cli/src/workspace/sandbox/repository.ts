import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readlinkSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { textOf } from '../../base/repository.js';
import { isWithin, realPath, statusOf, type Bounds } from './bounds.js';

export const GITS_OWN =
  "git's hooks and config can start programs outside the sandbox, so no setting opens them";
const sharedIn = (common: string) =>
  'in a worktree, the sandbox lets git commit to the current branch, but make no other branch, ' +
  `tag or stash. The user can add ${common} to \`[sandbox] write\``;

/** What git reads from a repository to learn which programs to run. */
export const CONFIGS = ['config', 'config.worktree'];

/** The stores that a stand-in reads from the real repository, and only adds to in its own. */
export const BORROWED = ['objects', 'lfs'];

/** Runs the user's git to read or edit a config, which starts no other program. */
export type GitConfig = (cwd: string, ...args: string[]) => string;

export function gitConfig(git: string | undefined, env: NodeJS.ProcessEnv): GitConfig {
  const options = { env, encoding: 'utf8', timeout: 5000 } as const;
  return (cwd, ...args) =>
    (git && spawnSync(git, ['config', '--null', ...args], { ...options, cwd }).stdout) || '';
}

/** The nearest `.git` at or above the folder. */
export function nearestDotGit(folder: string): string | undefined {
  const path = join(folder, '.git');
  if (statusOf(path)) return path;
  return folder === '/' ? undefined : nearestDotGit(dirname(folder));
}

/** The folder that a `.git` is or points to, and the one that holds its objects and config. */
export function realGitFolders(dotGit: string): { own: string; common: string } {
  const pointer = /^gitdir: (.+)/.exec(textOf(dotGit))?.[1];
  const own = realPath(pointer ? resolve(dirname(dotGit), pointer) : dotGit);
  return { own, common: realPath(resolve(own, textOf(join(own, 'commondir')))) };
}

/**
 * Opens as much of the repository as a commit needs, where that lies outside the project. An
 * earlier run may have written the project's `.git`, so what it points to has to point back.
 */
export function allowCommits(
  bounds: Bounds,
  project: string,
  granted: string[],
  standIn?: { folder: string; branch: string },
): void {
  const dotGit = nearestDotGit(project);
  if (!dotGit) return;
  const { own, common } = realGitFolders(dotGit);
  if (isWithin(project, own)) return;
  const pointsBack = (text: string | undefined, to: string) => text && resolve(own, text) === to;
  const checkout = /^\s*worktree = (.+)/m.exec(textOf(join(own, 'config')))?.[1];
  if (own === dotGit || pointsBack(checkout, dirname(dotGit))) return bounds.set(own, 'write');
  if (!pointsBack(textOf(join(own, 'gitdir')), dotGit)) return;
  if (dirname(own) !== join(common, 'worktrees')) return;
  if (granted.some((folder) => isWithin(folder, common))) return bounds.set(own, 'write');

  const shared = sharedIn(common);
  // Git locks packed-refs to delete any ref, so it needs a folder in which to make that lock.
  bounds.set(common, 'private', shared);
  for (const name of [...readdirSync(common), 'packed-refs']) {
    const reason = [...CONFIGS, 'hooks'].includes(name) ? GITS_OWN : shared;
    if (!name.endsWith('.lock')) bounds.set(join(common, name), 'read', reason);
  }
  const head = textOf(join(own, 'HEAD'));
  const branch = /^ref: (refs\/heads\/(?!.*\.\.).+)/.exec(head)?.[1] ?? standIn?.branch;
  const branches = branch && !statusOf(join(common, 'reftable')) ? [dirname(branch)] : [];
  const refs = branches.flatMap((folder) => [folder, join('logs', folder)]);
  bounds.needed.push(...refs.map((name) => join(common, name)));
  const optional = ['reftable', 'rr-cache'].filter((name) => statusOf(join(common, name)));
  const written = [relative(common, own), ...refs, ...BORROWED, ...optional];
  if (!standIn) {
    for (const name of [...written, 'packed-refs.lock']) bounds.set(join(common, name), 'write');
    return bounds.protect(join(common, 'objects/pack'), shared);
  }

  for (const name of written)
    bounds.set(join(common, name), 'private', shared, join(standIn.folder, name));
  // With no log of them, a `git stash pop` after a refused push cannot take one of the user's stashes.
  bounds.set(join(common, 'logs'), 'private', shared);
  for (const name of BORROWED) {
    bounds.set(join(common, 'borrowed', name), 'read', shared, join(common, name));
  }
  bounds.set(join(common, 'objects/info'), 'read', shared, join(standIn.folder, 'info'));
  // A submodule's repository is the worktree's alone, and git on the host has to find it.
  if (statusOf(join(project, '.gitmodules'))) {
    bounds.needed.push(join(own, 'modules'));
    bounds.set(join(own, 'modules'), 'write');
  }
}

/**
 * The command that has git pass over the tracked files that the bounds hide, or look at them again.
 * Git takes a file that it cannot read for changed, and then neither adds, stashes nor rebases.
 */
export function passOverHidden(bounds: Bounds, project: string, passes: boolean) {
  const hidden = bounds.rules.filter((it) => it.access === 'none' && isWithin(project, it.path));
  if (hidden.length === 0) return undefined;
  const flag = passes ? '--skip-worktree' : '--no-skip-worktree';
  const script = `git --literal-pathspecs ls-files -z -- "$@" | git update-index -z ${flag} --stdin`;
  return ['sh', '-c', script, 'sh', ...hidden.map(({ path }) => path)];
}

/** Protects what a repository's own folder holds that could make git run a program. */
export function protectRepository(bounds: Bounds, folder: string): void {
  for (const name of ['config', 'commondir']) freeze(bounds, join(folder, name));
  for (const name of ['config.worktree', 'gitdir', 'worktrees']) {
    if (statusOf(join(folder, name))) freeze(bounds, join(folder, name));
  }
  if (!statusOf(join(folder, 'commondir'))) protectHooks(bounds, join(folder, 'hooks'));
}

/** Protects every file from which git takes its config here, and the hooks that those name. */
export function protectConfigured(bounds: Bounds, project: string, home: string, git: GitConfig) {
  const top = dirname(nearestDotGit(project) ?? join(project, '.git'));
  const expand = (from: string, path: string) => resolve(from, path.replace(/^~(?=\/)/, home));
  const entries = git(top, '--list', '--show-origin').matchAll(/file:([^\0]*)\0([^\0]*)\0/g);
  for (const [, origin = '', entry = ''] of entries) {
    const [key = '', value = ''] = entry.split('\n');
    const file = resolve(top, origin);
    freeze(bounds, file);
    if (/^include(if\..*)?\.path$/.test(key)) freeze(bounds, expand(dirname(file), value));
    if (key === 'core.hookspath' && value) protectHooks(bounds, expand(top, value));
    if (key === 'core.fsmonitor' && value.includes('/')) freeze(bounds, expand(top, value));
  }
}

/** Keeps a path as it is: a file or a folder, a link and its target, or nothing at all. */
export function freeze(bounds: Bounds, path: string, reason = GITS_OWN): void {
  const place = join(realPath(dirname(path)), basename(path));
  const status = statusOf(place);
  if (bounds.isWritable(place)) {
    if (!status) bounds.watched.set(place, undefined);
    else if (status.isSymbolicLink()) bounds.watched.set(place, readlinkSync(place));
  }
  bounds.protect(place, reason);
}

function protectHooks(bounds: Bounds, folder: string): void {
  try {
    if (!statusOf(folder) && bounds.isWritable(realPath(folder))) {
      mkdirSync(folder, { recursive: true });
    }
    // A hook is often a link to a script of the project's.
    for (const name of readdirSync(folder)) {
      if (statusOf(join(folder, name))?.isSymbolicLink()) {
        bounds.protect(join(folder, name), GITS_OWN);
      }
    }
  } catch {
    // It is no folder, such as /dev/null, and so holds no hooks.
  }
  freeze(bounds, folder);
}
