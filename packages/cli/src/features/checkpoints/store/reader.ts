import type { FileDiff } from '@longhaul/core';
import { randomUUID } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Git, GitMissing } from './git.js';
import { checkpointOfStep, ownChanges, type History } from './history.js';
import type { Scan } from './scanner.js';
import { Timeline } from './timeline.js';
import { fileAt, isUnsaved, Versions, type Change } from './versions.js';

/** What `diffs` gives of one file and of all together, in changed lines and in characters. */
const MAX_LINES_OF_FILE = 5000;
const MAX_LINES = 50_000;
const MAX_CHARACTERS_OF_FILE = 500_000;

/** How long after its last heartbeat a killed session's commands may still have been writing. */
const DYING_MS = 1000;

export type FileStat = Omit<FileDiff, 'patch'>;

/** Two checkpoints' ids, in either order. By default they are the session's first and its latest. */
export interface Range {
  from?: number;
  to?: number;
}

export interface StoreOptions {
  /** The session's folder. */
  dir: string;
  /** Where `git` and the user's own list of ignored files are found. */
  env: NodeJS.ProcessEnv;
}

/**
 * A session's checkpoints, as they were when this was made. Any process may read them, whether the
 * session is live or not. A range's changes are the session's own: they leave out a file that only
 * the user changed, between two turns.
 */
export class CheckpointReader {
  /** The folder that the checkpoints are of. */
  readonly root: string;
  protected readonly timeline: Timeline;
  protected readonly versions: Versions;
  protected readonly git: Git;

  constructor({ dir, env }: StoreOptions, root?: string) {
    const store = join(dir, 'checkpoints');
    this.timeline = new Timeline(join(store, 'timeline.jsonl'));
    this.root = root ?? this.timeline.root ?? dir;
    this.versions = new Versions(store);
    this.git = new Git(store, this.root, env);
  }

  get history(): History {
    return this.timeline.history;
  }

  /** Whether a step or a restore is under way, or was when the session was killed. */
  get isBehind(): boolean {
    return this.timeline.working !== undefined || this.timeline.restoring !== undefined;
  }

  /** The latest time at which an earlier process of the session may have changed the folder. */
  get writerEnd(): number {
    return this.timeline.lastAlive + DYING_MS;
  }

  /** False for a file that is gone, which has no time to go by. */
  hasChangedSinceWriter(absolute: string): boolean {
    return (fileAt(absolute)?.ctimeMs ?? 0) > this.writerEnd;
  }

  /** The id of the checkpoint that has the folder as this step left it. Throws if there is none. */
  ofStep(step: number): number {
    return checkpointOfStep(this.history, step);
  }

  /** The files that changed, in order of path. */
  async changes({ from = 0, to }: Range = {}): Promise<Change[]> {
    const changes = ownChanges(this.history, from, to);
    // `npm install`, and only then a `.gitignore`: those files can be undone, but are not the work.
    const isNew = ({ before, uncovered }: Change) => before === null && !uncovered;
    if (!changes.some(({ path }) => /(^|\/)\.gitignore$/.test(path))) return changes;
    const input = changes.flatMap((change) => (isNew(change) ? `./${change.path}\0` : [])).join('');
    const args = ['check-ignore', '-z', '--no-index', '--stdin'];
    // It fails when it finds none.
    const ignored = new Set(await this.git.list(args, { input, inFolder: true }).catch(() => []));
    return changes.filter(({ path }) => !ignored.has(`./${path}`));
  }

  /** The files that changed, with their counts of lines. */
  async stat(range?: Range): Promise<FileStat[]> {
    return this.#stat(await this.changes(range));
  }

  /** A patch that `git apply` takes at the root. `binary` puts in the content of binary files. */
  async patch(range?: Range, { binary = false } = {}): Promise<Buffer> {
    return this.#diff(await this.changes(range), binary ? ['--binary', '--full-index'] : ['-p']);
  }

