import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { Checkpoint } from './history.js';
import { modeOf, PLAIN, isUnsaved, unsaved, type Version, type Versions } from './versions.js';

// Version 1 kept only what the file tools replaced: a numbered folder for each turn, with a
// manifest, and each file's content before the turn under the name of its hash.

const manifest = z.object({
  version: z.literal(1),
  changes: z.array(
    z.object({
      /** Absolute. */
      path: z.string(),
      before: z.string().nullable(),
      /** The hash of each content that the turn set out to write. */
      written: z.array(z.string()),
      /** The folders that were made for the file. */
      folders: z.array(z.string()),
    }),
  ),
});

type Converted = Omit<Checkpoint, 'id'>;

/**
 * The turns in a session's `undo/` folder, as checkpoints. They did not record their steps, so
 * only the session's `lastStep` can be returned to. `nameOf` gives a path's name in a change.
 */
export function convertVersion1(
  folder: string,
  lastStep: number,
  versions: Versions,
  nameOf: (path: string) => string,
): Checkpoint[] {
  const turns = readdirSync(folder).map(Number).filter(Number.isInteger);
  const converted: Converted[] = [];
  /** Each file as the next turn found it or, after the last turn, as it is now. */
  const later = new Map<string, Version>();

  for (const turn of turns.sort((a, b) => b - a)) {
    const records = readManifest(join(folder, String(turn), 'turn.json'));
    const [time, step] = [Date.now(), converted.length === 0 ? lastStep : 0];
    const start: Converted = { time, step: 0, by: 'user', changes: [], opens: turn };
    const work: Converted = { time, step, firstStep: 1, by: 'agent', changes: [] };
    const since: Converted = { time, step, by: 'user', changes: [] };
    for (const record of records) {
      const path = nameOf(record.path);
      const next = later.has(path) ? (later.get(path) ?? null) : versions.save(record.path).version;
      const isSaved = next !== null && !isUnsaved(next);
      const old = record.before && readFileSync(join(folder, String(turn), record.before));
      const before = old ? `${isSaved ? modeOf(next) : PLAIN} ${versions.put('blob', old)}` : null;
      later.set(path, before);
      if (next === before) continue;

      // What the turn wrote was not kept. It is known only if it is still there.
      const stands = isSaved && record.written.includes(sha256(versions.read(next)));
      const after = stands ? next : unsaved();
      work.changes.push({ path, before, after, ...(path === record.path && { uncovered: true }) });
      if (!stands) since.changes.push({ path, before: after, after: next });
      // An undo removes the empty folders that are no older than the start of the turn.
      for (const made of record.folders.filter((it) => existsSync(it))) {
        start.time = Math.min(start.time, statSync(made).birthtimeMs);
      }
    }
    converted.unshift(start, work, since);
  }
  return converted.map((checkpoint, id) => ({ id, ...checkpoint }));
}

function readManifest(file: string) {
  try {
    return existsSync(file) ? manifest.parse(JSON.parse(readFileSync(file, 'utf8'))).changes : [];
  } catch {
    throw new Error(`${file} is damaged, or was written by a newer Longhaul.`);
  }
}

const sha256 = (content: Buffer) => createHash('sha256').update(content).digest('hex');
