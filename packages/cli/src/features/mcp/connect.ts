import { messageOf } from '../../base/errors.js';
import type { Tool } from '../../tools/tool.js';
import { toolName } from './names.js';
import { adoptTool } from './remote-tool.js';
import type { ServerConfig } from './link.js';
import { Server, type ServerOptions } from './server.js';

interface ConnectOptions extends ServerOptions {
  /** Frees a result of keys and brings it within the output limit. */
  fit: (text: string) => Promise<string>;
  /** Whether the user's rules deny every call of a tool. The model is then not told of it. */
  isDenied: (name: string) => boolean;
}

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
    const isOffered = !options.isDenied(name);
    tools.set(name, {
      ...adoptTool(name, remote, server, options.fit),
      isOffered: () => isOffered,
    });
  }
  return {
    tools: [...tools.values()],
    async close() {
      await Promise.allSettled(servers.map((server) => server.close()));
    },
  };
}
