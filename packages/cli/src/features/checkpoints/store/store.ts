import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { messageOf } from '../../../base/errors.js';
import { removeDrafts } from '../../../workspace/atomic-write.js';
import { GitMissing } from './git.js';
import { changedByUser, ownChanges, sum, type Checkpoint } from './history.js';
import { CheckpointReader, type StoreOptions } from './reader.js';
import { writeVersions, type Write } from './restore.js';
import { coverage, LIMITS, Scanner, TooLarge, type Limits, type Scan } from './scanner.js';
import { convertVersion1 } from './version-1.js';
import { ANY_SIZE, isUnsaved, unsaved, type Change } from './versions.js';

const HEARTBEAT_MS = 500;

interface WriterOptions extends StoreOptions {
  /** The folder to keep checkpoints of, with no link in its path. By default, the same as before. */
  root?: string;
  /** Told why a checkpoint holds only what the file tools changed. */
  onUnscanned?: (error: Error) => void;
  limits?: Partial<Limits>;
}

type Moment = Pick<Checkpoint, 'step' | 'opens'> & { by: 'agent' | 'user' };

interface Restoring {
  to: number;
  by: 'undo' | 'redo' | 'rollback';
  /** Chooses the files, whoever changed them. By default, all that the session changed. */
  only?: (path: string) => boolean;
  force?: boolean;
}

export interface Restored {
  /** What was done. It is nothing if there are conflicts. */
  changes: Change[];
  /** The files in which the user's changes would be lost. */
  conflicts: string[];
  /** The files that changed, and of which the store has no copy. */
  skipped: string[];
}

/** A session's checkpoints, for the process that holds its lock. Make one call at a time. */
export class CheckpointStore extends CheckpointReader {
  readonly #options: WriterOptions;
  readonly #scanner: Scanner;
  readonly #closing = new AbortController();
  #scans = true;
  /** The step at which the session was killed, while it still owes the checkpoint after it. */
  #killedAt = this.timeline.working?.step;
  #heartbeat?: NodeJS.Timeout;

  constructor(options: WriterOptions) {
    super(options, options.root);
    this.#options = options;
    const limits = { ...LIMITS, ...options.limits };
    this.#scanner = new Scanner(this.git, this.versions, dirname(options.dir), limits);
  }

