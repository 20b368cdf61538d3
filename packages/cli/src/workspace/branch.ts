import { readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { projectRoot } from '../base/project.js';

// Read from git's own files: no process starts, and nothing of the project's runs.

/** The folder that has the checkout's `HEAD`. In a worktree, `.git` is a file that names it. */
export function gitFolderOf(cwd: string): string | undefined {
  const root = projectRoot(cwd);
  const dotGit = join(root, '.git');
  try {
    if (statSync(dotGit).isDirectory()) return dotGit;
    return resolve(root, readFileSync(dotGit, 'utf8').replace('gitdir:', '').trim());
  } catch {
    return undefined;
  }
}

/** The branch that is checked out, or else the start of the commit's id. */
export function branchOf(cwd: string): string | undefined {
  const folder = gitFolderOf(cwd);
  try {
    const head = folder ? readFileSync(join(folder, 'HEAD'), 'utf8') : '';
    // A repository in the reftable format has a stand-in here, whose name begins with a dot.
    return /^ref: refs\/heads\/([^.].*)/.exec(head)?.[1] ?? /^[\da-f]{7}/.exec(head)?.[0];
  } catch {
    return undefined;
  }
}
