import { messageOf } from '../../base/errors.js';
import type { Session } from '../../session/session.js';
import { Runner } from '../../workspace/runner.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { Worktree } from '../../workspace/worktree.js';
import { CheckpointReader } from '../checkpoints/store/reader.js';
import { nameList } from '../checkpoints/wording.js';
import { commitMessage } from '../commits/message.js';
import { refuseUnfinished } from '../commits/unfinished.js';

interface Options {
  session: Session;
  workspace: Workspace;
}

/** Commits all that a run has left in its worktree. Gives the commit, if there was anything. */
export async function commitLeftovers(
  { branch, folder }: Worktree,
  title: string,
  options: Options,
) {
  const { session, workspace } = options;
  await refuseUnfinished(folder, workspace);
  const runner = new Runner(folder, workspace);
  const status = [
    'status',
    '--porcelain=v2',
    '--branch',
    '--untracked-files',
    '--no-renames',
    '-z',
  ];
  const lines = (await runner.git(status)).split('\0');
  const head = lines.find((line) => line.startsWith('# branch.head '))?.split(' ')[2];
  if (head !== branch) throw new Error(`It is no longer on ${branch}, but on ${head}.`);

  const isIn = (line: string, path: string) =>
    path.endsWith('/') ? line.startsWith(`? ${path}`) : line === `? ${path}`;
  const litter = ignoredByFailedTasks(options).filter((it) => lines.some((line) => isIn(line, it)));
  if (litter.length > 0) {
    const why = 'a task that was rolled back left them, and had git ignore them';
    session.notice('warning', `Not committed, as ${why}: ${nameList(litter)}.`);
  }
  const isWork = (line: string) => /^[^#]/.test(line) && !litter.some((it) => isIn(line, it));
  if (!lines.some(isWork)) return undefined;

  // One file that git cannot take, such as a repository with no commit, must not keep out the rest.
  const input = ['.', ...litter.map((path) => `:(exclude,literal)${path}`)].join('\0');
  const add = ['add', '--all', '--ignore-errors', '--pathspec-from-file=-', '--pathspec-file-nul'];
  await runner
    .git(add, { input })
    .catch((error: unknown) =>
      session.notice('warning', `Some files are left out of the commit. ${messageOf(error)}`),
    );
  await runner.commit(commitMessage(session, title));
  return runner.git(['rev-parse', '--short', 'HEAD']);
}

/** A rollback cannot remove these, and it may take away the rule that ignored them. */
function ignoredByFailedTasks({ session, workspace }: Options): string[] {
  const ends = session.state.outcomes.flatMap((it) =>
    it.reason === 'done' ? [] : (it.attempt?.to ?? []),
  );
  if (ends.length === 0) return [];
  const reader = new CheckpointReader({ dir: session.stored.dir, env: workspace.env });
  return [...new Set(ends.flatMap((id) => reader.scanAt(id)?.ignored ?? []))];
}
