import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import {
  StreamableHTTPClientTransport,
  StreamableHTTPError,
} from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {
  ErrorCode,
  McpError,
  type CallToolResult,
  type Tool as RemoteTool,
} from '@modelcontextprotocol/sdk/types.js';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../base/errors.js';
import { formatDuration } from '../../base/format.js';
import { oneLine } from '../../base/printable.js';
import type { ToolContext } from '../../tools/tool.js';
import { callTool, listTools, within } from './requests.js';
import { StdioTransport } from './stdio-transport.js';

/** Set by the bundler. */
declare const LONGHAUL_VERSION: string | undefined;
const VERSION = typeof LONGHAUL_VERSION === 'string' ? LONGHAUL_VERSION : '0.0.0';

const DEFAULT_START_SECONDS = 30;
const DEFAULT_CALL_SECONDS = 120;
const FAREWELL_MS = 1000;
const REASON_WIDTH = 300;

export type ServerConfig = { timeout_seconds?: number } & (
  | { command: string; args?: string[]; env?: Record<string, string>; url?: undefined }
  | { url: string; headers?: Record<string, string> }
);

export interface ConnectOptions {
  cwd: string;
  /** For servers that run as a command; free of keys. */
  env: NodeJS.ProcessEnv;
  /** Gives up on starting. It has no hold on servers that have started. */
  signal: AbortSignal;
  /** Frees a result of keys and brings it within the output limit. */
  fit: (text: string) => Promise<string>;
  /** A server failed to start, hung or died. */
  onNotice: (message: string) => void;
}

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
    if (this.#state === 'closed') throw new Error('it is closed');
    const timeout = this.#timeoutMs(DEFAULT_CALL_SECONDS);
    const send = async () => {
      if (!this.#link) throw new Error('it never started');
      return callTool(this.#link.client, { name: tool, arguments: { ...args } }, timeout, context);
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
    const client = new Client({ name: 'longhaul', version: VERSION });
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
    if (config.url !== undefined) {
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
    return (this.#config.timeout_seconds ?? defaultSeconds) * 1000;
  }

  #explain(error: unknown, timeoutMs: number): string {
    const transport = this.#link?.transport;
    const ending = transport instanceof StdioTransport ? transport.ending : undefined;
    if (error instanceof McpError && error.code === ErrorCode.RequestTimeout) {
      return `no answer within ${formatDuration(timeoutMs)}`;
    }
    const status =
      error instanceof StreamableHTTPError && Number(error.code) > 0 ? `HTTP ${error.code}: ` : '';
    // `fetch` keeps the reason in the cause.
    const cause = (error as Error).cause ?? error;
    return oneLine(ending ?? status + messageOf(cause), REASON_WIDTH);
  }
}
