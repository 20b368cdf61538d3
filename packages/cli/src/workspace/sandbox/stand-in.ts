import { cpSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { rm, rmdir } from 'node:fs/promises';
import { basename, join, relative } from 'node:path';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { textOf } from '../../base/repository.js';
import { filtersOf, hostGit, withoutFilters, withoutRepository } from '../git.js';
import { statusOf, type Bounds, type Rule } from './bounds.js';
import { takeLargeFiles } from './large-files.js';
import type { Policy } from './policy.js';
import { BORROWED, realGitFolders } from './repository.js';
import type { Errand } from './resident-link.js';

const PACK_MS = 10 * 60_000;
const UNDER_WAY = /^((MERGE|CHERRY_PICK|REVERT)_HEAD|rebase-\w+)$/;
const LOST = 'lost';
const LOSS =
  "a command destroyed the branch's latest commit: the branch is back at the last one that " +
  'reached the repository, and the files are as they were';
/** It prints nothing only if it is killed. */
const RESOLVE = `git rev-parse --verify --quiet "$1^{commit}" || echo ${LOST}`;
const PACK = 'printf "%s\\n^%s\\n" "$1" "$2" | git pack-objects --revs --local --stdout --quiet';

/** Runs a command in the sandbox. */
type Inside = (argv: string[], errand: Errand) => Promise<void>;

/** Where a worktree stands. `ref` is its branch, or `HEAD` if it is on none. */
interface Position {
  commit: string;
  ref: string;
  /** When the worktree was made, and any merge or rebase that is under way in it. */
  rest: string;
}

/**
 * In a worktree of Longhaul's, git writes to a stand-in for the user's repository: copies of the
 * worktree's index and branch, and an object store that borrows from the real one. The host never
 * runs git on it. All that comes out is the branch's new commits, as a pack that git checks.
 */
export class StandIn {
  readonly #own: string;
  readonly #common: string;
  /** Where the real worktree stood when the two last agreed. */
  #agreed: Position = { commit: '', ref: '', rest: '' };
  /** Asking git takes a process, so it is asked only when its files have changed. */
  readonly #stamps = { real: '', copy: '' };
  #turn: Promise<unknown> = Promise.resolve();

  /** There is one if the bounds mount it. */
  static in(bounds: Bounds, policy: Policy): StandIn | undefined {
    const copies = bounds.rules.filter(({ access, source }) => source && access === 'private');
    return policy.standIn && copies.length > 0
      ? new StandIn(policy.standIn, copies, policy)
      : undefined;
  }

  private constructor(
    private readonly folder: string,
    private readonly copies: Rule[],
    private readonly policy: Policy,
  ) {
    ({ own: this.#own, common: this.#common } = realGitFolders(join(policy.project, '.git')));
  }

  /** Copies it anew, unless the real worktree is where it was. No command may be running. */
  renew(): Promise<void> {
    return this.#inTurn(async () => {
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
    });
  }

  /** Why it has to be copied anew, if it has. */
  whyOutdated(): Promise<string | undefined> {
    return this.#inTurn(async () => {
      if (this.#agreed.commit === LOST) return LOSS;
      return (await this.#isOutdated()) ? "the worktree's HEAD was moved from outside" : undefined;
    });
  }

  /** Brings the real branch to where the stand-in's is. A kill at any point leaves both usable. */
  publish(inside: Inside): Promise<void> {
    return this.#inTurn(async () => {
      const { commit: old, ref } = this.#agreed;
      const stamp = this.#stamp(this.folder);
      if (stamp === this.#stamps.copy || (await this.#isOutdated())) return;
      const stdout = new PassThrough();
      void inside(['sh', '-c', RESOLVE, 'sh', ref], { stdout });
      const commit = /^([\da-f]{40,64}|lost)$/m.exec(await text(stdout))?.[0];
      if (!commit) throw new Error('Git in the sandbox did not answer.');
      if (commit === LOST) this.#agree({ ...this.#agreed, commit });
      else if (commit !== old) await this.#take(commit, inside);
      this.#stamps.copy = stamp;
    });
  }

  /** Removes it, unless it holds something that the real worktree lacks. */
  async close(): Promise<void> {
    // Git refuses to remove a worktree that has a folder for submodules, even an empty one.
    await rmdir(this.#submodules).catch(() => {});
    if (this.#stamp(this.folder) !== this.#stamps.copy) return;
    const copy = join(this.folder, relative(this.#common, this.#own));
    const state = (own: string) => [textOf(join(own, 'HEAD')), ...underWay(own)].join();
    if (state(copy) === state(this.#own)) await this.#remove().catch(() => {});
  }

  async #remove(): Promise<void> {
    for (const path of [this.#note, this.folder]) await rm(path, { recursive: true, force: true });
  }

  async #take(commit: string, inside: Inside): Promise<void> {
    const old = this.#agreed.commit;
    const pack = new PassThrough();
    await Promise.all([
      inside(['sh', '-c', PACK, 'sh', commit, old], { stdout: pack, limitMs: PACK_MS }),
      this.#git(['unpack-objects', '--strict', '-q'], pack).finally(() => pack.resume()),
      takeLargeFiles(join(this.folder, 'lfs'), join(this.#common, 'lfs')),
    ]);
    const off = withoutFilters(await filtersOf((args) => this.#tryGit(args)));
    if (await this.#isOutdated()) return;
    await this.#git([...off, 'reset', '--quiet', '--mixed', '--no-recurse-submodules', commit]);
    this.#agree({ ...this.#agreed, commit, rest: this.#rest() });
  }

  async #isOutdated(): Promise<boolean> {
    if (this.#agreed.commit === LOST) return true;
    const stamp = `${this.#stamp(this.#common)} ${statusOf(this.#own)?.mtimeMs}`;
    if (stamp === this.#stamps.real) return false;
    if (JSON.stringify(await this.#position()) !== JSON.stringify(this.#agreed)) return true;
    this.#stamps.real = stamp;
    return false;
  }

  async #position(): Promise<Position> {
    const head = await this.#git(['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD']);
    const [commit = '', ref = ''] = head.split('\n');
    return { commit, ref, rest: this.#rest() };
  }

  #rest(): string {
    return [statusOf(join(this.#own, 'commondir'))?.mtimeMs, ...underWay(this.#own)].join();
  }

  /** Changes whenever the branch does, in either of the ways that git has of storing it. */
  #stamp(common: string): string {
    const { ref } = this.#agreed;
    const name = ref === 'HEAD' ? join('worktrees', basename(this.#own), ref) : ref;
    const files = [name, 'reftable/tables.list'].map((file) => statusOf(join(common, file)));
    return files.map((file) => `${file?.ino} ${file?.ctimeMs}`).join();
  }

  #agree(position: Position): void {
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

  #tryGit(args: string[], input?: PassThrough) {
    const { project, env } = this.policy;
    return hostGit(project, args, { cwd: project, env: withoutRepository(env), input });
  }

  async #git(args: string[], input?: PassThrough): Promise<string> {
    const { exitCode, stdout, stderr } = await this.#tryGit(args, input);
    if (exitCode !== 0) throw new Error(`Git says: ${stderr}`);
    return String(stdout);
  }
}

function underWay(own: string): string[] {
  return statusOf(own) ? readdirSync(own).filter((name) => UNDER_WAY.test(name)) : [];
}
