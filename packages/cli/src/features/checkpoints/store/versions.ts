import { createHash } from 'node:crypto';
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  writeFileSync,
  type Stats,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { deflateSync, inflateSync } from 'node:zlib';
import { codeOf } from '../../../base/errors.js';
import { MAX_FILE_BYTES } from '../../../workspace/limits.js';

/**
 * What is at a path. It is git's `MODE ID` for content in the store, `unsaved SIZE TIME` for a file
 * that is too large or cannot be read, and null for no file.
 */
export type Version = string | null;

export interface Change {
  /** Relative to the root, or absolute for a file outside it. */
  path: string;
  before: Version;
  after: Version;
  /** The permissions that went with `before`, if git's two modes do not express them. */
  permissions?: number;
  /** The file is in no tree, and is known only because a file tool wrote it. */
  uncovered?: true;
}

export const [PLAIN, EXECUTABLE, LINK] = ['100644', '100755', '120000'];

/** The most that Node reads in one piece. */
export const ANY_SIZE = 2 ** 31 - 1;

export const modeOf = (version: string) => version.slice(0, 6);
export const isUnsaved = (version: Version) => version?.startsWith('unsaved') ?? false;
export const unsaved = (stats?: Stats) => `unsaved ${stats?.size ?? 0} ${stats?.mtimeMs ?? 0}`;

export function unusualPermissions(stats: Stats): number | undefined {
  const permissions = stats.mode & 0o777;
  const usual = stats.isSymbolicLink() || [0o644, 0o664, 0o755, 0o775].includes(permissions);
  return usual ? undefined : permissions;
}

/** Undefined unless the path is a file or a link, and is reached through no link. */
export function fileAt(path: string): Stats | undefined {
  try {
    const stats = lstatSync(path);
    const isFile = stats.isFile() || stats.isSymbolicLink();
    return isFile && realpathSync.native(dirname(path)) === dirname(path) ? stats : undefined;
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'ELOOP'].includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}

/**
 * The contents in the store, as git's loose objects. They are read and written here as well as by
 * git, so that what the file tools did can be undone on a machine that has none.
 */
export class Versions {
  constructor(private readonly store: string) {}

  /** Saves what is at this absolute path now. */
  save(path: string, maxBytes = MAX_FILE_BYTES): { version: Version; permissions?: number } {
    const stats = fileAt(path);
    if (!stats) return { version: null };
    if (stats.isSymbolicLink()) {
      return { version: `${LINK} ${this.put('blob', readlinkSync(path, 'buffer'))}` };
    }
    const content = stats.size > maxBytes ? undefined : readIfAllowed(path);
    if (!content) return { version: unsaved(stats) };
    const mode = stats.mode & 0o100 ? EXECUTABLE : PLAIN;
    const version = `${mode} ${this.put('blob', content)}`;
    return { version, permissions: unusualPermissions(stats) };
  }

  /** Gives the object's id. */
  put(type: 'blob' | 'commit', content: Buffer): string {
    const object = Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]);
    const id = createHash('sha1').update(object).digest('hex');
    const file = this.#fileOf(id);
    if (!existsSync(file)) {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(`${file}.tmp`, deflateSync(object, { level: 1 }));
      renameSync(`${file}.tmp`, file);
    }
    return id;
  }

  /** Takes a saved version, or an object's id. */
  read(version: string): Buffer {
    const file = this.#fileOf(version.slice(-40));
    try {
      const object = inflateSync(readFileSync(file));
      return object.subarray(object.indexOf(0) + 1);
    } catch (cause) {
      throw new Error(`its copy, ${file}, is missing or damaged`, { cause });
    }
  }

  #fileOf(id: string): string {
    return join(this.store, 'objects', id.slice(0, 2), id.slice(2));
  }
}

function readIfAllowed(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if (codeOf(error) === 'EACCES') return undefined;
    throw error;
  }
}