  /**
   * Call it first. It takes over a version 1 record, clears up after a killed write, and finishes
   * and gives a killed restore.
   */
  recover(lastStep: number): Checkpoint | undefined {
    const { restoring, edits } = this.timeline;
    for (const path of edits.keys()) removeDrafts(this.#at(path));
    if (this.history.length === 0) this.#convertVersion1(lastStep);
    if (!restoring) return undefined;

    // A file that is neither here nor there has been changed since, and the next checkpoint says so.
    const isUntouched = ({ path, before, after }: Change) =>
      [before, after].includes(this.versions.save(this.#at(path), ANY_SIZE).version);
    this.#carryOut(restoring, restoring.changes.filter(isUntouched));
    return restoring;
  }

  /** Says that this step may change files, so that even after a kill they count as the agent's. */
  noteWork(step: number): void {
    if (this.timeline.working?.step !== step) this.#open().append({ type: 'working', step });
    if (this.#heartbeat) return;
    this.timeline.touch();
    this.#heartbeat = setInterval(() => this.timeline.touch(), HEARTBEAT_MS).unref();
  }

  /** Saves a file that a file tool is about to write. It may be one that scans leave out. */
  noteEdit(absolute: string): void {
    const path = this.#nameOf(absolute);
    if (this.timeline.edits.has(path)) return;
    const timeline = this.#open();
    const { version: before, permissions } = this.versions.save(absolute);
    timeline.append({ type: 'edit', path, before, permissions });
  }

  /** Only the first checkpoint to name a turn opens it. */
  async take({ step, by, opens }: Moment): Promise<Checkpoint> {
    if (this.#killedAt !== undefined) await this.#catchUp(this.#killedAt);
    if (opens === this.history.findLast((it) => it.opens)?.opens) opens = undefined;
    const time = Date.now();
    return this.#record({ time, step, by, opens, ...(await this.#look()) });
  }

  /** Returns files to a checkpoint: all of them, or none. Take a checkpoint just before. */
  restore({ to, by, only, force }: Restoring): Restored {
    const { history } = this;
    if (!existsSync(this.root)) throw new Error(`The folder ${this.root} is no longer there.`);
    const own = new Set(ownChanges(history, to).map(({ path }) => path));
    const due = sum(history.slice(to + 1)).filter(({ path }) => only?.(path) ?? own.has(path));
    const users = changedByUser(history, to);

    const result: Restored = { changes: [], conflicts: [], skipped: [] };
    for (const { path, before: wanted, after: expected, uncovered } of due) {
      const seen = this.versions.save(this.#at(path));
      if (seen.version === wanted) continue;
      // A huge file is not deleted. One that replaced a saved file is saved after all, for a redo.
      const rescue = isUnsaved(seen.version) && wanted !== null && !isUnsaved(wanted);
      const now = rescue ? this.versions.save(this.#at(path), ANY_SIZE) : seen;
      if (isUnsaved(wanted) || isUnsaved(now.version)) {
        result.skipped.push(path);
        continue;
      }
      const isExpected = [seen.version, now.version].includes(expected) || isUnsaved(expected);
      if (users.has(path) || !isExpected) result.conflicts.push(path);
      const { version: before } = now;
      result.changes.push({ path, before, after: wanted, permissions: now.permissions, uncovered });
    }
    if (result.conflicts.length > 0 && !force) return { ...result, changes: [] };

    const { changes } = result;
    if (changes.length > 0) {
      const step = history.at(-1)?.step ?? 0;
      const checkpoint = { id: history.length, time: Date.now(), step, by, to, changes };
      this.#open().append({ type: 'restoring', ...checkpoint });
      this.#carryOut(checkpoint, changes);
    }
    return { ...result, conflicts: [] };
  }

  /** Gives `tell` the undos and redos that the model has not heard of, if there are any. */
  tellOnce(tell: (restores: Checkpoint[]) => void): void {
    if (this.timeline.untold.length === 0) return;
    tell(this.timeline.untold);
    this.#open().append({ type: 'told' });
  }

  /** Cuts short any scan that is under way, now or later. */
  stopScanning(): void {
    this.#closing.abort();
  }

  close(): void {
    clearInterval(this.#heartbeat);
    this.timeline.close();
  }

  #open() {
    this.timeline.open(this.root);
    return this.timeline;
  }

  #at(path: string): string {
    return resolve(this.root, path);
  }

  #nameOf(absolute: string): string {
    return absolute.startsWith(`${this.root}/`) ? absolute.slice(this.root.length + 1) : absolute;
  }

  #record(checkpoint: Omit<Checkpoint, 'id'>): Checkpoint {
    const { firstStep, step: lastStep } = this.timeline.working ?? {};
    const recorded = { id: this.history.length, firstStep, lastStep, ...checkpoint };
    this.#open().append({ type: 'checkpoint', ...recorded });
    clearInterval(this.#heartbeat);
    this.#heartbeat = undefined;
    return recorded;
  }

  /** What has changed since the latest checkpoint. */
  async #look(): Promise<Pick<Checkpoint, 'changes' | 'tree' | 'scan'>> {
    const { known, edits, followed, unscanned } = this.#open();
    const previous = this.latestScan;
    const scan = await this.#scan(previous);
    const found = previous && scan ? await this.#scanner.compare(previous, scan) : [];
    const changes = new Map(found.map((change) => [change.path, change]));

    const isCovered = coverage(previous, scan);
    for (const path of new Set([...edits.keys(), ...followed, ...unscanned])) {
      // For a file in the trees, the earlier tree knows best: a command may have come before the edit.
      const start = isCovered(path) ? changes.get(path) : (edits.get(path) ?? changes.get(path));
      const before = known.has(path) ? known.get(path) : start?.before;
      if (before === undefined) continue;
      const { version: after } = this.versions.save(this.#at(path));
      const uncovered = (!isCovered(path) && (edits.has(path) || followed.has(path))) || undefined;
      changes.set(path, { path, before, after, permissions: start?.permissions, uncovered });
    }

    const { tree, ...rest } = scan ?? {};
    return {
      changes: [...changes.values()].filter(({ before, after }) => before !== after),
      tree,
      scan: scan && this.versions.put('blob', Buffer.from(JSON.stringify(rest))),
    };
  }

  async #scan(previous?: Scan): Promise<Scan | undefined> {
    const { signal } = this.#closing;
    const scan = () => this.#scanner.scan(previous, signal);
    const isLasting = (error: unknown) => error instanceof GitMissing || error instanceof TooLarge;
    if (!this.#scans) return undefined;
    try {
      // Git gives up on a file that changes while it is being read.
      return await scan().catch((error: Error) =>
        isLasting(error) ? Promise.reject(error) : scan(),
      );
    } catch (error) {
      this.#scans = !isLasting(error);
      if (!signal.aborted) this.#options.onUnscanned?.(error as Error);
      return undefined;
    }
  }

  /** Of what changed after a killed session's last checkpoint, the later part is not its doing. */
  async #catchUp(step: number): Promise<void> {
    const { edits } = this.timeline;
    const time = Date.now();
    const { changes, ...scan } = await this.#look();
    const [agents, users]: [Change[], Change[]] = [[], []];
    const later = new Set(changes.filter(({ path }) => this.hasChangedSinceWriter(this.#at(path))));
    // A deletion counts as the agent's, so that it can be undone, unless the file has been renamed.
    const renamed = new Set([...later].flatMap(({ before, after }) => (before ? [] : [after])));
    for (const change of changes) {
      if (change.after === null && renamed.has(change.before)) users.push(change);
      else if (!later.has(change)) agents.push(change);
      else if (!edits.has(change.path)) users.push(change);
      else {
        agents.push({ ...change, after: unsaved() });
        users.push({ ...change, before: unsaved() });
      }
    }
    this.#record({ time, step, by: 'agent', changes: agents });
    this.#record({ time, step, by: 'user', changes: users, ...scan });
    this.#killedAt = undefined;
  }

  /** Makes the changes of the restore that the journal has announced. If one fails, none stays. */
  #carryOut({ to = 0, time }: Checkpoint, changes: Change[]): void {
    const timeline = this.#open();
    const folder = { root: this.root, versions: this.versions };
    const earlier = new Map(sum(this.history.slice(to + 1)).map((it) => [it.path, it.permissions]));
    try {
      const writes = changes.map(({ path, after }): Write => {
        return { path, version: after, permissions: earlier.get(path) };
      });
      writeVersions(folder, writes, this.history[to]?.time ?? 0);
    } catch (error) {
      const back = changes
        .map(({ path, before, permissions }): Write => ({ path, version: before, permissions }))
        .filter(({ path, version }) => {
          return this.versions.save(this.#at(path), ANY_SIZE).version !== version;
        });
      writeVersions(folder, back, time);
      timeline.append({ type: 'abandoned' });
      throw new Error(`${messageOf(error)} Nothing was changed.`, { cause: error });
    }
    timeline.append({ type: 'restored' });
  }

  #convertVersion1(lastStep: number): void {
    const folder = join(this.#options.dir, 'undo');
    if (!existsSync(folder)) return;
    const timeline = this.#open();
    const converted = convertVersion1(folder, lastStep, this.versions, (it) => this.#nameOf(it));
    timeline.append(...converted.map((it) => ({ type: 'checkpoint' as const, ...it })));
  }
}
