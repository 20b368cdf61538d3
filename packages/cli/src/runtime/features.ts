import { PermissionManager } from '@longhaul/loopguard';
import type { Budget } from '../agent/budget.js';
import type { Feature } from '../agent/feature.js';
import { userCommands, type RunUserCommand } from '../agent/user-command.js';
import { projectRoot } from '../base/project.js';
import { Checkpoints } from '../features/checkpoints/checkpoints.js';
import { Commits } from '../features/commits/commits.js';
import { blocked } from '../features/endings/blocked.js';
import { goal } from '../features/endings/goal.js';
import { limits } from '../features/endings/limits.js';
import { Hooks } from '../features/hooks/hooks.js';
import { plan } from '../features/plan/plan.js';
import type { ServerConfig } from '../features/mcp/link.js';
import { opening } from '../features/opening/opening.js';
import { skills } from '../features/skills/skills.js';
import { processes } from '../features/processes/processes.js';
import { Protection } from '../features/protect/protect.js';
import { enterWorktree } from '../features/worktree/worktree.js';
import type { Terms } from '../session/records.js';
import type { Session } from '../session/session.js';
import type { SessionStore } from '../session/store.js';
import { broadcastTool } from '../tools/broadcast.js';
import { Host } from '../workspace/host.js';
import type { Workspace } from '../workspace/workspace.js';
import type { AgentOptions } from './api.js';
import type { Setup } from './setup.js';
import { openTask } from './tasks/ledger.js';
import { ListGuard } from './tasks/list-guard.js';
import { TaskList } from './tasks/task-list.js';
import { keepTerms, openTaskFile } from './terms.js';

interface Surroundings {
  session: Session;
  workspace: Workspace;
  budget: Budget;
  signal: AbortSignal;
  terms: Terms;
  dashboard?: boolean;
  isOneRun?: boolean;
}

/** The features that are in use, in the order in which the loop asks them. */
export async function startFeatures(
  setup: Setup,
  options: AgentOptions,
  { session, workspace, budget, signal, dashboard, isOneRun, ...given }: Surroundings,
): Promise<Feature[]> {
  const { config, store, worktree, configFolder } = setup;
  const { setup: setupHook, ...hooks } = config.hooks;
  const { tasks, commit = false, protect } = keepTerms(session, given.terms);
  const runCommand = userCommands(session, workspace);
  warnOfCompany(store, session, workspace.cwd);

  const inWorktree =
    worktree && (await enterWorktree(worktree, { session, workspace, signal, setup: setupHook }));
  const [facts, checkpoints] = await Promise.all([
    opening(session, workspace, worktree !== undefined),
    Checkpoints.start(session, workspace),
  ]);
  // In the dashboard, a message after the list's end is conversation and not one more task.
  const hasList = tasks !== undefined && (!dashboard || openTask(session.state) !== undefined);
  const file = hasList ? await openTaskFile(tasks, setup) : undefined;
  const shared = { session, workspace, checkpoints };
  const commits = new Commits({ ...shared, commit: commit && (hasList || !dashboard), hasList });
  const listGuard = file && new ListGuard(file, shared);
  const except = file ? [file.path, file.copy] : [];
  const protection =
    protect.length > 0 ? new Protection(protect, { ...shared, except }) : undefined;

  /** What the check writes is the agent's work, as if a call of its own had written it. */
  const runCheck: RunUserCommand = async (purpose, command, signal) => {
    await checkpoints.beforeChange(signal);
    await commits.beforeChange(signal);
    const run = () => runCommand(purpose, command, signal);
    return listGuard ? listGuard.around(run) : run();
  };

  const features: (Feature | undefined)[] = [
    // Each of the first five may change files that those after it must see.
    processes(session, workspace, { isOneRun }),
    Object.keys(hooks).length > 0
      ? new Hooks(hooks, { session, workspace, configFolder })
      : undefined,
    protection,
    listGuard,
    inWorktree,
    checkpoints,
    commits,
    facts,
    skills(workspace, (message) => session.notice('warning', message)),
    blocked(session),
    file && new TaskList(file, { ...shared, commits }),
    plan(session, { insist: !dashboard }),
    goal(session, runCheck, {
      until: options.until,
      putBack: protection?.afterCheck.bind(protection),
    }),
    limits(session, budget),
    {
      onEvent({ type }) {
        if (type === 'task.started' || type === 'session.restarted') workspace.seen.forget();
        if (type === 'step.started') workspace.seen.beginStep();
      },
      commands: {
        async 'shell.run'({ command, private: isPrivate }, signal) {
          const { output } = await runCommand('shell', command, signal);
          if (isPrivate) return;
          const content = `The user ran \`${command}\`, which printed:\n${output}`;
          session.record({ type: 'history.note', content });
        },
      },
    },
  ];
  if (options.swarm) features.push({ tools: [broadcastTool(store, session.stored)] });

  if (Object.keys(config.mcp).length > 0) {
    const { connectServers } = await import('../features/mcp/connect.js');
    const rules = new PermissionManager({
      deny: config.permissions.deny,
      workspace: workspace.cwd,
    });
    const servers = await connectServers(config.mcp as Record<string, ServerConfig>, {
      cwd: workspace.cwd,
      env: workspace.env,
      variables: setup.env,
      signal,
      clock: session.clock,
      isSandboxed: () => !(workspace.environment instanceof Host),
      isDenied: (tool) => rules.check({ tool, args: {} }).action === 'deny',
      fit: (text) => workspace.fit(text),
      onNotice: (message) => session.notice('warning', message),
    });
    features.push(servers);
  }
  return features.filter((feature) => feature !== undefined);
}

/** Checkpoints cannot tell one run's changes from another's in the same checkout. */
function warnOfCompany(store: SessionStore, session: Session, cwd: string): void {
  const others = store
    .live()
    .filter(
      ({ id, header }) => id !== session.stored.id && projectRoot(header.cwd) === projectRoot(cwd),
    )
    // A dashboard opens its next session before it closes the last.
    .filter(({ writer }) => writer?.pid !== process.pid);
  if (others.length === 0) return;
  session.notice(
    'warning',
    `Another session is live in this folder (${others.map(({ id }) => id).join(', ')}). Each ` +
      "will report and undo the other's changes as its own. To keep them apart, use --worktree NAME.",
  );
}
