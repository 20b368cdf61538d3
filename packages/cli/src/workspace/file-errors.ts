import type { Stats } from 'node:fs';
import { codeOf, messageOf } from '../base/errors.js';

const CAUSES: Record<string, string> = {
  EACCES: 'permission denied',
  EDQUOT: 'the disk quota is used up',
  EEXIST: 'a part of the path is a file, not a folder',
  EFBIG: 'the file would be larger than the system allows',
  ELOOP: 'its symbolic links go round in a circle',
  ENAMETOOLONG: 'the name is too long',
  ENOENT: 'no such file or folder',
  ENOSPC: 'the disk is full',
  ENOTDIR: 'a part of the path is a file, not a folder',
  EPERM: 'permission denied',
  EROFS: 'the file system is read-only',
};

/** Why a file operation failed, in plain words and without the name of any temporary file. */
export function causeOf(error: unknown): string {
  return CAUSES[codeOf(error) ?? ''] ?? messageOf(error);
}

/** For `.catch`: a missing file is `undefined`, and any other failure stays one. */
export function ifMissing(error: unknown): undefined {
  if (codeOf(error) !== 'ENOENT') throw error;
  return undefined;
}

/** What is at the path is not for the file tools. Its message advises one who meant to read it. */
export class Unsuitable extends Error {
  constructor(
    readonly why: string,
    advice: string,
  ) {
    super(`${why}; ${advice}`);
  }
}

/** Refuses all but a regular file, before it is opened: opening a pipe or a device can block. */
export function assertRegular(stats: Stats): void {
  if (stats.isFile()) return;
  if (stats.isDirectory()) throw new Unsuitable('it is a folder', 'use list_files');
  const kind = stats.isFIFO() ? 'named pipe' : stats.isSocket() ? 'socket' : 'device';
  throw new Error(`it is a ${kind}, not a regular file`);
}

/** Runs a file operation, and words its failure as "Cannot read a.txt: the cause." */
export async function attempt<T>(what: string, operation: () => Promise<T>): Promise<T> {
  try {
    return await operation();
  } catch (error) {
    throw new Error(`Cannot ${what}: ${causeOf(error)}.`, { cause: error });
  }
}
