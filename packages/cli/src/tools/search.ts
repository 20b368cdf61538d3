import { stat } from 'node:fs/promises';
import { basename, isAbsolute, relative } from 'node:path';
import { assertRegular, attempt } from '../workspace/file-errors.js';
import { MAX_SEARCH_SECONDS } from '../workspace/limits.js';
import type { SearchEnd } from '../workspace/ripgrep.js';
import type { Workspace } from '../workspace/workspace.js';

export const IGNORED_HINT = 'Ignored folders are searched only when given as path.';

/** Where `glob` or `grep` starts: a folder or a regular file. */
export function searchRoot(workspace: Workspace, path: string) {
  const root = workspace.resolve(path);
  return attempt(`search ${workspace.nameOf(path)}`, async () => {
    const stats = await stat(await workspace.locate(path, 'read'));
    if (!stats.isDirectory()) assertRegular(stats);
    return { root, isFile: stats.isFile() };
  });
}

/**
 * Tests absolute paths against a glob: one with no slash by the file's name, any other from the
 * root or from the working folder. Ripgrep's own globs will not do, as they override .gitignore.
 */
export async function globFilter(workspace: Workspace, root: string, glob: string) {
  const { default: picomatch } = await import('picomatch');
  const isNegated = /^!(?!\()/.test(glob);
  const matches = picomatch(isNegated ? glob.slice(1) : glob, { dot: true, posix: true });
  const formsOf = (path: string) => {
    if (!glob.includes('/')) return [basename(path)];
    return isAbsolute(glob) ? [path] : [relative(root, path), workspace.nameOf(path)];
  };
  return (path: string) => formsOf(path).some((form) => matches(form)) !== isNegated;
}

export function noteOn(end: SearchEnd): string | undefined {
  if (end === 'enough') return 'There are more. Narrow the pattern or the path.';
  if (end === 'timeout') return `Stopped after ${MAX_SEARCH_SECONDS}s. Narrow the path.`;
  return undefined;
}
