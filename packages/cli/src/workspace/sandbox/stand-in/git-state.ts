import { writeFileSync } from 'node:fs';

export type Git = (args: string[], input?: string) => Promise<string>;

/** What git notes while a merge, a cherry-pick or a revert waits to be committed. */
export const PENDING = ['MERGE_HEAD', 'MERGE_AUTOSTASH', 'CHERRY_PICK_HEAD', 'REVERT_HEAD'];
const ID = /^[\da-f]{40,64}$/;
const CHANGE = /^:\d+ (\d+) \w+ (\w+) \w+\t(.+)/gm;
const UNMERGED = /^(\d+) (\w+) ([123])\t(.+)/gm;
/** Paths stay in git's quotes from end to end, since one need not be text. */
const QUOTED = ['-c', 'core.quotePath=true'];

/** Where a worktree stands. A commit that is not there is the empty string. */
export interface Position {
  /** The branch that is checked out, if one is. */
  ref: string;
  head: string;
  /** Of the branch that the run works on. */
  tip: string;
  /** In the order of `PENDING`. */
  pending: string[];
}

/** A line of the index. The mode `000000` takes the path out of it. */
interface Entry {
  mode: string;
  id: string;
  stage: string;
  path: string;
}

/** All that leaves a stand-in. It comes from the sandbox, so any of it may be forged. */
export interface GitState extends Position {
  /** Where the index differs from HEAD. */
  staged: Entry[];
  /** What git will propose for the pending commit. */
  message: string;
  /** All that is being merged, of which `pending` has only the first. */
  merging: string[];
  refs: string[];
}

export const checkedOut = async (git: Git) => (await git(['symbolic-ref', '-q', 'HEAD'])).trim();

export async function positionOf(git: Git, branch: string): Promise<Position> {
  const names = ['HEAD', branch, ...PENDING].map((name) => `${name}^{commit}`);
  const [ref, [head = '', tip = '', ...pending]] = await Promise.all([
    checkedOut(git),
    resolve(git, names),
  ]);
  return { ref, head, tip, pending };
}

export async function refsOf(git: Git): Promise<string[]> {
  const kinds = ['refs/heads', 'refs/tags', 'refs/stash'];
  return (await git(['for-each-ref', '--format=%(refname)', ...kinds])).split('\n').slice(0, -1);
}

/** `read` gives a file of the worktree's git folder. */
export async function stateOf(
  git: Git,
  branch: string,
  read: (name: string) => Promise<string>,
): Promise<GitState> {
  const [position, refs, changes, unmerged] = await Promise.all([
    positionOf(git, branch),
    refsOf(git),
    git([...QUOTED, 'diff-index', '--cached', '--ita-invisible-in-index', 'HEAD', '--']),
    git([...QUOTED, 'ls-files', '--unmerged']),
  ]);
  const staged = [
    ...[...changes.matchAll(CHANGE)].map(([, mode, id, path]) => [mode, id, '0', path]),
    ...[...unmerged.matchAll(UNMERGED)].map((match) => match.slice(1)),
  ].map(([mode = '', id = '', stage = '', path = '']) => ({ mode, id, stage, path }));
  const isPending = position.pending.some(Boolean);
  const [message = '', heads = ''] = isPending
    ? await Promise.all(['MERGE_MSG', 'MERGE_HEAD'].map(read))
    : [];
  const merging = heads.split('\n').filter((line) => ID.test(line));
  return { ...position, staged, message, merging, refs };
}

/** The objects that a repository needs to hold this state, each named with its type. */
export function objectsOf({ head, tip, pending, merging, staged }: GitState): string[] {
  const files = staged.filter(({ mode }) => !['000000', '160000'].includes(mode));
  return [
    ...[head, tip, ...pending, ...merging].filter(Boolean).map((id) => `${id}^{commit}`),
    ...files.map(({ id }) => `${id}^{blob}`),
  ];
}

/** Moves a worktree's HEAD, branch and index to a state. Its files are not touched. */
export async function restore(git: Git, branch: string, own: string, from: Position, to: GitState) {
  // An index that names a missing object would stop `git gc` in the whole repository.
  if ((await resolve(git, objectsOf(to))).includes('')) throw new Error('An object is missing.');
  const isOnBranch = to.ref === branch;
  if (isOnBranch && !from.ref) await git(['symbolic-ref', 'HEAD', branch]);
  if (!isOnBranch && from.ref) await git(['update-ref', '--no-deref', 'HEAD', from.head]);
  // The reset would move it to the user's own list of stashes.
  const autostash = from.pending[PENDING.indexOf('MERGE_AUTOSTASH')];
  if (autostash) await git(['update-ref', '--no-deref', '-d', 'MERGE_AUTOSTASH']);
  await git(['reset', '--quiet', '--mixed', '--no-recurse-submodules', to.head]);
  if (!isOnBranch && to.tip !== from.tip) await git(['update-ref', branch, to.tip, from.tip]);

  const entries = to.staged.map(({ mode, id, stage, path }) => `${mode} ${id} ${stage}\t${path}\n`);
  if (entries.length > 0) await git(['update-index', '--index-info'], entries.join(''));
  for (const [i, name] of PENDING.entries()) {
    const id = to.pending[i];
    if (id && name !== 'MERGE_HEAD') await git(['update-ref', '--no-deref', name, id]);
  }
  if (to.merging.length > 0) writeFileSync(`${own}/MERGE_HEAD`, `${to.merging.join('\n')}\n`);
  if (to.message) writeFileSync(`${own}/MERGE_MSG`, to.message);
}

async function resolve(git: Git, names: string[]): Promise<string[]> {
  const input = names.map((name) => `${name}\n`).join('');
  const lines = (await git(['cat-file', '--batch-check=%(objectname)'], input)).split('\n');
  return names.map((_, i) => ID.exec(lines[i] ?? '')?.[0] ?? '');
}
