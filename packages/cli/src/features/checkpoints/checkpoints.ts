import type { AgentCommand, AgentEvent, RunReport } from '@longhaul/core';
import { resolve } from 'node:path';
import type { CommandHandlers, Feature } from '../../agent/feature.js';
import { untilAborted } from '../../base/abort.js';
import { messageOf, UsageError } from '../../base/errors.js';
import { readRecords } from '../../session/log-reader.js';
import type { Session } from '../../session/session.js';
import { mayChangeFiles, type Tool } from '../../tools/tool.js';
import { withoutRepository } from '../../workspace/git.js';
import type { Workspace } from '../../workspace/workspace.js';
import { rootFor } from './stored.js';
import type { Checkpoint } from './store/history.js';
import { hasCheckpoints, type CheckpointReader } from './store/reader.js';
import { CheckpointStore, type Restored } from './store/store.js';
import { undoOrRedo, type UndoRequest } from './undo.js';
import { aboutFinished, aboutUnsaved, noteForModel, whyUnscanned } from './wording.js';

/** The least time from one checkpoint to the next that a changing step brings. */
const GAP_MS = 2000;
/** A turn's first checkpoint waits this long, so that its first request has the machine to itself. */
const HEAD_START_MS = 250;

/**
 * Takes a session's checkpoints at the right moments, and answers `/diff`, `/undo` and `/redo`.
 * They are taken while the model thinks, and only a call that may change files waits for one.
 */
export class Checkpoints implements Feature {
  #store?: Promise<CheckpointStore>;
  /** The store, if the model may have an undo to hear of from before this process. */
  #toTell?: CheckpointStore;
  #queue: Promise<unknown> = Promise.resolve();
  #timer?: NodeJS.Timeout;
  #lastTakenAt = -Infinity;
  /** The latest step that has ended, or has begun to change files. */
  #step: number;
  /** Whose doing a change would be, that a checkpoint found now. */
  #hands: 'user' | 'agent' = 'user';
  /** Whether a checkpoint has to come before the next change. */
  #startIsDue = true;
  #isDirty = false;
  /** Where the next report begins. A process's first one is of the whole session. */
  #reported = 0;
  readonly #said = new Set<string>();

  static async start(session: Session, workspace: Workspace): Promise<Checkpoints> {
    const checkpoints = new Checkpoints(session, workspace);
    if (hasCheckpoints(session.stored.dir)) {
      checkpoints.#toTell = await checkpoints.#open().catch(checkpoints.#warn);
    }
    return checkpoints;
  }

  private constructor(
    private readonly session: Session,
    private readonly workspace: Workspace,
  ) {
    this.#step = session.state.step;
    workspace.beforeWrite = async (path) => {
      if (workspace.environment.isTemporary(path)) return;
      await this.#inTurn((store) => store.noteEdit(path));
    };
  }

