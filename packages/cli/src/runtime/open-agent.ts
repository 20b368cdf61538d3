import type { AgentCommand, EventBus } from '@longhaul/core';
import type { PermissionManager } from '@longhaul/loopguard';
import type { Agent } from '../agent/agent.js';
import { abortedBy, INTERRUPTED } from '../agent/ending.js';
import type { Guard } from '../agent/guard.js';
import type { Session } from '../session/session.js';
import type { Workspace } from '../workspace/workspace.js';
import type * as api from './api.js';
import type { Models } from './models.js';
import type { Modes } from './modes.js';
import type { Outlet } from './outlet.js';
import type { Setup } from './setup.js';

/** What Longhaul's own front ends may look at. It is no part of the public type. */
export interface Inside {
  readonly setup: Setup;
  readonly session: Session;
  readonly workspace: Workspace;
  readonly permissions: PermissionManager;
  readonly modes: Pick<Modes, 'current' | 'yes'>;
  readonly guard: Guard;
  models(): Models;
}

/** An agent on an open session, which also takes commands from that session's inbox. */
export class OpenAgent implements api.Agent {
  readonly id: string;
  readonly events: EventBus;
  #closed?: Promise<void>;

  constructor(
    private readonly agent: Agent,
    private readonly outlet: Outlet,
    private readonly release: () => Promise<void>,
    readonly inside: Inside,
  ) {
    const { session } = inside;
    this.id = session.stored.id;
    this.events = outlet.events;
    session.inbox.listen((command, id) => {
      agent.send(command, id);
      return !session.failure;
    });
  }

  get running(): boolean {
    return this.agent.running;
  }

  /** Neither a run nor a command is under way or waiting. */
  get idle(): boolean {
    return this.agent.idle;
  }

  async run(task?: string, { signal }: { signal?: AbortSignal } = {}): Promise<api.RunResult> {
    this.#use();
    if (task !== undefined && typeof task !== 'string') throw new TypeError('A task is a string.');
    if (task?.trim()) this.agent.send({ type: 'message.send', text: task });
    if (!this.inside.session.state.hasTask) throw new TypeError('The first run needs a task.');

    const ended = this.agent.run();
    const stop = () => this.agent.stop(abortedBy(signal?.reason));
    if (signal?.aborted) stop();
    signal?.addEventListener('abort', stop);
    return ended.finally(() => signal?.removeEventListener('abort', stop));
  }

  send(command: AgentCommand): void {
    this.#use();
    if (command.type === 'message.send' && typeof command.text !== 'string') {
      throw new TypeError('A message.send command needs a text.');
    }
    this.agent.send(command);
    // Another agent's broadcast waits for a run; it does not start one.
    if (command.type === 'message.send' && command.source !== 'swarm') void this.agent.run();
  }

  /** Resolves once every command sent so far is over. */
  commandsDone(): Promise<unknown> {
    return this.agent.commandsDone();
  }

  close(): Promise<void> {
    return (this.#closed ??= this.#close());
  }

  async #close(): Promise<void> {
    this.inside.session.inbox.close();
    this.agent.stop(INTERRUPTED);
    await this.agent.settled();
    await this.release();
  }

  #use(): void {
    if (this.#closed) throw new Error('This agent is closed.');
    this.outlet.open();
  }
}
