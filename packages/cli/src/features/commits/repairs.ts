import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gitFolders } from '../../base/repository.js';
import type { WorkStart } from '../../session/records.js';
import { askGit } from '../../workspace/git.js';
import { Runner } from '../../workspace/runner.js';
import type { Workspace } from '../../workspace/workspace.js';
import { hasStashSince } from './stash.js';
import { unfinishedIn } from './unfinished.js';

// What a piece of work can do to a repository, besides making commits.

/** The commits that it began on, and that HEAD no longer has. */
async function lostCommits(root: string, { env }: Workspace, { head }: WorkStart) {
  const args = ['rev-list', '--abbrev-commit', '--max-count=10', `HEAD..${head}`, '--'];
  return head ? (await askGit(root, env, args)).split('\n').filter(Boolean) : [];
}

/** Where earlier work may have gone, that neither the folder nor the branch has now. */
export async function warningsAfter(root: string, workspace: Workspace, start: WorkStart) {
  const lost = unfinishedIn(root, workspace) ? [] : await lostCommits(root, workspace, start);
  return [
    lost.length > 0 &&
      `Earlier commits were dropped, rewritten or left behind, and HEAD no longer has them: ${lost.join(', ')}.`,
    hasStashSince(root, start.time) &&
      'Changes were stashed, and not popped. See `git stash list`.',
  ].filter((warning) => warning !== false);
}

/** Goes back to the branch that it began on, and to any commits that it dropped. No file is touched. */
export async function returnToStart(root: string, workspace: Workspace, start: WorkStart) {
  const { branch, head } = start;
  if (!branch || !head) return;
  const runner = new Runner(root, workspace);
  const hasLeft = (await runner.git(['branch', '--show-current'])) !== branch;
  if (hasLeft) await runner.git(['symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
  const hasLost = (await lostCommits(root, workspace, start)).length > 0;
  if (hasLeft || hasLost) await runner.git(['reset', '--quiet', hasLost ? head : 'HEAD', '--']);
}

/** A git that was killed between these times has left its lock, and no commit could be made. */
export function removeStaleLock(root: string, from: number, to: number): void {
  const lock = join(gitFolders(root).own, 'index.lock');
  const made = statSync(lock, { throwIfNoEntry: false })?.ctimeMs ?? 0;
  if (from <= made && made <= to) rmSync(lock);
}
