import { messageOf } from '../../base/errors.js';
import type { Tool } from '../../tools/tool.js';
import { toolName } from './names.js';
import { adoptTool } from './remote-tool.js';
import { Server, type ConnectOptions, type ServerConfig } from './server.js';

export interface Connections {
  tools: Tool[];
  close(): Promise<void>;
}

/**
 * Starts all servers at once, and never rejects: one that fails is reported and left out. This
 * module loads the SDK, so import it only when a server is configured.
 */
export async function connectServers(
  configs: Record<string, ServerConfig>,
  options: ConnectOptions,
): Promise<Connections> {
  const servers = Object.entries(configs).map(
    ([name, config]) => new Server(name, config, options),
  );
  const started = await Promise.all(
    servers.map(async (server) => {
      try {
        return (await server.start()).map((remote) => ({ server, remote }));
      } catch (error) {
        const notice = `MCP server ${server.name} did not start: ${messageOf(error)}`;
        if (!options.signal.aborted) options.onNotice(notice);
        return [];
      }
    }),
  );

  const tools = new Map<string, Tool>();
  for (const { server, remote } of started.flat()) {
    const name = toolName(server.name, remote.name, tools);
    tools.set(name, adoptTool(name, remote, server, options.fit));
  }
  return {
    tools: [...tools.values()],
    async close() {
      await Promise.allSettled(servers.map((server) => server.close()));
    },
  };
}
