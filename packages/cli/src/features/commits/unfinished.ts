import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { gitFolders, textOf } from '../../base/repository.js';
import { Runner } from '../../workspace/runner.js';
import type { Workspace } from '../../workspace/workspace.js';

/** The file that git keeps while each of its commands waits to be continued. The first one counts. */
const SIGNS = {
  'rebase-apply/applying': 'am',
  'rebase-apply': 'rebase',
  'rebase-merge': 'rebase',
  MERGE_HEAD: 'merge',
  REVERT_HEAD: 'revert',
  CHERRY_PICK_HEAD: 'cherry-pick',
  sequencer: 'cherry-pick',
};

/** Where the host finds the git folder that commands see. */
const gitFolderOf = (root: string, { environment }: Workspace) =>
  environment.hostPath(gitFolders(root).own);

/** The command of git's that has been begun in a checkout, and not finished. */
export function unfinishedIn(root: string, workspace: Workspace): string | undefined {
  const folder = gitFolderOf(root, workspace);
  return Object.entries(SIGNS).find(([name]) => existsSync(join(folder, name)))?.[1];
}

/** A commit of Longhaul's would conclude it in a way that nobody chose, conflict markers and all. */
export async function refuseUnfinished(root: string, workspace: Workspace): Promise<void> {
  const command = unfinishedIn(root, workspace);
  if (command) throw new Error(`A \`git ${command}\` is under way.`);
  if (await new Runner(root, workspace).git(['ls-files', '--unmerged'])) {
    throw new Error('There is a merge conflict that is not resolved.');
  }
}

/** Has git forget it, and go back to the branch that it began on. No file is touched. */
export async function quitUnfinished(root: string, workspace: Workspace): Promise<void> {
  const command = unfinishedIn(root, workspace);
  if (!command) return;
  const folder = gitFolderOf(root, workspace);
  const branch = ['rebase-merge', 'rebase-apply']
    .map((name) => textOf(join(folder, name, 'head-name')))
    .find((name) => name.startsWith('refs/heads/'));
  const runner = new Runner(root, workspace);
  await runner.git([command, '--quit']);
  if (branch) await runner.git(['symbolic-ref', 'HEAD', branch]);
}
