import { join } from 'node:path';
import { gitFolders, textOf } from '../../base/repository.js';
import { branchOf } from '../../workspace/branch.js';

/** Whether a call may have stashed changes. To put one of them back would make the pop fail. */
export const mayStash = (args: unknown) => /\bgit\b.*\bstash\b/.test(JSON.stringify(args ?? ''));

/** Whether a stash was made on the checkout's branch since then, and is still there. */
export function hasStashSince(root: string, time: number): boolean {
  const log = textOf(join(gitFolders(root).shared, 'logs/refs/stash'));
  return [...log.matchAll(/> (\d+) \S+\t(?:WIP on|On) ([^:]+):/g)].some(
    ([, seconds, branch]) =>
      Number(seconds) >= Math.floor(time / 1000) && branch === branchOf(root),
  );
}
