import { readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';

/**
 * Where git keeps a checkout's own files, such as its index, and those that all the worktrees of
 * its repository share. They are found without git, which may be missing.
 */
export function gitFolders(checkout: string): { own: string; shared: string } {
  const dotGit = join(checkout, '.git');
  const own = resolve(checkout, textOf(dotGit).replace(/^gitdir: /, '') || dotGit);
  return { own, shared: resolve(own, textOf(join(own, 'commondir'))) };
}

/** A small file's text. Nothing else is opened, since a named pipe would block. */
export function textOf(path: string): string {
  try {
    const status = statSync(path);
    return status.isFile() && status.size < 1e6 ? readFileSync(path, 'utf8').trimEnd() : '';
  } catch {
    return '';
  }
}
