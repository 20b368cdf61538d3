import type { AgentCommand, EventBus } from '@longhaul/core';
import { UsageError } from '../../base/errors.js';
import { plural } from '../../base/format.js';
import { stateDir } from '../../config/paths.js';
import type { AgentOptions } from '../../runtime/api.js';
import type { Injected } from '../../runtime/create-agent.js';
import { whyNoAuto } from '../../runtime/modes.js';
import type { OpenAgent } from '../../runtime/open-agent.js';
import { reportingBus } from '../../runtime/outlet.js';
import { setUp } from '../../runtime/setup.js';
import { resumeCommand, type Job } from '../job.js';
import { markdownReport } from '../report/report.js';
import { print } from '../streams.js';
import { showDashboard, type Backend } from './backend.js';
import { CurrentAgent, requireIdle } from './current-agent.js';
import { expandCommand } from './custom-commands.js';
import { InputHistory } from './input-history.js';
import { Menus } from './menus.js';
import { listPaths } from './paths.js';
import { pickSession, reviewPermissions } from './pickers.js';
import { chooseProvider, saveChoice } from './providers.js';
import { forkBefore, pickTurn, restoreFiles } from './rewind.js';
import { withValue } from './settings.js';

/** These wait for the step to end, and without a word they would seem to have been lost. */
const DEFERRED: AgentCommand['type'][] = [
  'context.compact',
  'session.restart',
  'files.undo',
  'files.redo',
  'shell.run',
  'model.set',
  'mode.set',
  'effort.set',
  'goal.set',
];

/** Agents behind the dashboard, until the user quits. Resolves to the exit code. */
export async function runDashboard(options: AgentOptions, job: Job, injected: Injected = {}) {
  const setup = setUp(options);
  const { config, project, env } = setup;
  const bus = reportingBus();
  const wanted = options.auto || options.yes ? undefined : config.dashboard_mode;
  // A config that is shared between machines must not lock its user out of one.
  const noSandbox = wanted === 'auto' && (await whyNoAuto(setup));
  if (noSandbox) (job.notices ??= []).push({ level: 'warning', message: noSandbox });
  const current = new CurrentAgent(bus, options, {
    ...injected,
    mode: noSandbox ? undefined : wanted,
    signal: job.shutdown.signal,
  });
  const history = new InputHistory(stateDir(env), project);
  // Keys are hidden in it as they are in the log.
  const add = (text: string) =>
    void current.get().then(
      ({ inside }) => history.add(inside.workspace.redact(text)),
      () => {},
    );

  const code = await showDashboard(bus, new Host(bus, current, job), job.shutdown, {
    history: { texts: history.texts, add },
    notifications: config.behavior.notifications,
  });
  if (current.lastKept && job.resumeFlags) {
    const { id, changedFlags } = current.lastKept;
    print(`Resume with: ${resumeCommand('longhaul', id, { ...job.resumeFlags, ...changedFlags })}`);
  }
  return code;
}

/** Carries out the dashboard's commands on an agent, and runs it when a message comes. */
class Host implements Backend {
  readonly #menus: Menus;
  #closing = false;

  constructor(
    private readonly bus: EventBus,
    private readonly current: CurrentAgent,
    private readonly job: Job,
  ) {
    this.#menus = new Menus(bus);
  }

