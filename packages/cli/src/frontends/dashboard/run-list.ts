import type { AgentCommand, EventBus, RunSummary } from '@longhaul/core';
import { plural } from '../../base/format.js';
import { follow } from '../../session/follow.js';
import { nameOf } from '../../session/name.js';
import { progressOf, type Outline } from '../../session/outline.js';
import type { StoredSession } from '../../session/store.js';
import { branchOf } from '../../workspace/branch.js';
import type { Backend } from './backend.js';
import { Menus } from './menus.js';
import { confirmEnd, deliver, LIVENESS_CHECK_MS, Remote } from './remote.js';
import { changesTo, noSummary } from './run-summary.js';

/** A busy run writes many events a second, and the list need not follow each. */
const LISTING_MS = 100;

interface Watched {
  session: StoredSession;
  summary: RunSummary;
  outline: Outline;
  /** Absent once it is no longer live. */
  unfollow?: () => void;
}

/** Every run that is live or has been since this opened, with one of them on the screen at a time. */
export class RunList implements Backend {
  readonly #watched = new Map<string, Watched>();
  readonly #menus: Menus;
  #opened?: Remote;
  #looking?: NodeJS.Timeout;
  #listing?: NodeJS.Timeout;

  constructor(
    private readonly liveSessions: () => StoredSession[],
    private readonly bus: EventBus,
  ) {
    this.#menus = new Menus(bus);
  }

  async start(): Promise<void> {
    this.#looking = setInterval(() => this.#look(), LIVENESS_CHECK_MS);
    this.#look();
  }

  send(command: AgentCommand): void {
    if (command.type === 'menu.answer') this.#menus.answer(command.id, command.value);
    if (command.type === 'runs.open') this.#open(command.id).catch(this.#menus.fail);
    else if (command.type === 'runs.send')
      this.#pass(command.ids, command.command).catch(this.#menus.fail);
    else this.#opened?.send(command);
  }

  async close(): Promise<void> {
    clearInterval(this.#looking);
    clearTimeout(this.#listing);
    for (const { unfollow } of this.#watched.values()) unfollow?.();
    await this.#opened?.close();
  }

  async #open(id?: string): Promise<void> {
    void this.#opened?.close();
    const session = id && this.#watched.get(id)?.session;
    this.#opened = session ? new Remote(session, this.bus) : undefined;
    await this.#opened?.start();
  }

  async #pass(ids: string[], command: AgentCommand): Promise<void> {
    const sessions = ids.flatMap((id) => this.#watched.get(id)?.session ?? []);
    const isMany = sessions.length > 1;
    const which = isMany ? plural(sessions.length, 'run') : `the run ${ids.join()}`;
    if (command.type === 'run.interrupt' && !(await confirmEnd(this.#menus, which))) return;
    const toAll =
      isMany && command.type === 'message.send'
        ? { ...command, source: 'commander' as const }
        : command;
    for (const session of sessions) deliver(session, toAll, this.#menus);
  }

  /** Finds the runs that have begun, and those whose process has gone. */
  #look(): void {
    const live = this.liveSessions();
    for (const session of live) if (!this.#watched.get(session.id)?.unfollow) this.#follow(session);
    for (const run of this.#watched.values()) {
      if (!run.unfollow || live.some(({ id }) => id === run.session.id)) continue;
      // Its last lines may not have been heard of yet.
      run.unfollow();
      const last = this.#follow(run.session);
      last.unfollow?.();
      last.unfollow = undefined;
      last.summary = {
        ...last.summary,
        phase: 'idle',
        waitingSince: undefined,
        ended: last.summary.ended ?? 'killed',
      };
    }
    this.#list();
  }

  #follow(session: StoredSession): Watched {
    const run: Watched = { session, summary: noSummary(session.id), outline: {} };
    this.#watched.set(session.id, run);
    run.unfollow = follow(session, (event) => {
      if (event.type === 'plan.updated') run.outline.plan = event.plan;
      if (event.type === 'tasks.updated') run.outline.tasks = event.tasks;
      const changes = changesTo(run.summary, event, session);
      if (!changes) return;
      run.summary = { ...run.summary, ...changes };
      this.#listing ??= setTimeout(() => this.#list(), LISTING_MS);
    });
    return run;
  }

  /** A dashboard that has been given no task yet is no run. */
  #list(): void {
    clearTimeout(this.#listing);
    this.#listing = undefined;
    const runs = [...this.#watched.values()]
      .filter(({ summary }) => summary.name)
      .map(({ session, summary, outline }) => ({
        ...summary,
        name: nameOf(session) ?? summary.name,
        branch: branchOf(session.header.cwd),
        progress: progressOf(outline),
      }));
    this.bus.publish({ type: 'runs.listed', runs });
  }
}
