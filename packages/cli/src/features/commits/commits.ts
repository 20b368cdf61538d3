import type { Commit, RunReport } from '@longhaul/core';
import type { Ending } from '../../agent/ending.js';
import type { Feature, RunHandle } from '../../agent/feature.js';
import { messageOf } from '../../base/errors.js';
import { isRepository, projectRoot } from '../../base/project.js';
import type { WorkStart } from '../../session/records.js';
import type { Session } from '../../session/session.js';
import { mayChangeFiles, type Tool } from '../../tools/tool.js';
import { askGit } from '../../workspace/git.js';
import { Runner } from '../../workspace/runner.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { Checkpoints } from '../checkpoints/checkpoints.js';
import { commitMessage, latestRequest } from './message.js';
import type { OwnCommit } from './own-commit.js';
import { removeStaleLock, returnToStart, warningsAfter } from './repairs.js';
import { quitUnfinished, unfinishedIn } from './unfinished.js';

/** Git keeps its times in whole seconds. */
const GIT_TICK_MS = 1000;

interface Options {
  session: Session;
  workspace: Workspace;
  checkpoints: Checkpoints;
  /** `--commit`. */
  commit: boolean;
  /** A task list says itself where each piece of work ends. Otherwise a run is one piece. */
  hasList: boolean;
}

/**
 * Knows where the piece of work under way began, across resumes, and which commits have been made
 * in its runs, by anyone. With `--commit`, it commits each piece that is done.
 */
export class Commits implements Feature {
  readonly #session: Session;
  /** How many commits this process has reported. Its first report is of the whole session. */
  #reported = 0;
  #signal?: AbortSignal;

  constructor(private readonly options: Options) {
    this.#session = options.session;
  }

  /** Unset until the work may have changed something. */
  get start(): WorkStart | undefined {
    return this.#session.state.latest('work.saved')?.start;
  }

