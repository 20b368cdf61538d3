import { rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { projectRoot } from '../../base/project.js';
import { gitFolders } from '../../base/repository.js';
import { hostGit } from '../../workspace/git.js';
import { Runner } from '../../workspace/runner.js';
import type { Workspace } from '../../workspace/workspace.js';
import { isUnsaved, LINK, modeOf, type Change } from '../checkpoints/store/versions.js';
import { refuseUnfinished } from './unfinished.js';

export interface OwnCommit {
  message: string;
  /** What the agent did. The paths are relative to the repository's root. */
  changes: Change[];
  content(version: string): Buffer;
  /** The commit that was checked out before those changes, if there was one. */
  head?: string;
  /** A change of Longhaul's own, to be made to the committed copy of a file. */
  edit?: { path: string; apply(committed: Buffer): Buffer };
  /** Stops the repository's hooks, which may run a whole test suite. */
  signal?: AbortSignal;
}

/**
 * Commits the agent's changes and none of the user's, through an index of its own. Doing it twice
 * makes one commit. It gives the files that it left out: those in which the two are `mixed`, and those
 * that lie in a `nested` repository.
 */
export async function commitOwn(root: string, workspace: Workspace, work: OwnCommit) {
  const runner = new Runner(root, workspace);
  const gitDir = gitFolders(root).own;
  const onHost = (path: string) => workspace.environment.hostPath(path);
  await refuseUnfinished(root, workspace);
  const index = join(gitDir, 'longhaul-index');
  const env = { GIT_INDEX_FILE: index };
  const fields = async (...args: string[]) => (await runner.git(args)).split('\0').filter(Boolean);

  /** Each file's `MODE ID`. */
  async function filesOf(commit: string): Promise<Map<string, string>> {
    const entries = await fields('ls-tree', '-r', '-z', commit).catch(() => []);
    const parts = entries.map((entry) => /^(\d+) \w+ (\w+)\t(.*)/s.exec(entry) ?? []);
    return new Map(parts.map(([, mode, id, path = '']) => [path, `${mode} ${id}`]));
  }
  // These two pass a file through the repository's filters and line ends, as git itself would.
  const checkedOut = (path: string, version: string) =>
    runner.bytes(['git', 'cat-file', '--filters', `--path=${path}`, version.slice(7)]);
  const checkedIn = async (path: string, like: string, input: Buffer) =>
    `${modeOf(like)} ${await runner.git(['hash-object', '-w', `--path=${path}`, '--stdin'], { input })}`;

  /** What to commit of a file that differed from its commit at the start: all, a part, or nothing. */
  async function ownPart(path: string, before: string, after: string, committed?: string) {
    if (!committed || [before, after].some(isUnsaved)) return undefined;
    const old = await checkedOut(path, committed);
    const asSaved = async (version: string) => work.content(version);
    // A file on disk may have line ends that git accepts, and would not itself have written.
    const asGitWrites = async (version: string) =>
      checkedOut(path, await checkedIn(path, version, work.content(version)));
    for (const read of [asSaved, asGitWrites]) {
      const base = await read(before);
      if (old.equals(base)) return 'all';
      if (modeOf(after) === LINK) return undefined;
      const merged = await merge(workspace, [old, base, await read(after)]);
      if (merged) return checkedIn(path, after, merged);
    }
    return undefined;
  }

  // Git's own list leaves out what is ignored, lies in another repository, or is committed already.
  const status = await fields(
    '--no-optional-locks',
    'status',
    '--porcelain',
    '-z',
    '-uall',
    '--no-renames',
  );
  const uncommitted = new Set(status.map((line) => line.slice(3)));
  const atStart = work.head ? await filesOf(work.head) : new Map<string, string>();
  const isNested = (path: string) => {
    const repository = relative(root, projectRoot(dirname(resolve(root, path))));
    return uncommitted.has(repository) || uncommitted.has(`${repository}/`);
  };
  const [whole, mixed, nested]: [string[], string[], string[]] = [[], [], []];
  const parts = new Map<string, string>();
  for (const { path, before, after } of work.changes) {
    if (!uncommitted.has(path) && isNested(path)) nested.push(path);
    if (!uncommitted.has(path) || path === work.edit?.path) continue;
    const committed = atStart.get(path);
    const isAllOurs = before === null || after === null || before === committed;
    const part = isAllOurs ? 'all' : await ownPart(path, before, after, committed);
    if (part === 'all') whole.push(path);
    else if (part) parts.set(path, part);
    else mixed.push(path);
  }

  const atHead = await filesOf('HEAD');
  const edited = work.edit && atHead.get(work.edit.path);
  if (work.edit && edited) {
    const { path, apply } = work.edit;
    parts.set(path, await checkedIn(path, edited, apply(await checkedOut(path, edited))));
  }
  const list = (lines: string[]) => lines.map((line) => `${line}\0`).join('');
  const paths = [...whole, ...parts.keys()];
  if (paths.length === 0) return { mixed, nested };

  const clear = () =>
    [index, `${index}.lock`].forEach((file) => rmSync(onHost(file), { force: true }));
  try {
    clear();
    // Made from the real index, whose dates spare git from reading every file.
    if (atHead.size > 0)
      await runner.git(['read-tree', '--reset', `--index-output=${index}`, 'HEAD']);
    const update = ['update-index', '--add', '--remove', '--replace', '-z'];
    await runner.git([...update, '--stdin'], { env, input: list(whole) });
    const entries = [...parts].map(([path, version]) => `${version}\t${path}`);
    await runner.git([...update, '--index-info'], { env, input: list(entries) });
    const staged = await runner.git(['diff', '--cached', '--name-only'], { env });
    if (staged) await runner.commit(work.message, { env, signal: work.signal });
  } finally {
    clear();
  }
  await runner.unstage(paths);
  return { mixed, nested };
}

/** The first text, with the changes that lead from the second to the third; none if they collide. */
async function merge({ dataDir, env }: Workspace, texts: Buffer[]): Promise<Buffer | undefined> {
  const files = texts.map((text, i) => {
    const file = join(dataDir, `merging-${i}`);
    writeFileSync(file, text, { mode: 0o600 });
    return file;
  });
  const args = ['merge-file', '--stdout', ...files];
  const { exitCode, stdout } = await hostGit(dataDir, args, { cwd: dataDir, env });
  for (const file of files) rmSync(file);
  return exitCode === 0 ? stdout : undefined;
}
