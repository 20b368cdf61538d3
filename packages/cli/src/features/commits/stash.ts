import { join } from 'node:path';
import { projectRoot } from '../../base/project.js';
import { gitFolders, textOf } from '../../base/repository.js';
import { branchOf } from '../../workspace/branch.js';

/** Whether a stash was made on the checkout's branch since then, and is still there. */
export function hasStashSince(cwd: string, time: number): boolean {
  const log = textOf(join(gitFolders(projectRoot(cwd)).shared, 'logs/refs/stash'));
  return [...log.matchAll(/> (\d+) \S+\t(?:WIP on|On) ([^:]+):/g)].some(
    ([, seconds, branch]) => Number(seconds) >= Math.floor(time / 1000) && branch === branchOf(cwd),
  );
}
