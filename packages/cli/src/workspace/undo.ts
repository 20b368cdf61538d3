import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { followLinks, writeAtomically } from './atomic-write.js';
import { attempt, ifMissing } from './file-errors.js';
import { readBytes } from './text-file.js';

const VERSION = 1;
const MANIFEST = 'turn.json';
/** In the place of a hash. */
const DELETED = '';

const changeSchema = z.object({
  /** Absolute, with links followed. */
  path: z.string(),
  /** As the user is shown it. */
  name: z.string(),
  /** The hash of the content before the turn, which is kept under that name; null if new. */
  before: z.string().nullable(),
  /** The hash of each content that the turn set out to write. */
  written: z.array(z.string()),
  /** The folders made for the file, innermost first. */
  folders: z.array(z.string()),
});
const turnSchema = z.object({ version: z.literal(VERSION), changes: z.array(changeSchema) });
type Change = z.infer<typeof changeSchema>;

export interface UndoResult {
  restored: string[];
  /** Changed by something else since, and left as they are. */
  conflicts: string[];
}

/** What the file tools replaced: on disk, in one numbered folder for each turn that changed any. */
export class UndoHistory {
  readonly #folder: string;
  #turn: { folder: string; changes: Change[] } | undefined;

  constructor(folder: string) {
    this.#folder = folder;
  }

  beginTurn(): void {
    this.#turn = undefined;
  }

  /** Call before the write, so that no crash leaves a change that cannot be undone. */
  async record(file: { path: string; name: string }, before: Buffer | undefined, after?: Buffer) {
    this.#turn ??= { folder: await this.#newTurnFolder(), changes: [] };
    const { folder, changes } = this.#turn;
    let change = changes.find(({ path }) => path === file.path);
    if (!change) {
      const hash = before ? hashOf(before) : null;
      if (before && hash) await writeAtomically(join(folder, hash), before, 0o600);
      change = { ...file, before: hash, written: [], folders: missingFolders(dirname(file.path)) };
      changes.push(change);
    }
    change.written.push(after ? hashOf(after) : DELETED);
    await saveTurn(folder, changes);
  }

  /**
   * Takes back the last turn that changed files; called again, the turn before. A conflict stays
   * on record, so that it can be tried again and no earlier turn is undone beneath it.
   */
  async undo(): Promise<UndoResult> {
    this.beginTurn();
    for (const turn of await this.#turns()) {
      const folder = join(this.#folder, String(turn));
      const result = await attempt('undo', () => undoTurn(folder));
      if (result.restored.length + result.conflicts.length > 0) return result;
    }
    return { restored: [], conflicts: [] };
  }

  /** Newest first. */
  async #turns(): Promise<number[]> {
    const names = (await readdir(this.#folder).catch(ifMissing)) ?? [];
    return names
      .map(Number)
      .filter(Number.isInteger)
      .sort((a, b) => b - a);
  }

  async #newTurnFolder(): Promise<string> {
    const [last = 0] = await this.#turns();
    const folder = join(this.#folder, String(last + 1));
    await mkdir(folder, { recursive: true, mode: 0o700 });
    return folder;
  }
}

async function undoTurn(folder: string): Promise<UndoResult> {
  const restored: string[] = [];
  const conflicts: Change[] = [];
  // Last first, so that a folder is empty by the time of the file for which it was made.
  for (const change of (await loadTurn(folder)).reverse()) {
    const current = await currentHash(change.path);
    if (current === change.before) continue;
    if (current !== undefined && change.written.includes(current ?? DELETED)) {
      await restore(change, folder);
      restored.push(change.name);
    } else {
      conflicts.unshift(change);
    }
  }
  if (conflicts.length > 0) await saveTurn(folder, conflicts);
  else await rm(folder, { recursive: true });
  return { restored: restored.sort(), conflicts: conflicts.map(({ name }) => name).sort() };
}

async function restore({ path, before, folders }: Change, turnFolder: string): Promise<void> {
  if (before) return writeAtomically(path, await readFile(join(turnFolder, before)));
  await rm(path);
  // A folder that has other things in it by now stays.
  for (const folder of folders) await rmdir(folder).catch(() => {});
}

/** Null if the file is gone; undefined if something that the tools never write is in its place. */
async function currentHash(path: string): Promise<string | null | undefined> {
  try {
    if ((await followLinks(path)) !== path) return undefined;
    const bytes = await readBytes(path).catch(ifMissing);
    return bytes ? hashOf(bytes) : null;
  } catch {
    return undefined;
  }
}

async function loadTurn(folder: string): Promise<Change[]> {
  const path = join(folder, MANIFEST);
  const json = await readFile(path, 'utf8').catch(ifMissing);
  if (json === undefined) return [];
  try {
    return turnSchema.parse(JSON.parse(json)).changes;
  } catch {
    throw new Error(`${path} is damaged, or was written by a newer Longhaul`);
  }
}

function saveTurn(folder: string, changes: Change[]): Promise<void> {
  const json = JSON.stringify({ version: VERSION, changes });
  return writeAtomically(join(folder, MANIFEST), json, 0o600);
}

function missingFolders(folder: string): string[] {
  return existsSync(folder) ? [] : [folder, ...missingFolders(dirname(folder))];
}

function hashOf(bytes: Buffer): string {
  return createHash('sha256').update(bytes).digest('hex');
}
