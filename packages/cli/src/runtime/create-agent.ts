import type { EffectsOf } from '@longhaul/compaction';
import type { AgentEvent, Mode } from '@longhaul/core';
import { mkdirSync } from 'node:fs';
import { Agent } from '../agent/agent.js';
import { Budget } from '../agent/budget.js';
import { Calls } from '../agent/calls.js';
import { Context } from '../agent/context.js';
import type { CommandHandlers } from '../agent/feature.js';
import { GiveWay } from '../agent/give-way.js';
import { Questions } from '../agent/questions.js';
import { systemPrompt } from '../agent/system-prompt.js';
import { systemClock, type Clock } from '../base/clock.js';
import { UsageError } from '../base/errors.js';
import { userInstructionsFile } from '../config/paths.js';
import { secretsOf } from '../config/secrets.js';
import { attachments } from '../features/attachments/attachments.js';
import { isOpenAiModel } from '../model/catalogue/lookup.js';
import { secretVariables } from '../model/endpoint.js';
import { readRecords } from '../session/log-reader.js';
import { isEvent, type Terms } from '../session/records.js';
import { Session } from '../session/session.js';
import { callEffects } from '../tools/call-effects.js';
import { builtinTools, contained } from '../tools/index.js';
import { outsideTool } from '../tools/outside.js';
import { recallTool } from '../tools/recall.js';
import type { Tool } from '../tools/tool.js';
import { Toolbox } from '../tools/toolbox.js';
import { Workspace } from '../workspace/workspace.js';
import type { AgentOptions } from './api.js';
import { CurrentModel } from './current-model.js';
import { startFeatures } from './features.js';
import { createGuard } from './guard.js';
import { connectModels, endpointSettings, type Models } from './models.js';
import { firstMode, Modes, whyNoAuto } from './modes.js';
import { OpenAgent, type Inside } from './open-agent.js';
import { Outlet } from './outlet.js';
import { adoptTool } from './own-tools.js';
import { Permissions } from './permissions.js';
import { recover } from './recover.js';
import { setUp, type Setup } from './setup.js';
import { checkTerms } from './terms.js';

const LEFT_SANDBOX = 'This session ran in a sandbox. Without --auto, it goes on outside.';

/** What Longhaul's own front ends and tests may pass in, beside the public options. */
export interface Injected {
  /** Hears every event as it happens, from the opening of the session on. */
  listener?: (event: AgentEvent) => void;
  /** A person converses with the agent, and is first shown the past of a resumed session. */
  dashboard?: boolean;
  /** In place of the one that the options imply. The caller has made sure that it is to be had. */
  mode?: Mode;
  /** The agent will be closed after its first run, whose processes therefore end with it. */
  isOneRun?: boolean;
  /** In place of the endpoint's. */
  models?: Models;
  clock?: Clock;
  /** Gives up on starting. */
  signal?: AbortSignal;
}

/** What stands when a session has been opened. */
interface Opening {
  setup: Setup;
  terms: Terms;
  ownTools: Tool[];
  models: Models;
  secrets: ReturnType<typeof secretsOf>;
  session: Session;
  outlet: Outlet;
  signal: AbortSignal;
  /** Takes what is to be done when the agent closes. The last is done first. */
  onClose(close: () => unknown): void;
}

/** Makes an agent, on the resumed session or on a new one. What can be refused leaves nothing behind. */
export async function createAgent(
  options: AgentOptions = {},
  injected: Injected = {},
): Promise<OpenAgent> {
  const { clock = systemClock, signal = new AbortController().signal } = injected;
  const setup = setUp(options);
  const { config, cwd, project, worktree, store } = setup;
  const ownTools = (options.tools ?? []).map(adoptTool);
  const terms = checkTerms(options, setup);
  const noSandbox = options.auto && whyNoAuto(setup);
  const models = injected.models ?? (await connectModels(setup, signal, clock));
  const problem = await noSandbox;
  if (problem) throw new UsageError(problem);
  const secrets = secretsOf(secretVariables(endpointSettings(config)), config, setup.env);

  if (worktree) {
    const { createWorktree } = await import('../features/worktree/create.js');
    await createWorktree(worktree, secrets.env, signal);
    // The folder that the user is in may hold nothing that is committed.
    mkdirSync(cwd, { recursive: true });
  }

  const outlet = new Outlet((warning) => session.record(warning), injected.listener);
  const stored = setup.resumed ?? store.create(cwd, project, worktree?.name);
  const { swarm = false } = options;
  const session: Session = await Session.open(stored, {
    bus: outlet,
    clock,
    redactor: secrets.redactor,
    swarm,
  });
  const toClose: (() => unknown)[] = [() => session.close()];
  const onClose = (close: () => unknown) => void toClose.push(close);
  const release = async () => {
    for (const close of toClose.splice(0).reverse()) await close();
  };

  try {
    if (injected.dashboard) {
      for (const record of readRecords(stored.log)) if (isEvent(record)) outlet.publish(record);
    }
    const opening = { setup, terms, ownTools, models, secrets, session, outlet, signal, onClose };
    const { agent, inside } = await assemble(opening, options, injected);
    return new OpenAgent(agent, outlet, release, inside);
  } catch (error) {
    await release();
    if (!setup.resumed) await store.delete(stored.id);
    throw error;
  }
}