  /** Each file with its own patch, as far as a screen or a page has use for it. */
  async diffs(range?: Range): Promise<FileDiff[]> {
    const changes = await this.changes(range);
    const stats = await this.#stat(changes);
    let room = MAX_LINES;
    const fits = ({ added, removed, omitted }: FileStat) => {
      if (omitted || added + removed > Math.min(room, MAX_LINES_OF_FILE)) return false;
      room -= added + removed;
      return true;
    };
    const shown = new Set(stats.filter(fits).map(({ path }) => path));
    const chosen = changes.filter(({ path }) => shown.has(path));
    const patches = splitByFile(String(await this.#diff(chosen, ['-p'])));
    const paths = [...shown].sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
    const patchOf = new Map(paths.map((path, i) => [path, patches[i]]));

    return stats.map((stat) => {
      const patch = patchOf.get(stat.path);
      if (patch !== undefined && patch.length <= MAX_CHARACTERS_OF_FILE) return { ...stat, patch };
      return { omitted: 'too long', ...stat, patch: '' };
    });
  }

  /** The content of a change's `before` or `after`. */
  content(version: string): Buffer {
    return this.versions.read(version);
  }

  /** The latest look at the whole folder, if there has been one. */
  get latestScan(): Scan | undefined {
    return this.scanAt(this.history.findLastIndex((checkpoint) => checkpoint.tree));
  }

  scanAt(id: number): Scan | undefined {
    const { tree, scan } = this.history[id] ?? {};
    if (!tree || !scan) return undefined;
    return { tree, ...(JSON.parse(String(this.versions.read(scan))) as Omit<Scan, 'tree'>) };
  }

  async #stat(changes: Change[]): Promise<FileStat[]> {
    const counts = new Map<string, string[]>();
    for (const line of String(await this.#diff(changes, ['--numstat', '-z'])).split('\0')) {
      const [added = '', removed = '', ...path] = line.split('\t');
      counts.set(path.join('\t'), [added, removed]);
    }
    return changes.map(({ path, before, after }) => {
      const kind = before === null ? 'added' : after === null ? 'deleted' : 'modified';
      const [added, removed] = counts.get(path) ?? [];
      const omitted = added === undefined ? 'uncovered' : added === '-' ? 'binary' : undefined;
      if (omitted) return { path, kind, added: 0, removed: 0, omitted };
      return { path, kind, added: Number(added), removed: Number(removed) };
    });
  }

  /** Has git compare two indexes, made for the purpose, that hold only these files. */
  async #diff(changes: Change[], options: string[]): Promise<Buffer> {
    const { git } = this;
    const covered = changes.filter(
      ({ before, after, uncovered }) => !uncovered && !isUnsaved(before) && !isUnsaved(after),
    );
    if (covered.length === 0 || !existsSync(join(git.store, 'HEAD'))) return Buffer.of();
    const call = { index: join(git.store, `index-${randomUUID()}`) };
    const fill = (side: 'before' | 'after') =>
      git.setEntries(
        covered.map((change) => [change.path, change[side]]),
        call,
      );
    try {
      await fill('before');
      const tree = await git.writeTree(call);
      await fill('after');
      return await git.run(['diff-index', '--cached', '--no-renames', ...options, tree], call);
    } catch (error) {
      throw error instanceof GitMissing ? new Error('Showing a diff needs git.') : error;
    } finally {
      rmSync(call.index, { force: true });
    }
  }
}

/** A file that became a link has two parts under the same heading. */
function splitByFile(patch: string): string[] {
  const files = new Map<string, string>();
  for (const part of patch.split(/(?<=\n)(?=diff --git )/)) {
    const heading = part.slice(0, part.indexOf('\n'));
    files.set(heading, (files.get(heading) ?? '') + part);
  }
  return [...files.values()];
}

/** Whether the session in this folder has any, of this version or the first. */
export const hasCheckpoints = (dir: string) =>
  ['checkpoints', 'undo'].some((name) => existsSync(join(dir, name)));
