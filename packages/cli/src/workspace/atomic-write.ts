import { randomUUID } from 'node:crypto';
import { constants, readdirSync, rmSync } from 'node:fs';
import { access, open, readlink, realpath, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { ifMissing } from './file-errors.js';

const MAX_HOPS = 40;
const DRAFT = /^\.longhaul-[\da-f-]{36}\.tmp$/;

/**
 * Replaces a file in one step, keeping its mode and owner: a crash or a full disk leaves the old
 * content. `path` must not be a link (see `followLinks`), and `mode` is for a new file.
 */
export async function writeAtomically(path: string, data: Buffer | string, mode = 0o666) {
  const old = await stat(path).catch(ifMissing);
  // A rename asks only the folder's leave, and would override a read-only file.
  if (old) await access(path, constants.W_OK);
  const draft = join(dirname(path), `.longhaul-${randomUUID()}.tmp`);
  const file = await open(draft, 'wx', old ? 0o600 : mode);
  try {
    await file.writeFile(data);
    if (old) {
      // Only root may give a file away, and some file systems have neither owners nor modes.
      await file.chown(old.uid, old.gid).catch(() => {});
      await file.chmod(old.mode).catch(() => {});
    }
    await file.datasync();
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  } finally {
    await file.close();
  }
}

/** Removes what a write to the path left beside it when its process was killed. Never throws. */
export function removeDrafts(path: string): void {
  try {
    const folder = dirname(path);
    for (const name of readdirSync(folder)) if (DRAFT.test(name)) rmSync(join(folder, name));
  } catch {
    // The write never got as far as its folder.
  }
}

/** Where a write to the path would land, even if the file or a link's target is yet to be made. */
export async function followLinks(path: string, hops = 0): Promise<string> {
  if (hops > MAX_HOPS) throw Object.assign(new Error('too many links'), { code: 'ELOOP' });
  const real = await realpath(path).catch(ifMissing);
  if (real) return real;
  const folder = await followLinks(dirname(path), hops);
  const own = join(folder, basename(path));
  const target = await readlink(own).catch(() => undefined);
  return target === undefined ? own : followLinks(resolve(folder, target), hops + 1);
}
