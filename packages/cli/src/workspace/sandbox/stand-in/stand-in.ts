import { cpSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { rm, rmdir } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { isDeepStrictEqual } from 'node:util';
import { textOf } from '../../../base/repository.js';
import { filtersOf, hostGit, withoutFilters, withoutRepository } from '../../git.js';
import { statusOf, type Bounds, type Rule } from '../bounds.js';
import type { Policy } from '../policy.js';
import { BORROWED, realGitFolders } from '../repository.js';
import type { Errand } from '../resident-link.js';
import {
  checkedOut,
  objectsOf,
  PENDING,
  positionOf,
  refsOf,
  restore,
  stateOf,
} from './git-state.js';
import type { Git, GitState, Position } from './git-state.js';
import { takeLargeFiles } from './large-files.js';

const PACK_MS = 10 * 60_000;
/** The steps that git has yet to take. They can name commands, so they never leave a stand-in. */
const STEPS = /^(rebase-\w+|sequencer)$/;
const LOSS =
  "a command destroyed the branch's latest commit: the branch is back at the last one that " +
  'reached the repository, and the files are as they were';

/** Runs a command in the sandbox, and says whether its answer can be believed. */
type Inside = (argv: string[], errand?: Errand) => Promise<boolean>;

/** Where the real worktree stood when the two last agreed. */
interface Agreed extends Position {
  /** When the worktree was made and last reset, and any rebase that the user has begun in it. */
  rest: string;
  isLost?: true;
}

/**
 * In a worktree of Longhaul's, git writes to a stand-in for the user's repository: copies of the
 * worktree's index and branch, and an object store that borrows from the real one. The host never
 * runs git on it. All that comes out is a `GitState`, and its objects as a pack that git checks.
 */
export class StandIn {
  readonly #own: string;
  readonly #common: string;
  #branch = '';
  #agreed: Agreed = { ref: '', head: '', tip: '', pending: [], rest: '' };
  /** What the real worktree is known to have of the stand-in. A new copy has nothing to give. */
  #published: GitState | 'all' | undefined;
  /** Asking git takes a process, so it is asked only when its files have changed. */
  readonly #stamps = { real: '', copy: '', watched: '' };
  #turn: Promise<unknown> = Promise.resolve();

  /** There is one if the bounds mount it. */
  static in(bounds: Bounds, policy: Policy): StandIn | undefined {
    const copies = bounds.rules.filter(({ access, source }) => source && access === 'private');
    if (!policy.standIn || copies.length === 0) return undefined;
    return new StandIn(policy.standIn.folder, policy.standIn.branch, copies, policy);
  }

  private constructor(
    private readonly folder: string,
    private readonly usualBranch: string,
    private readonly copies: Rule[],
    private readonly policy: Policy,
  ) {
    ({ own: this.#own, common: this.#common } = realGitFolders(join(policy.project, '.git')));
  }

  /** Copies it anew, unless the real worktree is where it was. No command may be running. */
  renew(): Promise<void> {
    return this.#inTurn(async () => {
      this.#branch = (await checkedOut(this.#askHost)) || this.usualBranch;
      const now = (this.#agreed = await this.#position());
      if (textOf(this.#note) === JSON.stringify(now)) return;
      await this.#remove();
      const filter = (path: string) => !path.endsWith('.lock') && path !== this.#submodules;
      for (const { path, source = '' } of this.copies) {
        mkdirSync(source, { recursive: true });
        if ([...BORROWED, 'rr-cache'].includes(basename(source))) continue;
        cpSync(path, source, { recursive: true, preserveTimestamps: true, filter });
      }
      mkdirSync(join(this.folder, 'info'));
      writeFileSync(join(this.folder, 'info/alternates'), `${this.#common}/borrowed/objects\n`);
      this.#agree(now);
      this.#published = 'all';
    });
  }

  /** Removes the locks that a killed git has left. No command may have started. */
  async unlock(inside: Inside): Promise<void> {
    if (this.#published === 'all') return;
    const paths = this.copies.map(({ path }) => path);
    await inside(['find', ...paths, '-xdev', '-name', '*.lock', '-delete']);
  }

  /** Whether git has written to it since this was last asked. */
  hasChanged(): boolean {
    const last = this.#stamps.watched;
    return (this.#stamps.watched = this.#stamp(this.folder)) !== last;
  }

  /** Why it has to be copied anew, if it has. */
  whyOutdated(): Promise<string | undefined> {
    return this.#inTurn(async () => {
      if (this.#agreed.isLost) return LOSS;
      return (await this.#isOutdated()) ? "the worktree's HEAD was moved from outside" : undefined;
    });
  }

  /**
   * Brings the real worktree to where the stand-in is, and gives the new refs that stay behind.
   * A kill at any point leaves both usable.
   */
  publish(inside: Inside): Promise<string[]> {
    return this.#inTurn(async () => {
      const stamp = this.#stamp(this.folder);
      if (stamp === this.#stamps.copy || (await this.#isOutdated())) return [];
      const known = this.#published;
      this.#published = undefined;
      const read = (name: string) => ask(inside, ['cat', join(this.#own, name)]);
      const git: Git = (args, input) => ask(inside, ['git', ...args], input);
      const state = await stateOf(git, this.#branch, read);
      const last = known === 'all' ? state : known;
      if (!state.head || (this.#agreed.tip && !state.tip)) {
        this.#agree({ ...this.#agreed, isLost: true });
      } else if (!isDeepStrictEqual(state, last)) await this.#take(state, inside);
      [this.#published, this.#stamps.copy] = [state, stamp];

      const made = without(state.refs, last?.refs ?? []);
      return made.length > 0 ? without(made, await refsOf(this.#askHost)) : [];
    });
  }

  /** Removes it, unless it holds something that the real worktree lacks. */
  async close(): Promise<void> {
    // Git refuses to remove a worktree that has a folder for submodules, even an empty one.
    await rmdir(this.#submodules).catch(() => {});
    const isPublished = this.#stamp(this.folder) === this.#stamps.copy;
    if (isPublished && stepsIn(this.#ownIn(this.folder)).length === 0) {
      await this.#remove().catch(() => {});
    }
  }

  async #remove(): Promise<void> {
    for (const path of [this.#note, this.folder]) await rm(path, { recursive: true, force: true });
  }

  async #take(state: GitState, inside: Inside): Promise<void> {
    const input = [...objectsOf(state), `^${this.#agreed.head}`, ''].join('\n');
    const [pack, options] = [new PassThrough(), ['--revs', '--local', '--stdout', '--quiet']];
    await Promise.all([
      inside(['git', 'pack-objects', ...options], { input, stdout: pack, limitMs: PACK_MS }),
      this.#demand(['unpack-objects', '--strict', '-q'], pack).finally(() => pack.destroy()),
      takeLargeFiles(join(this.folder, 'lfs'), join(this.#common, 'lfs')),
    ]);
    const off = withoutFilters(await filtersOf((args) => this.#run(args)));
    if (await this.#isOutdated()) return;
    try {
      const git: Git = (args, input) => this.#demand([...off, ...args], input);
      await restore(git, this.#branch, this.#own, this.#agreed, state);
      // The user began these, and the sandbox has gone further.
      const unchanged = state.head === this.#agreed.head ? stepsIn(this.#ownIn(this.folder)) : [];
      for (const name of without(stepsIn(this.#own), unchanged)) {
        await rm(join(this.#own, name), { recursive: true });
      }
    } finally {
      this.#agree(await this.#position());
    }
  }

  async #isOutdated(): Promise<boolean> {
    if (this.#agreed.isLost) return true;
    const stamp = this.#stamp(this.#common);
    if (stamp === this.#stamps.real) return false;
    if (!isDeepStrictEqual(await this.#position(), this.#agreed)) return true;
    this.#stamps.real = stamp;
    return false;
  }

  async #position(): Promise<Agreed> {
    const position = await positionOf(this.#askHost, this.#branch);
    const times = ['commondir', 'ORIG_HEAD'].map(
      (name) => statusOf(join(this.#own, name))?.mtimeMs,
    );
    return { ...position, rest: [...times, ...stepsIn(this.#own)].join() };
  }

  /** Changes whenever the state does, in either of the ways that git has of storing refs. */
  #stamp(common: string): string {
    const own = this.#ownIn(common);
    const branch = join(common, this.#branch);
    const tables = [common, own].map((folder) => join(folder, 'reftable/tables.list'));
    const files = ['index', 'HEAD', 'ORIG_HEAD', ...PENDING].map((name) => join(own, name));
    const paths = [...files, branch, dirname(branch), ...tables];
    return paths
      .map(statusOf)
      .map((it) => `${it?.ino} ${it?.ctimeMs}`)
      .join();
  }

  #ownIn(common: string): string {
    return join(common, relative(this.#common, this.#own));
  }

  #agree(position: Agreed): void {
    writeFileSync(this.#note, JSON.stringify((this.#agreed = position)));
  }

  get #note(): string {
    return join(this.folder, 'agreed.json');
  }

  get #submodules(): string {
    return join(this.#own, 'modules');
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => {});
    return done;
  }

  #run(args: string[], input?: string | PassThrough) {
    const { project, env } = this.policy;
    return hostGit(project, args, { cwd: project, env: withoutRepository(env), input });
  }

  readonly #askHost: Git = async (args, input) => String((await this.#run(args, input)).stdout);

  async #demand(args: string[], input?: string | PassThrough): Promise<string> {
    const { exitCode, stdout, stderr } = await this.#run(args, input);
    if (exitCode !== 0) throw new Error(`Git says: ${stderr}`);
    return String(stdout);
  }
}

/** What a command prints, even if it fails. Only a kill must not pass for an empty answer. */
async function ask(inside: Inside, argv: string[], input?: string): Promise<string> {
  const stdout = new PassThrough();
  const [hasEnded, output] = await Promise.all([inside(argv, { input, stdout }), text(stdout)]);
  if (!hasEnded) throw new Error('Git in the sandbox did not answer.');
  return output;
}

const stepsIn = (own: string) =>
  (statusOf(own) ? readdirSync(own) : []).filter((name) => STEPS.test(name));

function without(names: string[], others: string[]): string[] {
  const known = new Set(others);
  return names.filter((name) => !known.has(name));
}