  async start(): Promise<void> {
    const { task, notices = [] } = this.job;
    const opened = this.current.start().then(({ inside: { session } }) => {
      for (const { level, message } of notices) session.notice(level, message);
    });
    if (task) this.send({ type: 'message.send', text: task });
    await opened;
    this.bus.subscribe('message.queued', ({ withdrawn }) => !withdrawn && this.#wake());
    // After Esc the queue stays where it is, for the user to take back, add to or send.
    this.bus.subscribe('run.completed', ({ reason }) => reason !== 'interrupted' && this.#wake());
    await this.#wake();
  }

  send(command: AgentCommand): void {
    if (command.type === 'menu.answer') return this.#menus.answer(command.id, command.value);
    this.current
      .get()
      .then((agent) => this.#handle(command, agent))
      .catch(this.#menus.fail);
  }

  async close(): Promise<void> {
    this.#closing = true;
    this.#menus.dismiss();
    await this.current.close();
  }

  async #handle(typed: AgentCommand, agent: OpenAgent): Promise<unknown> {
    const { session, workspace, guard, permissions, setup } = agent.inside;
    const menus = this.#menus;
    if (typed.type === 'model.set') requireEndpoint(agent);
    const command = await withValue(typed, menus, agent.inside, this.job.shutdown.signal);
    if (!command) return;
    if (DEFERRED.includes(command.type) && agent.running && session.state.phase !== 'paused') {
      menus.tell('info', 'Waiting for this step to end.');
    }
    switch (command.type) {
      case 'session.new':
        return this.current.swap();
      case 'session.resume':
        return this.#resume(agent, command.id);
      case 'session.rewind':
        return this.#rewind(agent);
      case 'session.rename':
        return this.current.labels?.rename(menus, command.name);
      case 'command.run': {
        const text = expandCommand(workspace, command.name, command.arguments);
        return agent.send({ type: 'message.send', text });
      }
      case 'session.report':
        return menus.showMarkdown(await markdownReport(session.stored, setup.env));
      case 'provider.choose':
        return this.#chooseProvider(agent);
      case 'files.undo':
      case 'files.redo':
        return restoreFiles(menus, agent, command);
      case 'permissions.review':
        if (await reviewPermissions(menus, setup.config.permissions, permissions)) guard.save();
        return;
      case 'files.list':
        return this.bus.publish({
          type: 'session.updated',
          files: await listPaths(workspace, command.prefix),
        });
      default:
        return agent.send(command);
    }
  }

  async #chooseProvider(agent: OpenAgent): Promise<void> {
    requireEndpoint(agent);
    requireIdle(agent);
    const { env } = agent.inside.setup;
    const menus = this.#menus;
    const choice = await chooseProvider(menus, env, this.job.shutdown.signal);
    if (typeof choice !== 'object') return;
    const saves = await menus.confirm(`Use ${choice.model} in later sessions too?`, {
      no: 'Only until I quit',
      yes: 'Save it as my default',
    });
    await this.current.moveTo(choice);
    menus.tell('info', `Now using ${choice.model}.${saves ? ` ${saveChoice(choice, env)}` : ''}`);
  }

  async #resume(agent: OpenAgent, given?: string): Promise<void> {
    const { session, setup } = agent.inside;
    const id =
      given ?? (await pickSession(this.#menus, setup.store.list(session.stored.header.project)));
    if (!id) return;
    if (agent.id.startsWith(id)) return this.#menus.tell('info', 'That is this session.');
    await this.current.swap(id);
    await this.#wake();
  }

  async #rewind(agent: OpenAgent): Promise<void> {
    requireIdle(agent);
    const menus = this.#menus;
    const { turn, withFiles } = (await pickTurn(menus, agent.inside.session.stored)) ?? {};
    if (!turn) return;
    requireIdle(agent);
    const files = withFiles
      ? await restoreFiles(menus, agent, { type: 'files.undo', beforeMessage: turn.id })
      : [];
    if (!files) return;
    const { id, warning } = await forkBefore(turn, agent);
    await this.current.swap(id, { keepsModel: true });
    const restored = files.length > 0 ? `, and restored ${plural(files.length, 'file')}` : '';
    const back = `/resume ${agent.id}${restored && ', and then /redo'}`;
    menus.tell('info', `Went back${restored}.\nTo return to where you were: ${back}`);
    if (warning) menus.tell('warning', warning);
    this.bus.publish({ type: 'input.restored', text: turn.text });
  }

  /** Another agent's broadcast waits for a run; it does not start one. */
  async #wake(): Promise<void> {
    const agent = await this.current.get();
    const { state, failure } = agent.inside.session;
    const isWanted = [...state.queue.values()].some(({ source }) => source !== 'swarm');
    if (this.#closing || !isWanted) return;
    if (failure) this.bus.publish({ type: 'error.occurred', message: failure });
    else void agent.run();
  }
}

function requireEndpoint({ inside }: OpenAgent): void {
  if (!inside.setup.config.model)
    throw new UsageError('The demo has only its script. Quit, and run `longhaul`.');
}
