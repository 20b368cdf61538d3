import type { AgentCommand, EventBus } from '@longhaul/core';
import { messageOf, UsageError } from '../../base/errors.js';
import { listModels } from '../../model/discover.js';
import { resolveEndpoint } from '../../model/endpoint.js';
import type { AgentOptions } from '../../runtime/api.js';
import { createAgent, type Injected } from '../../runtime/create-agent.js';
import { endpointSettings } from '../../runtime/models.js';
import type { OpenAgent } from '../../runtime/open-agent.js';
import { reportingBus } from '../../runtime/outlet.js';
import { resumeCommand, type Job } from '../job.js';
import { print } from '../streams.js';
import { showDashboard, type Backend } from './backend.js';
import { Menus } from './menus.js';
import { pickModel, pickSession, reviewPermissions } from './pickers.js';

const FILES_OFFERED = 20_000;
const STILL_AT_WORK = 'This session is still at work. Wait for it, or stop it with Esc.';

/** Agents behind the dashboard, until the user quits. Resolves to the exit code. */
export async function runDashboard(options: AgentOptions, job: Job, injected: Injected = {}) {
  const bus = reportingBus();
  const host = new Host(bus, options, job, injected);
  const code = await showDashboard(bus, host, job.shutdown);
  if (host.lastKept && job.resumeFlags) {
    print(`Resume with: ${resumeCommand('longhaul', host.lastKept, job.resumeFlags)}`);
  }
  return code;
}

/** Keeps an agent behind the dashboard: runs it when a message comes, and swaps it on request. */
class Host implements Backend {
  /** The last session that was closed with something in it. */
  lastKept?: string;
  readonly #menus: Menus;
  /** Commands wait on this, so that none is lost while one session gives way to another. */
  #current!: Promise<OpenAgent>;
  #closing = false;
  #paused = false;

  constructor(
    private readonly bus: EventBus,
    private readonly options: AgentOptions,
    private readonly job: Job,
    private readonly injected: Injected,
  ) {
    this.#menus = new Menus(bus);
  }

  async start(): Promise<void> {
    const { task, notices = [] } = this.job;
    this.#current = this.#open(this.options, this.injected).then((agent) => {
      for (const { level, message } of notices) agent.inside.session.notice(level, message);
      return agent;
    });
    if (task) this.send({ type: 'message.send', text: task });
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
      .then((agent) => this.#handle(command, agent))
      .catch((error) => this.bus.publish({ type: 'error.occurred', message: messageOf(error) }));
  }

  async close(): Promise<void> {
    this.#closing = true;
    this.#menus.dismiss();
    const agent = await this.#current.catch(() => undefined);
    if (agent) await this.#close(agent);
  }

  #open(options: AgentOptions, injected: Injected): Promise<OpenAgent> {
    const { signal } = this.job.shutdown;
    return createAgent(
      { ...options, attended: true },
      { ...injected, signal, dashboard: true, listener: (event) => this.bus.publish(event) },
    );
  }

  async #close(agent: OpenAgent): Promise<void> {
    const { session, setup } = agent.inside;
    await agent.close();
    // Opening the dashboard and leaving it is not a session worth keeping.
    if (session.state.hasTask) this.lastKept = agent.id;
    else await setup.store.delete(agent.id).catch(() => {});
  }

  async #handle(command: AgentCommand, agent: OpenAgent): Promise<void> {
    const { session, workspace, guard, permissions, setup } = agent.inside;
    const menus = this.#menus;
    switch (command.type) {
      case 'session.new':
        return this.#swap(agent);
      case 'session.resume': {
        const { project } = session.stored.header;
        const id = command.id ?? (await pickSession(menus, setup.store.list(project)));
        if (id && agent.id.startsWith(id)) return menus.tell('info', 'That is this session.');
        return id ? this.#swap(agent, id) : undefined;
      }
      case 'model.set': {
        if (!setup.config.model) {
          throw new UsageError('The demo has only its script. Quit, and run `longhaul`.');
        }
        const endpoint = resolveEndpoint(endpointSettings(setup.config), setup.env);
        const list = () => listModels(endpoint, this.job.shutdown.signal);
        const model = command.model ?? (await pickModel(menus, await list(), session.state.model));
        if (!model) return;
        this.#sayIfDeferred(agent);
        return agent.send({ ...command, model });
      }
      case 'context.compact':
      case 'session.restart':
      case 'files.undo':
      case 'files.redo':
      case 'shell.run':
        this.#sayIfDeferred(agent);
        return agent.send(command);
      case 'permissions.review':
        if (await reviewPermissions(menus, setup.config.permissions, permissions)) guard.save();
        return;
      case 'files.list': {
        const files = await workspace.listFiles(FILES_OFFERED);
        return this.bus.publish({ type: 'session.updated', files });
      }
      default:
        return agent.send(command);
    }
  }

  /** Such a command waits for the step to end, and without a word it would seem to have been lost. */
  #sayIfDeferred(agent: OpenAgent): void {
    if (agent.running && !this.#paused) this.#menus.tell('info', 'Waiting for this step to end.');
  }

  /** The old session is closed only once the new one is open, so a failure changes nothing. */
  async #swap(old: OpenAgent, id?: string): Promise<void> {
    if (!old.idle) return this.#menus.tell('warning', STILL_AT_WORK);
    const { session, setup, models } = old.inside;
    const resumed = id === undefined ? undefined : setup.store.find(id);
    if (resumed && resumed.header.project !== session.stored.header.project) {
      throw new UsageError(`That session is another project's: longhaul --session ${resumed.id}`);
    }
    const { continue: latest, until, ...lasting } = this.options;
    const worktree = resumed ? undefined : setup.worktree?.name;
    const cwd = resumed?.header.cwd ?? setup.cwd;
    const options = { ...lasting, session: resumed?.id, cwd, worktree };
    const opening = this.#open(options, { models: models() }).then(async (next) => {
      await this.#close(old);
      return next;
    });
    this.#current = opening.catch(() => old);
    await opening;
    await this.#wake();
  }

  /** Another agent's broadcast waits for a run; it does not start one. */
  async #wake(): Promise<void> {
    const agent = await this.#current;
    const { state, failure } = agent.inside.session;
    const isWanted = [...state.queue.values()].some(({ source }) => source !== 'swarm');
    if (this.#closing || !isWanted) return;
    if (failure) this.bus.publish({ type: 'error.occurred', message: failure });
    else void agent.run();
  }
}
