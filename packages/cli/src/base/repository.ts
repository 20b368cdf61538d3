import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

/**
 * Where git keeps a checkout's own files, such as its index, and those that all the worktrees of
 * its repository share. They are found without git, which may be missing.
 */
export function gitFolders(checkout: string): { own: string; shared: string } {
  const dotGit = join(checkout, '.git');
  const own = resolve(checkout, pointerIn(dotGit)?.replace(/^gitdir: /, '') ?? dotGit);
  return { own, shared: resolve(own, pointerIn(join(own, 'commondir')) ?? '.') };
}

function pointerIn(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8').trimEnd();
  } catch {
    return undefined;
  }
}