  /** Takes a checkpoint now. Call it between two calls. */
  take(): Promise<Checkpoint> {
    const { session } = this;
    const moment = { step: this.#step, by: this.#hands, opens: session.state.counters.turns };
    clearTimeout(this.#timer);
    if (this.#startIsDue) this.#hands = 'user';
    this.#startIsDue = this.#isDirty = false;

    return this.#inTurn(async (store) => {
      const checkpoint = await store.take(moment);
      this.#lastTakenAt = performance.now();
      const { by, step, changes } = checkpoint;
      if (this.#hands === 'agent' && this.workspace.background.running[0]) store.noteWork(step);
      if (by === 'agent' && changes.length > 0) {
        session.record({ type: 'files.changed', step, count: changes.length });
      }
      const unsaved = store.latestScan?.unsaved.map(([path]) => this.#nameOf(store, path)) ?? [];
      const news = unsaved.filter((name) => this.#isNews(name));
      if (news.length > 0) session.notice('info', aboutUnsaved(news));
      return checkpoint;
    });
  }

  /**
   * Returns the folder to a checkpoint, or `only` some paths, which are relative to the reader's
   * root. It is all or nothing, overwrites whatever is there, and tells neither model nor user.
   */
  async restore(to: number, only?: (path: string) => boolean): Promise<Restored> {
    await this.take();
    return this.#inTurn((store) => store.restore({ to, by: 'rollback', only, force: true }));
  }

  /** The checkpoints so far, and those that are taken later. */
  read(): Promise<CheckpointReader> {
    return this.#open();
  }

  readonly commands: CommandHandlers = {
    'files.undo': (command) => this.#undo({ ...this.#requestOf(command), action: 'undo' }),
    'files.redo': ({ force }) => this.#undo({ action: 'redo', force }),
    'files.diff': async () => {
      this.session.show({ type: 'files.diffed', files: await (await this.#open()).diffs() });
    },
  };

  async afterMessage(): Promise<void> {
    this.#step = this.session.state.step;
    this.#startIsDue = true;
  }

  onEvent(event: AgentEvent): void {
    // Not sooner: the calls that a kill left open must have their results before any note.
    if (this.#toTell && ['message.queued', 'step.started'].includes(event.type)) {
      this.#tell(this.#toTell);
    }
    if (event.type === 'step.started' && this.#startIsDue) this.#takeIn(HEAD_START_MS);
    if (event.type === 'step.completed') {
      this.#step = event.step;
      if (this.#isDirty) this.#takeIn(this.#lastTakenAt + GAP_MS - performance.now());
    }
    // While the agent waits for a person, what changes is that person's doing.
    if (event.type === 'phase.changed' && ['waiting', 'paused'].includes(event.phase)) {
      void this.#handOver();
    }
  }

  async beforeCall(tool: Tool, signal: AbortSignal): Promise<void> {
    if (mayChangeFiles(tool)) await this.beforeChange(signal);
  }

  /** What changes from here on is the agent's doing. */
  async beforeChange(signal?: AbortSignal): Promise<void> {
    clearTimeout(this.#timer);
    if (this.#startIsDue) this.take().catch(this.#warn);
    // The first checkpoint of a large folder takes a while, and an interrupt must not wait for it.
    await untilAborted(this.#queue, signal).catch(() => {});
    if (signal?.aborted) return;
    const step = (this.#step = this.session.state.step);
    [this.#hands, this.#isDirty] = ['agent', true];
    await this.#inTurn((store) => store.noteWork(step)).catch(this.#warn);
  }

  async progress(): Promise<string> {
    await this.take().catch(this.#warn);
    const history = (await this.#open().catch(this.#warn))?.history;
    return String(history?.findLast(({ changes }) => changes.length > 0)?.id);
  }

  async report(): Promise<Partial<RunReport>> {
    await this.#handOver();
    if (!this.#store) return {};
    const store = await this.#store;
    if (store.isBehind) await this.take();
    const changes = await store.changes({ from: this.#reported });
    this.#reported = Math.max(0, store.history.length - 1);
    this.#startIsDue = true;
    return { filesChanged: changes.map(({ path }) => this.#nameOf(store, path)).sort() };
  }

  async close(): Promise<void> {
    clearTimeout(this.#timer);
    const store = await this.#store?.catch(() => undefined);
    store?.stopScanning();
    await this.#queue;
    store?.close();
  }

  /** Ends the agent's stretch of work with a checkpoint, if it has had one. */
  async #handOver(): Promise<void> {
    clearTimeout(this.#timer);
    const taken = this.#hands === 'agent' ? this.take().catch(this.#warn) : undefined;
    [this.#hands, this.#startIsDue] = ['user', true];
    await taken;
  }

  #takeIn(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.take().catch(this.#warn), Math.max(0, ms));
  }

  async #undo(request: UndoRequest): Promise<void> {
    const { session } = this;
    await this.#handOver();
    await this.take();
    this.#startIsDue = true;
    await this.#inTurn((store) => {
      const nameOf = (path: string) => this.#nameOf(store, path);
      const context = { lastStep: session.state.step, nameOf };
      const { message, ...outcome } = undoOrRedo(store, request, context);
      session.notice(outcome.conflicts.length > 0 ? 'warning' : 'info', message);
      this.#tell(store);
      // Between two runs, an undo is the work of neither.
      if (this.#reported > 0 && session.state.phase === 'idle') {
        this.#reported = store.history.length - 1;
      }
      session.record({ type: 'files.restored', action: request.action, ...outcome });
    });
  }

  #requestOf({ to, beforeMessage, force }: Extract<AgentCommand, { type: 'files.undo' }>) {
    if (beforeMessage === undefined) return { to, force };
    let step = 0;
    for (const record of readRecords(this.session.stored.log)) {
      if (record.type === 'step.started') step = record.step;
      if (record.type === 'message.added' && record.id === beforeMessage) {
        return { messageAfter: step, force };
      }
    }
    throw new UsageError('This session has no such message.');
  }

  #tell(store: CheckpointStore): void {
    this.#toTell = undefined;
    store.tellOnce((restores) => {
      const content = noteForModel(restores, (path) => this.#nameOf(store, path));
      this.session.record({ type: 'history.note', content });
    });
  }

  /** The store takes one call at a time. */
  #inTurn<T>(work: (store: CheckpointStore) => T | Promise<T>): Promise<T> {
    const done = this.#queue.then(async () => work(await this.#open()));
    this.#queue = done.catch(() => {});
    return done;
  }

  #open(): Promise<CheckpointStore> {
    const { session, workspace } = this;
    const env = withoutRepository(workspace.env);
    return (this.#store ??= rootFor(workspace.cwd, env).then((root) => {
      const onUnscanned = (error: Error) => this.#warnOnce(whyUnscanned(error, root));
      const store = new CheckpointStore({ dir: session.stored.dir, root, env, onUnscanned });
      try {
        const finished = store.recover(session.state.step);
        const nameOf = (path: string) => this.#nameOf(store, path);
        if (finished) session.notice('info', aboutFinished(finished, nameOf));
      } catch (error) {
        this.#warnOnce(messageOf(error));
      }
      return store;
    }));
  }

  #nameOf({ root }: CheckpointStore, path: string): string {
    return this.workspace.nameOf(resolve(root, path));
  }

  readonly #warn = (error: unknown): undefined => {
    this.#warnOnce(`A checkpoint could not be saved: ${messageOf(error)}`);
  };

  #warnOnce(message: string): void {
    if (this.#isNews(message)) this.session.notice('warning', message);
  }

  #isNews(topic: string): boolean {
    return this.#said.size < this.#said.add(topic).size;
  }
}
