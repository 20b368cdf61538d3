import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import {
  StreamableHTTPClientTransport,
  StreamableHTTPError,
} from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {
  CallToolResultSchema,
  ErrorCode,
  ListToolsResultSchema,
  McpError,
  type CallToolResult,
  type Tool as RemoteTool,
} from '@modelcontextprotocol/sdk/types.js';
import { setTimeout as sleep } from 'node:timers/promises';
import manifest from '../../package.json' with { type: 'json' };
import { messageOf } from '../text/errors.js';
import { formatDuration } from '../text/format.js';
import { oneLine } from '../text/harmless.js';
import type { ToolContext } from '../tools/tool.js';
import { MAX_COMMAND_SECONDS } from '../workspace/limits.js';
import type { ConnectOptions, ServerConfig } from './connect.js';
import { StdioTransport } from './stdio-transport.js';

const DEFAULT_START_SECONDS = 30;
const DEFAULT_CALL_SECONDS = 120;
const FAREWELL_MS = 1000;
const REASON_WIDTH = 300;

/** One configured server. Its methods reject with a reason that a person can read. */
export class Server {
  readonly name: string;
  readonly #config: ServerConfig;
  readonly #options: ConnectOptions;
  #link: { client: Client; transport: StdioTransport | StreamableHTTPClientTransport } | undefined;
  #state: 'starting' | 'ready' | 'lost' | 'closed' = 'starting';

  constructor(name: string, config: ServerConfig, options: ConnectOptions) {
    this.name = name;
    this.#config = config;
    this.#options = options;
  }

  /** Connects and lists the tools, all within one time limit. */
  async start(): Promise<RemoteTool[]> {
    const timeout = this.#timeoutMs(DEFAULT_START_SECONDS);
    try {
      return await within(timeout, this.#options.signal, async () => {
        const tools = await listTools(await this.#connect(timeout), timeout);
        if (this.#state === 'starting') this.#state = 'ready';
        return tools;
      });
    } catch (error) {
      const reason = this.#explain(error, timeout);
      await this.close();
      throw new Error(reason, { cause: error });
    }
  }

  async call(tool: string, args: object, context: ToolContext): Promise<CallToolResult> {
    const timeout = this.#timeoutMs(DEFAULT_CALL_SECONDS);
    const send = async () => {
      // The SDK never takes its listener off a signal, so it gets one that ends with the call.
      const cancel = new AbortController();
      const abort = () => cancel.abort();
      context.signal.addEventListener('abort', abort);
      try {
        if (!this.#link || this.#state === 'closed') throw new Error('it is closed');
        return await this.#link.client.request(
          { method: 'tools/call', params: { name: tool, arguments: { ...args } } },
          CallToolResultSchema,
          {
            signal: cancel.signal,
            timeout,
            resetTimeoutOnProgress: true,
            maxTotalTimeout: Math.max(timeout, MAX_COMMAND_SECONDS * 1000),
            onprogress: ({ message }) => message && context.onOutput?.(`${message}\n`),
          },
        );
      } finally {
        context.signal.removeEventListener('abort', abort);
      }
    };
    try {
      const result = await send().catch(async (error: unknown) => {
        // The server has forgotten the session and so ran nothing: the protocol says to start anew.
        if (!(error instanceof StreamableHTTPError && error.code === 404)) throw error;
        await within(timeout, context.signal, () => this.#connect(timeout));
        return send();
      });
      if (this.#state === 'lost') this.#state = 'ready';
      return result;
    } catch (error) {
      const reason = this.#explain(error, timeout);
      const isAnswer = error instanceof McpError && error.code !== ErrorCode.RequestTimeout;
      if (!isAnswer && !context.signal.aborted) this.#report(`failed: ${reason}`);
      throw new Error(reason, { cause: error });
    }
  }

  async close(): Promise<void> {
    this.#state = 'closed';
    const transport = this.#link?.transport;
    if (transport instanceof StreamableHTTPClientTransport) {
      const farewell = transport.terminateSession().catch(() => {});
      await Promise.race([farewell, sleep(FAREWELL_MS, undefined, { ref: false })]);
    }
    await transport?.close();
  }

  async #connect(timeout: number): Promise<Client> {
    const old = this.#link;
    const client = new Client({ name: 'longhaul', version: manifest.version });
    const transport = this.#createTransport();
    this.#link = { client, transport };
    client.onclose = () => {
      if (transport instanceof StdioTransport) this.#report(`stopped: ${transport.ending}`);
    };
    await client.connect(transport, { timeout }).catch((error: unknown) => {
      // With the old link back, the next call tries again.
      this.#link = old ?? this.#link;
      throw error;
    });
    await old?.transport.close();
    return client;
  }

  #createTransport() {
    const config = this.#config;
    if ('url' in config) {
      const requestInit = { headers: config.headers };
      return new StreamableHTTPClientTransport(new URL(config.url), { requestInit });
    }
    const { cwd, env } = this.#options;
    const argv = [config.command, ...(config.args ?? [])];
    return new StdioTransport(argv, cwd, { ...env, ...config.env });
  }

  /** One notice for each time that a working server goes wrong. */
  #report(what: string): void {
    if (this.#state !== 'ready') return;
    this.#state = 'lost';
    this.#options.onNotice(oneLine(`MCP server ${this.name} ${what}`, REASON_WIDTH));
  }

  #timeoutMs(defaultSeconds: number): number {
    const aDay = 86_400;
    return Math.min(this.#config.timeout_seconds ?? defaultSeconds, aDay) * 1000;
  }

  #explain(error: unknown, timeoutMs: number): string {
    const transport = this.#link?.transport;
    const ending = transport instanceof StdioTransport ? transport.ending : undefined;
    if (error instanceof McpError && error.code === ErrorCode.RequestTimeout) {
      return `no answer within ${formatDuration(timeoutMs)}`;
    }
    const status = error instanceof StreamableHTTPError ? `HTTP ${error.code}: ` : '';
    // `fetch` keeps the reason in the cause.
    const cause = (error as Error).cause ?? error;
    return oneLine(ending ?? status + messageOf(cause), REASON_WIDTH);
  }
}

async function listTools(client: Client, timeout: number): Promise<RemoteTool[]> {
  const tools: RemoteTool[] = [];
  if (!client.getServerCapabilities()?.tools) return tools;
  let cursor: string | undefined;
  do {
    const request = { method: 'tools/list', params: { cursor } };
    const page = await client.request(request, ListToolsResultSchema, { timeout });
    tools.push(...page.tools);
    cursor = page.nextCursor;
  } while (cursor);
  return tools;
}

/** Gives up on the work at the time limit or the signal, whether or not the work heeds them. */
function within<T>(ms: number, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout;
  let abort: () => void;
  return new Promise<T>((resolve, reject) => {
    abort = () => reject(new Error('interrupted'));
    if (signal.aborted) return abort();
    signal.addEventListener('abort', abort);
    timer = setTimeout(reject, ms, new McpError(ErrorCode.RequestTimeout, 'Timed out'));
    work().then(resolve, reject);
  }).finally(() => {
    clearTimeout(timer);
    signal.removeEventListener('abort', abort);
  });
}
