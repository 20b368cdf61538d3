import { accessSync, constants, existsSync, lstatSync, renameSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { formatCount } from '../../../base/format.js';
import { gitFolders } from '../../../base/repository.js';
import { formatBytes, MAX_FILE_BYTES } from '../../../workspace/limits.js';
import type { Git } from './git.js';
import { DRAFT } from './restore.js';
import { PLAIN, unsaved, unusualPermissions, type Change, type Versions } from './versions.js';

export const LIMITS = {
  /** For what is new to one checkpoint. */
  files: 200_000,
  bytes: 2 * 1024 ** 3,
  listingMs: 30_000,
  /** A large file whose versions add up to this, such as a database, is saved no more. */
  bytesOfOneFile: 256 * 1024 ** 2,
};
export type Limits = typeof LIMITS;

/** What a write or a restore leaves behind if it is killed. */
const DRAFTS = ['.longhaul-*.tmp', DRAFT];

const FILES_PER_BREATH = 500;
/** Up to this share of `bytesOfOneFile`, a file is saved however often it changes. */
const SMALL_SHARE = 1 / 256;

export class TooLarge extends Error {}

/** The folder at one moment: a git tree, and what a tree cannot say. */
export interface Scan {
  tree: string;
  /** A folder ends in a slash, and stands for all that is in it. */
  ignored: string[];
  unsaved: [path: string, version: string][];
  permissions: [path: string, permissions: number][];
}

/** Tells whether a scan passed over a path because it is ignored. */
function ignoredIn({ ignored }: Scan): (path: string) => boolean {
  const names = new Set(ignored);
  const isIn = (folder: string): boolean =>
    folder !== dirname(folder) && (names.has(`${folder}/`) || isIn(dirname(folder)));
  return (path) => names.has(path) || isIn(dirname(path));
}

/** Tells whether all of these scans looked at the content of a path. */
export function coverage(...scans: (Scan | undefined)[]): (path: string) => boolean {
  const tests = scans.map((scan) => {
    if (!scan) return () => false;
    const [isIgnored, skipped] = [ignoredIn(scan), new Map(scan.unsaved)];
    return (path: string) => !isIgnored(path) && !skipped.has(path);
  });
  return (path) =>
    !isAbsolute(path) && !path.split('/').includes('.git') && tests.every((test) => test(path));
}

/** Copies the folder into the store. Git's index spares it the files that look as they did. */
export class Scanner {
  /** The tree that the index holds, if that is known. */
  #tree?: string;
  #prepared = false;
  readonly #bytesSaved = new Map<string, number>();

  constructor(
    private readonly git: Git,
    private readonly versions: Versions,
    /** A folder that is never looked into, even if it lies within the root. */
    private readonly stateDir: string,
    private readonly limits: Limits,
  ) {}

  async scan(previous: Scan | undefined, signal: AbortSignal): Promise<Scan> {
    let tree = this.#tree;
    this.#tree = undefined;
    let paths = this.#prepared ? [] : await this.#prepare(signal);
    const found = new Found(previous);
    const entered = new Set<string>();

    for (;;) {
      const { changed, deleted, ignored } = await this.#status(signal);
      const { add, remove, folders } = await this.#sort([...paths, ...changed], deleted, found);
      // Git looks into a nested repository only if the index has something in it.
      const closed = folders.filter((folder) => !entered.has(folder) && entered.add(folder));
      const marker = closed.length > 0 ? `${PLAIN} ${this.versions.put('blob', Buffer.of())}` : '';
      await this.git.setEntries(
        [
          ...remove.map((path): [string, null] => [path, null]),
          ...closed.map((folder): [string, string] => [join(folder, '.longhaul-entry'), marker]),
        ],
        { inFolder: true, signal },
      );
      if (add.length > 0) {
        const args = ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'];
        await this.git.run(args, { input: `${add.join('\0')}\0`, inFolder: true, signal });
      }
      if (add.length + remove.length > 0) tree = undefined;
      if (closed.length === 0) {
        this.#tree = tree ?? (await this.#commit(signal));
        this.#prepared = true;
        const [unsaved, permissions] = [[...found.unsaved], [...found.permissions]];
        return { tree: this.#tree, ignored, unsaved, permissions };
      }
      paths = [];
    }
  }

  /** What differs between two scans. */
  async compare(from: Scan, to: Scan): Promise<Change[]> {
    const [wasUnsaved, isUnsaved] = [new Map(from.unsaved), new Map(to.unsaved)];
    const changes = new Map<string, Change>();
    for (const path of [...wasUnsaved.keys(), ...isUnsaved.keys()]) {
      const [before = null, after = null] = [wasUnsaved.get(path), isUnsaved.get(path)];
      changes.set(path, { path, before, after });
    }

    const args = ['diff-tree', '-r', '-z', '--no-renames', from.tree, to.tree];
    const fields = from.tree === to.tree ? [] : await this.git.list(args);
    const permissions = new Map(from.permissions);
    for (let i = 0; i < fields.length; i += 2) {
      const [entry = '', path = ''] = [fields[i], fields[i + 1]];
      const [oldMode, newMode, oldId, newId, status] = entry.slice(1).split(' ');
      const before = status === 'A' ? (wasUnsaved.get(path) ?? null) : `${oldMode} ${oldId}`;
      const after = status === 'D' ? (isUnsaved.get(path) ?? null) : `${newMode} ${newId}`;
      changes.set(path, { path, before, after, permissions: permissions.get(path) });
    }
    // A file that is no longer ignored is not new, and an undo must not delete it.
    const wasIgnored = ignoredIn(from);
    return [...changes.values()].filter(
      ({ path, before, after }) => before !== after && (before !== null || !wasIgnored(path)),
    );
  }

  /** Readies the store. Gives the files that the user's repository tracks though they are ignored. */
  async #prepare(signal: AbortSignal): Promise<string[]> {
    const { git } = this;
    await git.prepare(signal);
    const { own, shared } = gitFolders(git.root);
    const files = [await git.usersIgnoreFile(signal), join(shared, 'info/exclude')];
    const patterns = await Promise.all(files.map((file) => readFile(file, 'utf8').catch(() => '')));
    const state = relative(git.root, this.stateDir).replace(/[\\*?[ ]/g, '\\$&');
    writeFileSync(
      join(git.store, 'info/exclude'),
      [...patterns, ...DRAFTS, `/${state}/\n`].join('\n'),
    );

    const index = join(own, 'index');
    if (!existsSync(index)) return [];
    const args = ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard'];
    // An index that cannot be read without its repository, such as a sparse one, adds nothing.
    return git.list(args, { index, inFolder: true, signal }).catch(() => []);
  }

  /** How the folder differs from the index. */
  async #status(signal: AbortSignal) {
    const { listingMs } = this.limits;
    const timeout = AbortSignal.timeout(listingMs);
    const args = ['status', '--porcelain', '-z', '-uall', '--ignored=matching', '--no-renames'];
    const lines = await this.git
      .list(args, { inFolder: true, signal: AbortSignal.any([signal, timeout]) })
      .catch((error: unknown) => {
        throw timeout.aborted ? new TooLarge(`listing it takes over ${listingMs / 1000} s`) : error;
      });
    const marked = (marks: string) =>
      lines.filter((line) => marks.includes(line.charAt(1))).map((line) => line.slice(3));
    return { changed: marked('?MT'), deleted: marked('D'), ignored: marked('!') };
  }

  /** Decides what goes into the index, what comes out, and which folders git has yet to enter. */
  async #sort(changed: string[], deleted: string[], found: Found) {
    const { files, bytes } = this.limits;
    if ((found.files += changed.length) > files) {
      throw new TooLarge(`it has over ${formatCount(files)} files that are not ignored`);
    }
    const [add, remove, folders]: [string[], string[], string[]] = [[], [...deleted], []];
    for (const path of deleted) {
      found.permissions.delete(path);
      if (existsSync(join(this.git.root, path, '.git'))) folders.push(`${path}/`);
    }
    for (const [i, path] of changed.entries()) {
      if (i % FILES_PER_BREATH === FILES_PER_BREATH - 1) await breathe();
      if (path.endsWith('/')) folders.push(path);
      else (this.#admit(path, found) ? add : remove).push(path);
    }
    if (found.bytes > bytes) {
      throw new TooLarge(`it has over ${formatBytes(bytes)} in files that are not ignored`);
    }
    return { add, remove, folders };
  }

  /** Whether git is to store the file. One that git could not read would fail all the others. */
  #admit(path: string, found: Found): boolean {
    const absolute = join(this.git.root, path);
    let stats;
    try {
      stats = lstatSync(absolute);
      if (stats.isSymbolicLink()) return true;
      if (!stats.isFile()) return false;
      accessSync(absolute, constants.R_OK);
    } catch {
      // A name that is not UTF-8 comes back from git with U+FFFD in it, and so is not found.
      if (stats || path.includes('\ufffd')) found.unsaved.set(path, unsaved(stats));
      return false;
    }

    const { bytesOfOneFile } = this.limits;
    const isSmall = stats.size <= bytesOfOneFile * SMALL_SHARE;
    const total = (this.#bytesSaved.get(path) ?? 0) + stats.size;
    if (stats.size > MAX_FILE_BYTES || (!isSmall && total > bytesOfOneFile)) {
      found.unsaved.set(path, unsaved(stats));
      return false;
    }
    if (!isSmall) this.#bytesSaved.set(path, total);
    found.bytes += stats.size;
    const permissions = unusualPermissions(stats);
    if (permissions === undefined) found.permissions.delete(path);
    else found.permissions.set(path, permissions);
    return true;
  }

  /** Writes the index as a tree, and makes it HEAD: `status` lists all that HEAD does not have. */
  async #commit(signal: AbortSignal): Promise<string> {
    const tree = await this.git.writeTree({ signal });
    const signature = 'Longhaul <> 0 +0000';
    const commit = `tree ${tree}\nauthor ${signature}\ncommitter ${signature}\n\nCheckpoint\n`;
    const head = join(this.git.store, 'HEAD');
    writeFileSync(`${head}.lock`, `${this.versions.put('commit', Buffer.from(commit))}\n`);
    renameSync(`${head}.lock`, head);
    return tree;
  }
}

/** What one scan has come across so far. */
class Found {
  files = 0;
  bytes = 0;
  readonly unsaved = new Map<string, string>();
  readonly permissions: Map<string, number>;

  constructor(previous?: Scan) {
    this.permissions = new Map(previous?.permissions);
  }
}
