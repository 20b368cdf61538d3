import type { EffectsOf } from '@longhaul/compaction';
import type { AgentEvent, Mode } from '@longhaul/core';
import { mkdirSync } from 'node:fs';
import { Agent } from '../agent/agent.js';
import { Budget } from '../agent/budget.js';
import { abandonCalls, Calls } from '../agent/calls.js';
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
import { EFFORTS } from '../model/providers.js';
import { readRecords } from '../session/log-reader.js';
import { isEvent } from '../session/records.js';
import { Session } from '../session/session.js';
import { callEffects } from '../tools/call-effects.js';
import { builtinTools, contained } from '../tools/index.js';
import { outsideTool } from '../tools/outside.js';
import { recallTool } from '../tools/recall.js';
import { Toolbox } from '../tools/toolbox.js';
import { removeDrafts } from '../workspace/atomic-write.js';
import { Workspace } from '../workspace/workspace.js';
import type { AgentOptions } from './api.js';
import { startFeatures } from './features.js';
import { rememberModel, withModel } from './chosen-model.js';
import { createGuard } from './guard.js';
import { openWindow } from './model-window.js';
import { connectModels, endpointSettings, type Models } from './models.js';
import { firstMode, Modes, whyNoAuto } from './modes.js';
import { OpenAgent } from './open-agent.js';
import { Outlet } from './outlet.js';
import { adoptTool } from './own-tools.js';
import { Permissions } from './permissions.js';
import { setUp } from './setup.js';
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

