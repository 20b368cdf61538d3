import type { Feature } from '../agent/feature.js';
import { userCommands } from '../agent/user-command.js';
import { changes } from '../features/changes/changes.js';
import { goal } from '../features/goal/goal.js';
import type { ServerConfig } from '../features/mcp/server.js';
import type { Session } from '../session/session.js';
import { broadcastTool } from '../tools/broadcast.js';
import type { Workspace } from '../workspace/workspace.js';
import type { AgentOptions } from './api.js';
import type { Setup } from './setup.js';

/** The features that are in use, in the order in which the loop asks them. */
export async function startFeatures(
  { config, store }: Setup,
  options: AgentOptions,
  { session, workspace, signal }: { session: Session; workspace: Workspace; signal: AbortSignal },
): Promise<Feature[]> {
  const runCommand = userCommands(session, workspace);
  const features: Feature[] = [
    changes(session, workspace),
    goal(session, runCommand, options.until),
    {
      commands: {
        async 'shell.run'({ command }, signal) {
          const { output } = await runCommand('shell', command, signal);
          const content = `The user ran \`${command}\`, which printed:\n${output}`;
          session.record({ type: 'history.note', content });
        },
      },
    },
  ];
  if (options.swarm) features.push({ tools: [broadcastTool(store, session.stored)] });

  if (Object.keys(config.mcp).length > 0) {
    const { connectServers } = await import('../features/mcp/connect.js');
    const servers = await connectServers(config.mcp as Record<string, ServerConfig>, {
      cwd: workspace.cwd,
      env: workspace.env,
      signal,
      fit: (text) => workspace.fit(text),
      onNotice: (message) => session.notice('warning', message),
    });
    features.push(servers);
  }
  return features;
}
