import {
  chmodSync,
  chownSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { causeOf } from '../../../workspace/file-errors.js';
import { EXECUTABLE, fileAt, LINK, modeOf, type Version, type Versions } from './versions.js';

/** Always the same name, so that the next attempt clears what a killed one left. */
export const DRAFT = '.longhaul-restoring';

export interface Write {
  path: string;
  version: Version;
  /** For a file that is not there to keep its own. */
  permissions?: number;
}

/**
 * Gives each path its version. It is synchronous, so that no signal's handler can end Longhaul
 * halfway. A folder that is left empty goes too, unless it was made before `keepFoldersBefore`.
 */
export function writeVersions(
  { root, versions }: { root: string; versions: Versions },
  writes: Write[],
  keepFoldersBefore: number,
): void {
  // Removals first: a file may be in the place of a folder, or a folder in the place of a file.
  const ordered = writes.toSorted(
    (a, b) => Number(a.version !== null) - Number(b.version !== null),
  );
  for (const { path, version, permissions } of ordered) {
    const absolute = resolve(root, path);
    try {
      if (version !== null) put(absolute, modeOf(version), versions.read(version), permissions);
      else {
        for (const file of [absolute, draftFor(absolute)]) if (fileAt(file)) rmSync(file);
        prune(dirname(absolute), root, keepFoldersBefore);
      }
    } catch (cause) {
      throw new Error(`Cannot restore ${path}: ${causeOf(cause)}.`, { cause });
    }
  }
}

const draftFor = (path: string) => join(dirname(path), DRAFT);

function put(path: string, mode: string, content: Buffer, permissions?: number): void {
  makeFolder(dirname(path));
  const old = lstatSync(path, { throwIfNoEntry: false });
  if (old?.isDirectory()) removeEmpty(path);
  const draft = draftFor(path);
  rmSync(draft, { force: true });
  try {
    if (mode === LINK) symlinkSync(content, draft);
    else {
      const kept = old?.isFile() ? old.mode & 0o777 : permissions;
      const usual = mode === EXECUTABLE ? 0o777 : 0o666;
      writeFileSync(draft, content, { flag: 'wx', mode: kept === undefined ? usual : 0o600 });
      if (kept !== undefined) chmodSync(draft, withExecution(kept, mode === EXECUTABLE));
      if (old && process.getuid?.() === 0) chownSync(draft, old.uid, old.gid);
    }
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Whoever may read a program may run it. */
function withExecution(permissions: number, executable: boolean): number {
  if (executable === Boolean(permissions & 0o100)) return permissions;
  return executable ? permissions | ((permissions & 0o444) >> 2) : permissions & 0o666;
}

/** A link in the place of a folder would lead the write out of the project. */
function makeFolder(folder: string): void {
  if (lstatSync(folder, { throwIfNoEntry: false })) {
    if (realpathSync.native(folder) !== folder) throw new Error(`${folder} is behind a link`);
  } else {
    makeFolder(dirname(folder));
    mkdirSync(folder);
  }
}

function removeEmpty(folder: string): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (!entry.isDirectory()) throw new Error('a folder with other files is in its place');
    removeEmpty(join(folder, entry.name));
  }
  rmdirSync(folder);
}

function prune(folder: string, root: string, keepBefore: number): void {
  try {
    for (; folder !== root; folder = dirname(folder)) {
      // A file system that does not know when a folder was made says 0.
      const made = lstatSync(folder).birthtimeMs || Infinity;
      if (made < keepBefore || realpathSync.native(folder) !== folder) return;
      rmdirSync(folder);
    }
  } catch {
    // It has other things in it.
  }
}
