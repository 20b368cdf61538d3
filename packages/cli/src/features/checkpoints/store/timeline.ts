import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UsageError } from '../../../base/errors.js';
import { parseJson } from '../../../base/json.js';
import { linesFrom } from '../../../session/lines.js';
import { LogWriter } from '../../../session/log-writer.js';
import type { Checkpoint } from './history.js';
import type { Change, Version } from './versions.js';

/** Version 1 was the folder `undo/`. */
const VERSION = 2;

export type Edit = Pick<Change, 'path' | 'before' | 'permissions'>;

type Entry =
  | { type: 'opened'; version: number; root: string }
  /** Files may change from now on. */
  | { type: 'working'; step: number }
  /** A file tool is about to write. */
  | ({ type: 'edit' } & Edit)
  | ({ type: 'checkpoint' } & Checkpoint)
  /** All that a restore is about to do. It ends as that checkpoint, or is abandoned. */
  | ({ type: 'restoring' } & Checkpoint)
  | { type: 'restored' | 'abandoned' }
  /** The model knows of every undo and redo so far. */
  | { type: 'told' };

/** A store's journal, and what follows from it. It is only appended to, so anyone may read it. */
export class Timeline {
  readonly history: Checkpoint[] = [];
  /** The folder that the checkpoints are of. */
  root?: string;
  /** The latest known version of each file that has ever changed. */
  readonly known = new Map<string, Version>();
  /** The files outside the trees that a file tool has written. Each checkpoint looks at them. */
  readonly followed = new Set<string>();
  /** The files that have changed since the latest scan, whose tree is therefore wrong about them. */
  readonly unscanned = new Set<string>();
  /** The files that a file tool has written since the latest checkpoint, as it first found them. */
  readonly edits = new Map<string, Edit>();
  /** The first and the last step since the latest checkpoint that may have changed something. */
  working?: { firstStep: number; step: number };
  restoring?: Checkpoint;
  /** The undos and redos of which the model has not been told. */
  untold: Checkpoint[] = [];
  /** When an earlier process was last known to be at work on the folder. */
  readonly lastAlive: number;
  readonly #heartbeat: string;
  #writer?: LogWriter;

  constructor(private readonly file: string) {
    this.#heartbeat = join(dirname(file), 'heartbeat');
    this.lastAlive = statSync(this.#heartbeat, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (!existsSync(file)) return;
    for (const { text } of linesFrom(file)) {
      // A line may be torn by a kill, or still being written.
      const entry = parseJson(text) as Entry | undefined;
      if (entry) this.#apply(entry);
    }
  }

  /** Only the session's writer may call this and `append`. */
  open(root: string): void {
    if (this.#writer) return;
    mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
    this.#writer = new LogWriter(this.file, Date.now);
    if (root !== this.root) this.append({ type: 'opened', version: VERSION, root });
  }

  append(...entries: Entry[]): void {
    if (!this.#writer) throw new Error('the checkpoints are closed');
    try {
      this.#writer.append(entries.map((entry) => JSON.stringify(entry)).join('\n'));
    } catch (error) {
      // A full disk may have torn the line, and opening the file again closes it.
      this.close();
      throw error;
    }
    for (const entry of entries) this.#apply(entry);
  }

  /** Moves `lastAlive` on, for whoever reads the journal after a kill. */
  touch(): void {
    try {
      writeFileSync(this.#heartbeat, '');
    } catch {
      // Then more of what changed counts as the user's, which is the careful side.
    }
  }

  close(): void {
    this.#writer?.close();
    this.#writer = undefined;
  }

  #apply(entry: Entry): void {
    switch (entry.type) {
      case 'opened':
        if (entry.version > VERSION) {
          throw new UsageError(`${this.file} was written by a newer Longhaul. Upgrade to open it.`);
        }
        this.root = entry.root;
        break;
      case 'working':
        this.working = { firstStep: this.working?.firstStep ?? entry.step, step: entry.step };
        break;
      case 'edit':
        this.edits.set(entry.path, entry);
        break;
      case 'checkpoint':
        this.#add(entry);
        break;
      case 'restoring':
        this.restoring = entry;
        break;
      case 'restored':
      case 'abandoned':
        if (this.restoring && entry.type === 'restored') this.#add(this.restoring);
        this.restoring = undefined;
        break;
      case 'told':
        this.untold = [];
        break;
    }
  }

  #add(checkpoint: Checkpoint): void {
    if (checkpoint.id !== this.history.length) throw new Error(`${this.file} is damaged.`);
    this.history.push(checkpoint);
    if (checkpoint.by === 'undo' || checkpoint.by === 'redo') this.untold.push(checkpoint);
    if (checkpoint.tree) this.unscanned.clear();
    for (const { path, after, uncovered } of checkpoint.changes) {
      this.known.set(path, after);
      if (uncovered) this.followed.add(path);
      if (!checkpoint.tree) this.unscanned.add(path);
    }
    this.edits.clear();
    this.working = undefined;
  }
}
