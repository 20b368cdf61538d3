import type { Dirent } from 'node:fs';
import {
  basename,
  dirname,
  homedir,
  isAbsolute,
  join,
  lstatSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  sep,
  statSync,
} from '../node.js';

const MAX_LINKS = 40;
const MAX_PATH = 4096;

function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** Where a path leads once links are followed, even if its end does not exist yet. */
export function realPath(path: string, links = { left: MAX_LINKS }): string {
  if (path.length > MAX_PATH) return join(path);
  // Asked first, because an exception for each missing file costs ten times as much.
  const present = attempt(() => lstatSync(path, { throwIfNoEntry: false }));
  const real = present && attempt(() => realpathSync.native(path));
  if (real !== undefined || dirname(path) === path) return real ?? path;

  const folder = realPath(dirname(path), links);
  const entry = join(folder, basename(path));
  // Writing to a link that leads nowhere creates its target.
  const target = isLink(entry) ? attempt(() => readlinkSync(entry)) : undefined;
  return target === undefined || links.left-- <= 0 ? entry : realPath(from(folder, target), links);
}

/** Like `resolve`, but leaves `..` for the file system to follow. */
export const from = (folder: string, path: string): string =>
  isAbsolute(path) ? path : withSeparator(folder) + path;

export const expandHome = (path: string): string =>
  path === '~' || path.startsWith('~/') ? homedir() + path.slice(1) : path;

export const isWithin = (folder: string, path: string): boolean =>
  path === folder || path.startsWith(withSeparator(folder));

export const exists = (path: string): boolean => stat(path) !== undefined;

export const isFolder = (path: string): boolean => stat(path)?.isDirectory() ?? false;

/** A folder's entries; none if it cannot be read, as for the command that is being judged. */
export const entries = (folder: string): Dirent[] =>
  attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];

const isLink = (path: string) =>
  attempt(() => lstatSync(path, { throwIfNoEntry: false }))?.isSymbolicLink();

const stat = (path: string) => attempt(() => statSync(path, { throwIfNoEntry: false }));

const withSeparator = (folder: string) => (folder.endsWith(sep) ? folder : folder + sep);