  async beforeRound({ signal }: RunHandle): Promise<undefined> {
    const isFirst = !this.#signal;
    this.#signal = signal;
    const { start } = this;
    if (!start || !(start.own || isFirst)) return;
    // A run that was killed has noted none of its commits, and only their times can tell.
    const { writerEnd } = await this.options.checkpoints.read();
    if (!start.own && this.#root) removeStaleLock(this.#root, start.time, writerEnd);
    const time = start.own ? start.time : Math.max(start.time, writerEnd + GIT_TICK_MS);
    const ids = (await this.#since({ ...start, time })).map(({ id }) => id);
    const others = [...(start.others ?? []), ...ids].filter((id) => !start.own?.includes(id));
    const known = start.own ? await this.#warnings() : start.known;
    this.#save({ ...start, own: undefined, others: [...new Set(others)], known });
  }

  async beforeCall(tool: Tool, signal: AbortSignal): Promise<void> {
    if (mayChangeFiles(tool)) await this.beforeChange(signal);
  }

  /** Call it after that of the checkpoints. */
  async beforeChange(signal?: AbortSignal): Promise<void> {
    if (this.start || signal?.aborted) return;
    const { session, workspace, checkpoints, commit, hasList } = this.options;
    if (!hasList && !this.#root) return;
    const head = await this.#git('rev-parse', '--verify', '--quiet', 'HEAD');
    const checkpoint =
      commit || hasList ? (await checkpoints.read()).history.length - 1 : undefined;
    const staged = hasList ? await this.#staged() : undefined;
    const unfinished = hasList ? unfinishedIn(projectRoot(workspace.cwd), workspace) : undefined;
    const branch =
      hasList && session.stored.header.worktree
        ? await this.#git('branch', '--show-current')
        : undefined;
    this.#save({
      head: head || undefined,
      branch,
      checkpoint,
      staged,
      unfinished,
      time: Date.now(),
    });
  }

  async onEnding(ending: Ending): Promise<Ending> {
    if (ending.reason !== 'done' || this.options.hasList || !this.options.commit) return ending;
    await this.commit(latestRequest(this.#session), this.#session.state.stop?.text);
    await this.endWork();
    return ending;
  }

  async report(): Promise<Partial<RunReport>> {
    const { commit, hasList } = this.options;
    if (!commit && !hasList) await this.endWork();
    await this.#warn();
    const made = await this.made();
    if (this.start) this.#save({ ...this.start, own: made.map(({ id }) => id) });
    const all = [...this.#earlier, ...made];
    const commits = all.slice(this.#reported);
    this.#reported = all.length;
    return { commits };
  }

  /** The commits of this piece of work, oldest first. */
  async made(): Promise<Commit[]> {
    const { start } = this;
    const isOwn = ({ id }: Commit) => start?.own?.includes(id) ?? !start?.others?.includes(id);
    return start ? (await this.#since(start)).filter(isOwn) : [];
  }

  async endWork(): Promise<void> {
    if (!this.start) return;
    await this.#warn();
    this.#session.record({
      type: 'work.saved',
      commits: [...this.#earlier, ...(await this.made())],
    });
  }

  /**
   * With `--commit`, commits what this piece of work changed, or these `changes` in its place. A
   * failure is a warning: the work itself is done. A stop is thrown, so that a resume commits it.
   */
  async commit(
    title: string,
    body?: string,
    given: Pick<Partial<OwnCommit>, 'edit' | 'changes'> = {},
  ) {
    const { session, commit } = this.options;
    if (!commit) return;
    try {
      const { commitWork } = await import('./commit-work.js');
      await commitWork(this.options, {
        ...given,
        message: commitMessage(session, title, body),
        start: this.start,
        hasCommits: (await this.made()).length > 0,
        signal: this.#signal,
      });
    } catch (error) {
      this.#signal?.throwIfAborted();
      session.notice('warning', `The work is not committed. ${messageOf(error)}`);
    }
  }

  /** Keeps what this piece of work staged of these files, or left half merged, out of any next commit. */
  async abandon(files: { path: string }[]): Promise<void> {
    const { session, workspace } = this.options;
    const root = projectRoot(workspace.cwd);
    try {
      if (this.start && !this.start.unfinished) await quitUnfinished(root, workspace);
      // Between two runs, the user may have moved it.
      if (this.start && !this.start.others) await returnToStart(root, workspace, this.start);
      const own = new Set(await this.#staged());
      for (const path of this.start?.staged ?? []) own.delete(path);
      const paths = files.map(({ path }) => path).filter((path) => own.has(path));
      if (paths.length > 0) await new Runner(root, workspace).unstage(paths);
    } catch (error) {
      session.notice('warning', `The attempt is still staged. ${messageOf(error)}`);
    }
  }

  async #warn(): Promise<void> {
    for (const warning of await this.#warnings()) {
      if (!this.start?.known?.includes(warning)) this.#session.notice('warning', warning);
    }
  }

  /** With no list and no `--commit`, a rebase or a stash may be just what was asked for. */
  async #warnings(): Promise<string[]> {
    const { workspace, commit, hasList } = this.options;
    if (!this.#root || !this.start || !(commit || hasList)) return [];
    return warningsAfter(this.#root, workspace, this.start);
  }

  async #staged(): Promise<string[]> {
    if (!this.#root) return [];
    // Not asked on the host: in a worktree, the sandbox has an index of its own.
    const names = await new Runner(this.#root, this.options.workspace)
      .git(['diff', '--cached', '--name-only', '--no-renames', '-z'])
      .catch(() => '');
    return names.split('\0').filter(Boolean);
  }

  async #since({ head, time }: WorkStart): Promise<Commit[]> {
    // By time too, since a checkout or a pull also moves HEAD.
    const range = [`--max-age=${Math.floor(time / 1000)}`, head ? `${head}..HEAD` : 'HEAD', '--'];
    const lines = await this.#git(
      'rev-list',
      '--reverse',
      '--abbrev-commit',
      '--oneline',
      ...range,
    );
    return [...lines.matchAll(/^(\w+) (.*)/gm)].map(([, id = '', subject = '']) => ({
      id,
      subject,
    }));
  }

  #save(start: WorkStart): void {
    this.#session.record({ type: 'work.saved', start, commits: this.#earlier });
  }

  get #earlier(): Commit[] {
    return this.#session.state.latest('work.saved')?.commits ?? [];
  }

  async #git(...args: string[]): Promise<string> {
    return this.#root ? askGit(this.#root, this.options.workspace.env, args) : '';
  }

  /** Unset outside a repository. */
  get #root(): string | undefined {
    const { cwd } = this.options.workspace;
    return isRepository(cwd) ? projectRoot(cwd) : undefined;
  }
}