/** The one place where the parts are put together. Each is given only what it uses. */
async function assemble(
  { setup, terms, ownTools, models, secrets, session, outlet, signal, onClose }: Opening,
  options: AgentOptions,
  { dashboard, isOneRun, mode = firstMode(options) }: Injected,
): Promise<{ agent: Agent; inside: Inside }> {
  const { behavior } = setup.config;
  const { attended = false } = options;
  const warn = (message: string) => session.notice('warning', message);
  if (session.state.mode === 'auto' && mode !== 'auto') warn(LEFT_SANDBOX);

  const budget = new Budget(session, behavior);
  const giveWay = new GiveWay();
  const effectsOf: EffectsOf = (call) => effects(call);
  const current = new CurrentModel(setup, models, { session, budget, giveWay, effectsOf }, mode);
  if (setup.notice) warn(setup.notice);

  const workspace = new Workspace({
    cwd: setup.cwd,
    dataDir: session.stored.dir,
    env: secrets.env,
    clock: session.clock,
    redact: secrets.redactor.redact,
    redactStream: (emit) => secrets.redactor.stream(emit),
    mayRead: (path) => permissions.maySearch(path),
    outputLimit: () => current.outputLimit,
  });
  onClose(() => workspace.endProcesses());
  const modes = new Modes({ setup, session, workspace }, options);
  onClose(() => modes.close());
  await modes.enter(mode);

  const surroundings = { session, workspace, budget, signal, terms, isOneRun, dashboard };
  const features = await startFeatures(setup, options, surroundings);
  onClose(() => Promise.all(features.map(async (feature) => feature.close?.())));
  outlet.events.subscribe((event) => features.forEach((feature) => feature.onEvent?.(event)));

  const ours = [
    ...builtinTools(workspace, () => isOpenAiModel(current.window.model.name)),
    outsideTool(workspace, () => attended && modes.current === 'auto'),
    recallTool(session.state.history, workspace, effectsOf),
    ...features.flatMap((feature) => feature.tools ?? []),
  ];
  const all = [...ours, ...ownTools.map((tool) => contained(tool, workspace))];
  const tools = new Toolbox(all);
  const effects = callEffects(tools, workspace, session.state.failures);
  const taken = all.find((tool) => tools.get(tool.definition.function.name) !== tool);
  if (taken) throw new UsageError(`There are two tools named ${taken.definition.function.name}.`);

  const readable = features.flatMap((feature) => feature.readable ?? []);
  const permissions: Permissions = new Permissions(setup, session, { all, ours, readable }, modes);
  const questions = new Questions(session, tools);
  const guard = createGuard(setup, session, {
    workspace,
    tools: all,
    permissions,
    prompt: attended ? questions : undefined,
    promptForLoops: attended && behavior.auto_prompt_for_loops,
  });

  const context = new Context(current, {
    session,
    get tools() {
      return tools.definitions;
    },
    detector: guard.detector,
    systemPrompt() {
      const parts = [modes, ...features].flatMap((feature) => feature.prompt?.() || []);
      return [systemPrompt(workspace, userInstructionsFile(setup.env), warn), ...parts].join(
        '\n\n',
      );
    },
    restartWhenFull: !behavior.auto_compact,
  });
  recover(session, { context, tools, workspace });
  if (dashboard) features.push(attachments(session, workspace, tools, guard, context));

  const handlers: CommandHandlers = {
    'context.compact': ({ focus }, signal) => context.compact(focus, signal),
    'session.restart': (_, signal) => context.restart('requested', signal),
    'mode.set': ({ mode }) => modes.choose(mode).then(() => context.renewSystemPrompt()),
  };
  for (const { commands } of [current, ...features]) Object.assign(handlers, commands);

  const calls = new Calls(session, tools, guard, features, context);
  const steps = { session, context, calls, guard, budget, giveWay, features: [...features, modes] };
  return {
    agent: new Agent(steps, questions, handlers),
    inside: { setup, session, workspace, permissions, modes, guard, models: () => current.models },
  };
}
