import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isRepository, projectRoot } from '../base/project.js';
import { gitFolders } from '../base/repository.js';

// Read from git's own files: no process starts, and nothing of the project's runs.

/** The folder that has the checkout's `HEAD`. */
export function gitFolderOf(cwd: string): string | undefined {
  return isRepository(cwd) ? gitFolders(projectRoot(cwd)).own : undefined;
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
