import type { EventBus } from '@longhaul/core';
import { messageOf, UsageError } from '../../base/errors.js';
import type { AgentOptions } from '../../runtime/api.js';
import { rememberedModel, rememberModel, withModel } from '../../runtime/chosen-model.js';
import { createAgent, type Injected } from '../../runtime/create-agent.js';
import { connectModels } from '../../runtime/models.js';
import type { OpenAgent } from '../../runtime/open-agent.js';
import { setUp } from '../../runtime/setup.js';
import { listCommands } from './custom-commands.js';
import { Labels } from './labels.js';
import type { Choice } from './providers.js';
import { saveRules } from './saved-rules.js';

/** The agent behind the dashboard, as one session gives way to another. */
export class CurrentAgent {
  /** The last session that was closed with something in it, and how the flags for it now differ. */
  lastKept?: { id: string; changedFlags: object };
  labels?: Labels;
  /** Commands wait on this, so that none is lost between two sessions. */
  #agent!: Promise<OpenAgent>;
  #provider?: Choice;
  /** Takes the latest session off the screen, so that its closing is not drawn in the next one's log. */
  #mute?: () => void;

  constructor(
    private readonly bus: EventBus,
    private readonly options: AgentOptions,
    private readonly injected: Injected & { signal: AbortSignal },
  ) {}

  start(): Promise<OpenAgent> {
    return (this.#agent = this.#open(this.options, this.injected));
  }

  get(): Promise<OpenAgent> {
    return this.#agent;
  }

  /**
   * Goes to a session of this project, or to a new one. The model in use comes along, unless that
   * session has one of its own. The old one is closed last, so a failure changes nothing.
   */
  swap(id?: string, { keepsModel = false } = {}): Promise<void> {
    return this.#replace(async (old) => {
      const { session, setup, models, modes } = old.inside;
      const mode = modes.current;
      const resumed = id === undefined ? undefined : setup.store.find(id);
      if (resumed && resumed.header.project !== session.stored.header.project) {
        throw new UsageError(`That session is another project's: longhaul --session ${resumed.id}`);
      }
      const own = !keepsModel && resumed && rememberedModel(resumed, setup.config);
      const worktree = resumed ? undefined : setup.worktree?.name;
      const cwd = resumed?.header.cwd ?? setup.cwd;
      const options = { ...this.#lastingOptions(old), session: resumed?.id, cwd, worktree };
      const next =
        own && own !== session.state.model
          ? await this.#open({ ...options, model: undefined, contextWindow: undefined }, { mode })
          : await this.#open(options, { mode, models: models() });
      const { model } = next.inside.session.state;
      if (hasSwitched(old)) rememberModel(next.inside.session, { ...setup.config, model });
      await this.#close(old);
      return next;
    });
  }

  /** Opens the same session on another endpoint, whose key and secrets are not the old one's. */
  moveTo(choice: Choice): Promise<void> {
    return this.#replace(async (old) => {
      const options = {
        ...this.#lastingOptions(old),
        ...choice,
        contextWindow: undefined,
        session: old.id,
        worktree: undefined,
        cwd: old.inside.setup.cwd,
      };
      const setup = setUp(options);
      const general = withModel(setup.config, undefined);
      const config = { ...general, model: choice.model, summary_model: undefined };
      const models = await connectModels({ ...setup, config }, this.injected.signal);
      await old.close();
      const next = await this.#open(options, { mode: old.inside.modes.current, models });
      this.#provider = choice;
      return next;
    });
  }

  async close(): Promise<void> {
    const agent = await this.#agent.catch(() => undefined);
    this.labels?.close();
    if (agent) await this.#close(agent);
  }

  /** What holds for every session of this dashboard, with all that the user has changed in it. */
  #lastingOptions({ inside: { session, modes } }: OpenAgent): AgentOptions {
    const { continue: latest, until, auto, ...lasting } = this.options;
    return { ...lasting, ...this.#provider, yes: modes.yes, effort: session.state.effort };
  }

  async #replace(open: (old: OpenAgent) => Promise<OpenAgent>): Promise<void> {
    const before = this.#agent;
    const opening = before.then((old) => open(requireIdle(old)));
    this.#agent = opening.catch(() => before);
    await opening;
  }

  async #open(options: AgentOptions, { mode, models }: Injected): Promise<OpenAgent> {
    const { bus } = this;
    let isShown = true;
    const agent = await createAgent(
      { ...options, attended: true },
      {
        ...this.injected,
        mode,
        models,
        dashboard: true,
        listener: (event) => isShown && bus.publish(event),
      },
    );
    this.#mute?.();
    this.#mute = () => (isShown = false);
    const { session, setup, workspace } = agent.inside;
    this.labels?.close();
    this.labels = new Labels(bus, session.stored, setup.cwd);
    const offer = (warn: (message: string) => void) =>
      bus.publish({ type: 'commands.listed', commands: listCommands(workspace, warn) });
    offer((message) => bus.publish({ type: 'notice.raised', level: 'warning', message }));
    // The run may have written one.
    agent.events.subscribe('run.completed', () => offer(() => {}));
    // By the event and not the command, as the answer may come from `watch`.
    agent.events.subscribe('permission.answered', ({ choice, scope }) => {
      const rules = session.state.latest('permission.requested')?.patterns;
      if (choice !== 'always' || scope !== 'project' || !rules?.length) return;
      try {
        session.notice('info', saveRules(setup, rules));
      } catch (error) {
        session.notice('warning', messageOf(error));
      }
    });
    return agent;
  }

  async #close(agent: OpenAgent): Promise<void> {
    const { session, setup, modes } = agent.inside;
    await agent.close();
    // Opening the dashboard and leaving it is not a session worth keeping.
    if (!session.state.hasTask) return setup.store.delete(agent.id).catch(() => {});
    // A flag for the old model would overrule the one that the session remembers.
    const changedFlags = {
      yes: modes.yes,
      auto: modes.current === 'auto',
      effort: session.state.effort,
      ...(this.#provider && { ...this.#provider, contextWindow: undefined }),
      ...(hasSwitched(agent) && { model: undefined, contextWindow: undefined }),
    };
    this.lastKept = { id: agent.id, changedFlags };
  }
}

export function requireIdle(agent: OpenAgent): OpenAgent {
  if (agent.idle) return agent;
  throw new UsageError('This session is still at work. Wait for it, or stop it with Esc.');
}

/** Whether the model in use is one that the user picked in the dashboard. */
function hasSwitched({ inside: { session } }: OpenAgent): boolean {
  const { state } = session;
  return state.latest('model.chosen')?.model === state.model;
}