/** Puts an agent together, on the resumed session or on a new one. */
export async function createAgent(
  options: AgentOptions = {},
  injected: Injected = {},
): Promise<OpenAgent> {
  const {
    clock = systemClock,
    signal = new AbortController().signal,
    listener,
    dashboard,
  } = injected;
  const { attended = false, swarm = false } = options;
  const setup = setUp(options);
  const { config, cwd, project, worktree, store } = setup;
  const ownTools = (options.tools ?? []).map(adoptTool);
  const terms = checkTerms(options, setup);
  const noSandbox = options.auto && whyNoAuto(setup);
  let models = injected.models ?? (await connectModels(setup, signal, clock));
  const problem = await noSandbox;
  if (problem) throw new UsageError(problem);
  const { env, redactor } = secretsOf(secretVariables(endpointSettings(config)), config, setup.env);

  if (worktree) {
    const { createWorktree } = await import('../features/worktree/create.js');
    await createWorktree(worktree, env, signal);
    // The folder that the user is in may hold nothing that is committed.
    mkdirSync(cwd, { recursive: true });
  }

  const outlet = new Outlet((warning) => session.record(warning), listener);
  const stored = setup.resumed ?? store.create(cwd, project, worktree?.name);
  const session: Session = await Session.open(stored, { bus: outlet, clock, redactor, swarm });
  const toClose: (() => unknown)[] = [() => session.close()];
  const release = async () => {
    for (const close of toClose.splice(0).reverse()) await close();
  };

  try {
    if (dashboard) {
      for (const record of readRecords(stored.log)) if (isEvent(record)) outlet.publish(record);
    }
    const budget = new Budget(session, config.behavior);
    const mode = injected.mode ?? firstMode(options);
    if (session.state.mode === 'auto' && mode !== 'auto') session.notice('warning', LEFT_SANDBOX);
    const giveWay = new GiveWay();
    const effectsOf: EffectsOf = (call) => effects(call);
    let window = openWindow(setup, models, { session, budget, giveWay, effectsOf, mode });
    if (setup.notice) session.notice('warning', setup.notice);

    const workspace = new Workspace({
      cwd,
      dataDir: stored.dir,
      env,
      clock,
      redact: redactor.redact,
      redactStream: (emit) => redactor.stream(emit),
      mayRead: (path) => permissions.maySearch(path),
      outputLimit: () => outputLimit(window.compactor.contextWindow),
    });
    toClose.push(() => workspace.endProcesses());
    const modes = new Modes({ setup, session, workspace }, options);
    toClose.push(() => modes.close());
    await modes.enter(mode);
    const features = await startFeatures(setup, options, {
      session,
      workspace,
      budget,
      signal,
      terms,
      isOneRun: injected.isOneRun,
      dashboard,
    });
    toClose.push(() => Promise.all(features.map(async (feature) => feature.close?.())));
    outlet.events.subscribe((event) => features.forEach((feature) => feature.onEvent?.(event)));

    const ours = [
      ...builtinTools(workspace, () => isOpenAiModel(models.main.model.name)),
      outsideTool(workspace, () => attended && modes.current === 'auto'),
      recallTool(session.state.history, workspace, effectsOf),
      ...features.flatMap((feature) => feature.tools ?? []),
    ];
    const allTools = [...ours, ...ownTools.map((tool) => contained(tool, workspace))];
    const tools = new Toolbox(allTools);
    const effects = callEffects(tools, workspace, session.state.failures);
    const taken = allTools.find((tool) => tools.get(tool.definition.function.name) !== tool);
    if (taken) throw new UsageError(`There are two tools named ${taken.definition.function.name}.`);

    const permissions: Permissions = new Permissions(
      setup,
      session,
      { all: allTools, ours, readable: features.flatMap((feature) => feature.readable ?? []) },
      modes,
    );
    const questions = new Questions(session, tools);
    const guard = createGuard(setup, session, {
      workspace,
      tools: allTools,
      permissions,
      prompt: attended ? questions : undefined,
      promptForLoops: attended && config.behavior.auto_prompt_for_loops,
    });
    const context = new Context(window, {
      session,
      get tools() {
        return tools.definitions;
      },
      detector: guard.detector,
      systemPrompt: () =>
        [
          systemPrompt(workspace, userInstructionsFile(setup.env), (message) =>
            session.notice('warning', message),
          ),
          modes.instructions,
          ...features.map((feature) => feature.prompt?.()),
        ]
          .filter(Boolean)
          .join('\n\n'),
      restartWhenFull: !config.behavior.auto_compact,
    });
    removeKilledWrites(session, tools, workspace);
    recover(session, context);
    if (dashboard) features.push(attachments(session, workspace, tools, guard, context));

    const handlers: CommandHandlers = {
      'context.compact': ({ focus }, signal) => context.compact(focus, signal),
      'session.restart': (_, signal) => context.restart('requested', signal),
      async 'mode.set'({ mode }) {
        await modes.choose(mode);
        context.renewSystemPrompt();
      },
      async 'model.set'({ model }, signal) {
        const changed = { ...setup, config: withModel(config, model) };
        models = await connectModels(changed, signal, clock);
        signal.throwIfAborted();
        rememberModel(session, changed.config);
        context.window = window = openWindow(setup, models, {
          session,
          budget,
          giveWay,
          effectsOf,
          previous: window,
        });
        session.notice('info', `Now using ${model}.`);
      },
      async 'effort.set'({ effort }) {
        if (!effort || !EFFORTS.includes(effort))
          throw new Error(`The effort is one of ${EFFORTS.join(', ')}.`);
        session.record({ type: 'session.updated', effort });
        session.notice('info', `The effort is now ${effort}.`);
      },
    };
    for (const { commands } of features) Object.assign(handlers, commands);

    const calls = new Calls(session, tools, guard, features, context);
    const steps = {
      session,
      context,
      calls,
      guard,
      budget,
      giveWay,
      features: [...features, modes],
    };
    const agent = new Agent(steps, questions, handlers);
    const shown = { setup, session, workspace, permissions, modes, guard, models: () => models };
    return new OpenAgent(agent, outlet, release, shown);
  } catch (error) {
    await release();
    if (!setup.resumed) await store.delete(stored.id);
    throw error;
  }
}

/** Makes a session fit to go on, whether it is new, was closed, or was killed in mid-step. */
function recover(session: Session, context: Context): void {
  const { state, damage } = session;
  if (damage) session.notice('warning', damage);
  context.renewSystemPrompt();
  if (state.openQuestion) {
    session.record({ type: 'permission.answered', id: state.openQuestion, choice: 'deny' });
  }
  abandonCalls(
    session,
    'Interrupted: Longhaul was killed before this call had a result. It may have run in part ' +
      'or in whole, so check before you repeat it.',
  );
  session.enter('idle');
}

/** A write that was under way at a kill has left its temporary file beside the target. */
function removeKilledWrites(session: Session, tools: Toolbox, workspace: Workspace) {
  for (const call of session.state.openCalls) {
    const { tool, args } = tools.resolve(call.function);
    const written = tool?.access === 'write' ? tool.files?.(args) : undefined;
    for (const path of written ?? []) removeDrafts(workspace.resolve(path));
  }
}

/** In characters: about a sixth of the window, so that no one result forces a compaction. */
function outputLimit(contextWindow: number): number {
  return Math.min(40_000, Math.max(2000, 0.6 * contextWindow));
}
