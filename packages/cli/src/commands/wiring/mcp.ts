import type { Config } from '../../config/schema.js';
import type { Connections, ServerConfig } from '../../features/mcp/connect.js';
import type { Session } from '../../session/session.js';
import type { Workspace } from '../../workspace/workspace.js';

/** The SDK is loaded only when a server is configured. */
export async function connectMcp(
  { mcp }: Config,
  session: Session,
  workspace: Workspace,
  signal: AbortSignal,
): Promise<Connections> {
  if (Object.keys(mcp).length === 0) return { tools: [], close: async () => {} };
  const { connectServers } = await import('../../features/mcp/connect.js');
  return connectServers(mcp as Record<string, ServerConfig>, {
    cwd: workspace.cwd,
    env: workspace.env,
    signal,
    fit: (text) => workspace.fit(text),
    onNotice: (message) => session.notice('warning', message),
  });
}
