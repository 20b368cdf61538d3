import type { AgentCommand, EventBus } from '@longhaul/core';
import { INTERRUPTED } from '../../agent/ending.js';
import type { OpenAgent } from '../../commands/wiring/open-agent.js';
import type { Config } from '../../config/schema.js';
import type { Listing } from '../../model/discover.js';
import type { StoredSession } from '../../session/store.js';
import { messageOf } from '../../base/errors.js';
import type { Backend } from './backend.js';
import { Menus } from './menus.js';
import { pickModel, pickSession, reviewPermissions } from './pickers.js';

const FILES_OFFERED = 20_000;
const STILL_AT_WORK = 'This session is still at work. Wait for it, or stop it with Esc.';

/** How the host gets agents; `commands/` supplies it. */
export interface Wiring {
  rules: Config['permissions'];
  /** The agent to begin with. */
  first(): Promise<OpenAgent>;
  /** An agent on this project's session with that id, or on a new one. */
  open(id?: string): Promise<OpenAgent>;
  sessions(): StoredSession[];
  models(): Promise<Listing>;
  switchModel(open: OpenAgent, name: string, signal: AbortSignal): Promise<void>;
}

/** Keeps an agent behind the dashboard: runs it when a message comes, and swaps it on request. */
export class Host implements Backend {
  readonly #menus: Menus;
  /** Commands wait on this, so that none is lost while one session gives way to another. */
  #current!: Promise<OpenAgent>;
  #closing = false;
  #paused = false;

  constructor(
    private readonly bus: EventBus,
    private readonly wiring: Wiring,
    private readonly task?: string,
  ) {
    this.#menus = new Menus(bus);
  }

  async start(): Promise<void> {
    this.#current = this.wiring.first();
    if (this.task) this.send({ type: 'message.send', text: this.task });
    await this.#current;
    this.bus.subscribe('phase.changed', ({ phase }) => (this.#paused = phase === 'paused'));
    this.bus.subscribe('message.queued', ({ withdrawn }) => !withdrawn && this.#wake());
    // After Esc the queue stays where it is, for the user to take back or to add to.
    this.bus.subscribe('run.completed', ({ reason }) => reason !== 'interrupted' && this.#wake());
    await this.#wake();
  }

  send(command: AgentCommand): void {
    if (command.type === 'menu.answer') return this.#menus.answer(command.id, command.value);
    this.#current
      .then((open) => this.#handle(command, open))
      .catch((error) => this.bus.publish({ type: 'error.occurred', message: messageOf(error) }));
  }

  async close(): Promise<void> {
    this.#closing = true;
    this.#menus.dismiss();
    const open = await this.#current.catch(() => undefined);
    open?.agent.stop(INTERRUPTED);
    await open?.close();
  }

  async #handle(command: AgentCommand, open: OpenAgent): Promise<void> {
    const { agent, permissions } = open;
    const { session, workspace, guard } = agent.parts;
    const menus = this.#menus;
    switch (command.type) {
      case 'session.new':
        return this.#swap(open);
      case 'session.resume': {
        const id = command.id ?? (await pickSession(menus, this.wiring.sessions()));
        // Opened twice and closed once, a session would be left without its lock.
        if (id && session.stored.id.startsWith(id))
          return menus.tell('info', 'That is this session.');
        return id ? this.#swap(open, id) : undefined;
      }
      case 'model.set': {
        const name =
          command.model ??
          (await pickModel(menus, await this.wiring.models(), session.state.model));
        if (!name) return;
        this.#sayIfDeferred(open);
        return agent.between((signal) => this.wiring.switchModel(open, name, signal));
      }
      case 'context.compact':
      case 'session.restart':
      case 'files.undo':
      case 'shell.run':
        this.#sayIfDeferred(open);
        return agent.send(command);
      case 'permissions.review': {
        const changed = await reviewPermissions(menus, this.wiring.rules, permissions);
        if (changed) session.record({ type: 'guard.saved', state: guard.toJSON() });
        return;
      }
      case 'files.list': {
        const files = await workspace.listFiles(FILES_OFFERED);
        return this.bus.publish({ type: 'session.updated', files });
      }
      default:
        return agent.send(command);
    }
  }

  /** A chore waits for the step to end, and without a word it would seem to have been lost. */
  #sayIfDeferred({ agent }: OpenAgent): void {
    if (agent.running && !this.#paused) this.#menus.tell('info', 'Waiting for this step to end.');
  }

  /** The old session is closed only once the new one is open, so a failure changes nothing. */
  async #swap(old: OpenAgent, id?: string): Promise<void> {
    if (!old.agent.idle) return this.#menus.tell('warning', STILL_AT_WORK);
    const opening = this.wiring.open(id).then(async (next) => {
      old.agent.stop(INTERRUPTED);
      await old.close();
      return next;
    });
    this.#current = opening.catch(() => old);
    await opening;
    await this.#wake();
  }

  /** Another agent's broadcast waits for a run; it does not start one. */
  async #wake(): Promise<void> {
    const { agent } = await this.#current;
    const { state, failure } = agent.parts.session;
    if (this.#closing || ![...state.queue.values()].some(({ source }) => source !== 'swarm'))
      return;
    if (failure) this.bus.publish({ type: 'error.occurred', message: failure });
    else void agent.run();
  }
}
