import {
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  type CallToolResult,
  type Client,
} from '@modelcontextprotocol/client';
import type { Clock } from '../../base/clock.js';
import { messageOf } from '../../base/errors.js';
import { formatDuration } from '../../base/format.js';
import type { Fields } from '../../base/json.js';
import { oneLine } from '../../base/printable.js';
import type { ToolContext } from '../../tools/tool.js';
import { Link, type ServerConfig, type Surroundings } from './link.js';
import { callTool, listTools, within, type RemoteTool } from './requests.js';

const DEFAULT_START_SECONDS = 30;
const DEFAULT_CALL_SECONDS = 120;
/** A server that dies once in a long while is restarted all night; one that keeps dying is not. */
const MAX_RESTARTS = 3;
const RESTART_WINDOW_MS = 60 * 60_000;
const REASON_WIDTH = 300;

export interface ServerOptions extends Surroundings {
  /** Gives up on starting. It has no hold on servers that have started. */
  signal: AbortSignal;
  clock: Clock;
  /** Servers run on the host, where a sandboxed agent must not get its own edits run. */
  isSandboxed: () => boolean;
  /** A server failed to start, hung or died. */
  onNotice: (message: string) => void;
}

/** One configured server. Its methods reject with a reason that a person can read. */
export class Server {
  #link: Link;
  /** Unset while the server needs a new link. Calls that come together share one attempt. */
  #client: Promise<Client> | undefined;
  #state: 'starting' | 'ready' | 'lost' | 'closed' = 'starting';
  #restarts: number[] = [];
  /** It has died, and no failure has told the model so. */
  #hasDiedUnheard = false;

  constructor(
    readonly name: string,
    private readonly config: ServerConfig,
    private readonly options: ServerOptions,
  ) {
    this.#link = new Link(config, options);
  }

  /** Connects and lists the tools, all within one time limit. */
  async start(): Promise<RemoteTool[]> {
    const timeout = this.#timeoutMs(DEFAULT_START_SECONDS);
    const onFaulty = (tool: string) =>
      this.#notice(`has a malformed definition for ${tool}, which is left out`);
    try {
      const tools = await within({ ...this.options, ms: timeout }, async () =>
        listTools(await this.#connect(), timeout, onFaulty),
      );
      this.#state = 'ready';
      return tools;
    } catch (error) {
      const reason = this.#explain(error, timeout);
      await this.close();
      throw new Error(reason, { cause: error });
    }
  }

  /** A call that the server dies in is not sent again, as it may have taken effect. */
  async call(tool: RemoteTool, args: Fields, context: ToolContext): Promise<CallToolResult> {
    if (this.#state === 'closed') throw new Error('it is closed');
    const refusal = this.#client ? undefined : this.#whyNoRestart();
    if (refusal) throw new Error(`${this.#link.ending ?? 'it is down'}. ${refusal}`);
    const timeout = this.#timeoutMs(DEFAULT_CALL_SECONDS);
    const limit = { ms: timeout, clock: this.options.clock, signal: context.signal };
    const send = async () => {
      const client = await within(limit, () => this.#client ?? this.#reconnect());
      return callTool(client, tool, args, limit, context.onOutput);
    };
    const link = this.#link;
    try {
      const result = await send().catch((error: unknown) => {
        if (!link.isForgotten(error)) throw error;
        if (link === this.#link) this.#client = undefined;
        return send();
      });
      if (this.#state === 'lost') this.#state = 'ready';
      return this.#withNews(result);
    } catch (error) {
      const reason = this.#explain(error, timeout);
      if (!(error instanceof ProtocolError) && !context.signal.aborted) this.#report(reason);
      if (!this.#link.ending) throw new Error(reason, { cause: error });
      this.#hasDiedUnheard = false;
      throw new Error(`${reason}. ${this.#outlook()}`, { cause: error });
    }
  }

  async close(): Promise<void> {
    this.#state = 'closed';
    await this.#link.close();
  }

  #connect(): Promise<Client> {
    const link = this.#link;
    link.onDeath = (ending) => {
      if (link !== this.#link) return;
      this.#client = undefined;
      if (this.#state === 'starting' || this.#state === 'closed') return;
      [this.#state, this.#hasDiedUnheard] = ['lost', true];
      this.#notice(`stopped: ${oneLine(ending, REASON_WIDTH)}. ${this.#outlook()}`);
    };
    const client = (this.#client = link.open(this.#timeoutMs(DEFAULT_START_SECONDS)));
    client.catch(() => client === this.#client && (this.#client = undefined));
    return client;
  }

  #reconnect(): Promise<Client> {
    if (this.#state === 'closed') throw new Error('it is closed');
    const old = this.#link;
    if (this.config.url === undefined) this.#restarts.push(this.options.clock.now());
    this.#link = new Link(this.config, this.options);
    // Not before: other calls on the old link may be about to learn that it was forgotten.
    return this.#connect().finally(() => old.close());
  }

  #whyNoRestart(): string | undefined {
    const { clock, isSandboxed } = this.options;
    if (this.config.url !== undefined) return undefined;
    if (isSandboxed()) {
      return 'It is not restarted under --auto, as it could load changed files outside the sandbox.';
    }
    this.#restarts = this.#restarts.filter((time) => clock.now() - time < RESTART_WINDOW_MS);
    if (this.#restarts.length < MAX_RESTARTS) return undefined;
    return `It is left alone, after ${MAX_RESTARTS} restarts within an hour.`;
  }

  #outlook(): string {
    return this.#whyNoRestart() ?? 'The next call starts it anew.';
  }

  #withNews(result: CallToolResult): CallToolResult {
    if (!this.#hasDiedUnheard) return result;
    this.#hasDiedUnheard = false;
    const text = `[MCP server ${this.name} had stopped, and was started anew for this call.]`;
    return { ...result, content: [...result.content, { type: 'text', text }] };
  }

  /** One notice for each time that a working server goes wrong. */
  #report(reason: string): void {
    if (this.#state !== 'ready') return;
    this.#state = 'lost';
    this.#notice(`failed: ${reason}`);
  }

  #notice(what: string): void {
    this.options.onNotice(`MCP server ${this.name} ${what}`);
  }

  #timeoutMs(defaultSeconds: number): number {
    return (this.config.timeout_seconds ?? defaultSeconds) * 1000;
  }

  #explain(error: unknown, timeoutMs: number): string {
    if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) {
      return `no answer within ${formatDuration(timeoutMs)}`;
    }
    const status = error instanceof SdkHttpError ? `HTTP ${error.status}: ` : '';
    // `fetch` keeps the reason in the cause.
    const cause = (error as Error).cause ?? error;
    return oneLine(this.#link.ending ?? status + messageOf(cause), REASON_WIDTH);
  }
}
