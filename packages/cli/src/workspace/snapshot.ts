import { createHash } from 'node:crypto';
import { lstatSync, readFileSync } from 'node:fs';
import { setImmediate as breathe } from 'node:timers/promises';
import { walkFiles, type Searcher } from './ripgrep.js';

const MAX_FILES = 50_000;
const MAX_WALK_MS = 2000;
const MAX_STAT_MS = 2000;
const MAX_HASH_MS = 300;
const MAX_HASHED_BYTES = 256 * 1024;
/** However busy the machine, so that a small project always gets the same answer. */
const ALWAYS_HASHED = 200;
const FILES_PER_TURN = 100;

/**
 * Relative path → stamp. A stamp is a file's size and times, and then, for a small file if there
 * was time, a space and the hash of its mode and content.
 */
type Snapshot = Map<string, string>;

/** Snapshots that hit a bound: a file that is absent from one may still exist. */
const partial = new WeakSet<Snapshot>();

/** Files that look as they did in `previous` are not read again. Never rejects. */
export async function takeSnapshot(
  workspace: Searcher & { dataDir: string; nameOf(path: string): string },
  previous?: Snapshot,
): Promise<Snapshot> {
  const paths: string[] = [];
  const search = { root: workspace.cwd, timeoutMs: MAX_WALK_MS };
  const end = await walkFiles(workspace, search, (path) => {
    if (!path.startsWith(`${workspace.dataDir}/`)) paths.push(path);
    return paths.length < MAX_FILES;
  }).catch(() => 'failed');

  const snapshot: Snapshot = new Map();
  if (end !== 'complete') partial.add(snapshot);
  const started = performance.now();
  for (const [index, path] of paths.entries()) {
    if (index % FILES_PER_TURN === 0) await breathe();
    const elapsed = performance.now() - started;
    if (elapsed > MAX_STAT_MS) {
      partial.add(snapshot);
      break;
    }
    const name = workspace.nameOf(path);
    const mayHash = index < ALWAYS_HASHED || elapsed < MAX_HASH_MS;
    const stamp = stampOf(path, previous?.get(name), mayHash);
    if (stamp) snapshot.set(name, stamp);
  }
  return snapshot;
}

/** The files that were made, changed or removed between two snapshots, in order. */
export function changedFiles(before: Snapshot, after: Snapshot): string[] {
  const names = new Set([...before.keys(), ...after.keys()]);
  const hasChanged = (name: string) => {
    const [old, next] = [before.get(name), after.get(name)];
    if (old === undefined) return !partial.has(before);
    if (next === undefined) return !partial.has(after);
    const [oldLook, oldHash] = old.split(' ');
    const [look, hash] = next.split(' ');
    return oldHash && hash ? oldHash !== hash : oldLook !== look;
  };
  return [...names].filter(hasChanged).sort();
}

function stampOf(path: string, known: string | undefined, mayHash: boolean): string | undefined {
  let look: string | undefined;
  try {
    const stats = lstatSync(path);
    look = `${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}`;
    if (known?.startsWith(`${look} `)) return known;
    if (!mayHash || !stats.isFile() || stats.size > MAX_HASHED_BYTES) return look;
    const hash = createHash('sha1').update(`${stats.mode} `).update(readFileSync(path));
    return `${look} ${hash.digest('base64')}`;
  } catch {
    // Gone since the walk, or unreadable.
    return look;
  }
}
