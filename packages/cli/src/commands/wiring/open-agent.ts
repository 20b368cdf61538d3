import type { EventBus } from '@longhaul/core';
import { ConsolePermissionPromptHandler, type PermissionManager } from '@longhaul/loopguard';
import { Agent } from '../../agent/agent.js';
import type { Parts } from '../../agent/parts.js';
import { Questions } from '../../agent/questions.js';
import { recover } from '../../agent/recover.js';
import { systemPrompt } from '../../agent/system-prompt.js';
import { projectRoot } from '../../config/paths.js';
import { secretsOf } from '../../config/secrets.js';
import { secretVariables } from '../../model/endpoint.js';
import { readRecords } from '../../session/log-reader.js';
import { isEvent } from '../../session/records.js';
import { Session } from '../../session/session.js';
import { broadcastTool } from '../../tools/broadcast.js';
import { builtinTools } from '../../tools/index.js';
import { recallTool } from '../../tools/recall.js';
import { Toolbox } from '../../tools/toolbox.js';
import { Workspace } from '../../workspace/workspace.js';
import { announce, createCompactor } from './compactor.js';
import { createGuard, createPermissions, maySearch } from './guard.js';
import { connectMcp } from './mcp.js';
import { endpointSettings, type Models } from './models.js';
import type { Setup } from './setup.js';

export interface OpenAgent {
  agent: Agent;
  permissions: PermissionManager;
  /** Ends what the tools left running, and lets go of the session. */
  close(): Promise<void>;
}

interface Options {
  bus: EventBus;
  /** Who can answer a question. A dashboard is also shown the past of a resumed session. */
  audience: 'dashboard' | 'terminal' | 'nobody';
  signal: AbortSignal;
}

/** Puts an agent together, on the resumed session or on a new one. */
export async function openAgent(
  setup: Setup,
  models: Models,
  options: Options,
): Promise<OpenAgent> {
  const { config, flags, cwd, store } = setup;
  const { bus, audience, signal } = options;
  const { yes = false, swarm = false } = flags;
  const now = Date.now;
  const secrets = secretsOf(secretVariables(endpointSettings(config)), config, setup.env);

  const stored = setup.resumed ?? store.create(cwd, projectRoot(cwd));
  const session = await Session.open(stored, { bus, now, redact: secrets.redact, swarm });
  if (audience === 'dashboard') {
    for (const record of readRecords(stored.log)) if (isEvent(record)) bus.publish(record);
  }
  const thinking = createCompactor(config, session, models, session.state.compactor);
  announce(config, session, cwd, models, thinking.compactor);
  for (const { level, message } of setup.notices) session.notice(level, message);

  const permissions = createPermissions(setup, session);
  const workspace = new Workspace({
    cwd,
    dataDir: stored.dir,
    ...secrets,
    mayRead: (path) => maySearch(permissions, path),
    outputLimit: () => outputLimit(parts.compactor.contextWindow),
  });
  const mcp = await connectMcp(config, session, workspace, signal);
  const tools = new Toolbox([
    ...builtinTools(workspace),
    recallTool(session.state.history, workspace),
    ...(swarm ? [broadcastTool(store, stored)] : []),
    ...mcp.tools,
  ]);

  const terminal = audience === 'terminal' ? new ConsolePermissionPromptHandler() : undefined;
  const questions = new Questions(session, tools, { yes, terminal });
  const guard = createGuard(setup, session, {
    permissions,
    prompt: yes || audience !== 'nobody' ? questions : undefined,
    promptForLoops: audience !== 'nobody' && config.behavior.auto_prompt_for_loops,
  });

  const parts: Parts = {
    ...thinking,
    session,
    workspace,
    tools,
    guard,
    now,
    behavior: config.behavior,
    systemPrompt: () => systemPrompt(cwd, (message) => session.notice('warning', message)),
  };
  recover(parts);
  if (flags.until !== undefined) session.record({ type: 'goal.set', command: flags.until });

  const agent = new Agent(parts, questions);
  session.inbox.listen((command, id) => {
    agent.send(command, id);
    return !session.failure;
  });
  return {
    agent,
    permissions,
    async close() {
      session.inbox.close();
      await agent.settled();
      await Promise.all([workspace.endProcesses(), mcp.close()]);
      session.close();
    },
  };
}

/** In characters: about a sixth of the window, so that no one result forces a compaction. */
function outputLimit(contextWindow: number): number {
  return Math.min(40_000, Math.max(2000, 0.6 * contextWindow));
}
