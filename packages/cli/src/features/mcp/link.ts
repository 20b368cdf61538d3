import {
  Client,
  ProtocolError,
  SdkHttpError,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { setTimeout as sleep } from 'node:timers/promises';
import { fillVariables } from '../../base/variables.js';
import { fetchWithoutNulls } from './nulls.js';
import { StdioTransport } from './stdio-transport.js';

/** Set by the bundler. */
declare const LONGHAUL_VERSION: string | undefined;
const VERSION = typeof LONGHAUL_VERSION === 'string' ? LONGHAUL_VERSION : '0.0.0';

/** The revision that has no `initialize`. */
const STATELESS_REVISION = '2026-07-28';
const UNSUPPORTED_REVISION = /-32022\b/;
const FAREWELL_MS = 1000;

export type ServerConfig = { timeout_seconds?: number } & (
  | { command: string; args?: string[]; env?: Record<string, string>; url?: undefined }
  | { url: string; headers?: Record<string, string> }
);

export interface Surroundings {
  cwd: string;
  /** For servers that run as a command; free of keys. */
  env: NodeJS.ProcessEnv;
  /** What a `${NAME}` in the config may name, keys included. */
  variables: NodeJS.ProcessEnv;
}

/** One life of a server's process, or one session with its endpoint. */
export class Link {
  /** Hears that the process has ended by itself. */
  onDeath?: (ending: string) => void;
  #transport?: StdioTransport | StreamableHTTPClientTransport;
  #isClosed = false;

  constructor(
    private readonly config: ServerConfig,
    private readonly surroundings: Surroundings,
  ) {}

  /** How the process ended, if it did so by itself. */
  get ending(): string | undefined {
    return this.#transport instanceof StdioTransport ? this.#transport.ending : undefined;
  }

  /** Whether a failure says that the server has forgotten the session, and so ran nothing. */
  isForgotten(error: unknown): boolean {
    const hasSession =
      this.#transport instanceof StreamableHTTPClientTransport && this.#transport.sessionId;
    return (
      Boolean(hasSession) && error instanceof SdkHttpError && [400, 404].includes(error.status)
    );
  }

  /**
   * `initialize` goes first: a newer server refuses it at once, whereas an older one may exit or
   * fall silent at the newer opening.
   */
  async open(timeout: number): Promise<Client> {
    try {
      return await this.#shakeHands('legacy', timeout);
    } catch (error) {
      const isRefusal =
        error instanceof ProtocolError ||
        (error instanceof SdkHttpError && [400, 404, 405].includes(error.status));
      if (!isRefusal) throw error;
      await this.#transport?.close();
      const isNewer = UNSUPPORTED_REVISION.test(`${error.code} ${error.message}`);
      return this.#shakeHands({ pin: STATELESS_REVISION }, timeout).catch((later: unknown) => {
        throw isNewer ? later : error;
      });
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    const transport = this.#transport;
    if (transport instanceof StreamableHTTPClientTransport) {
      const farewell = transport.terminateSession().catch(() => {});
      await Promise.race([farewell, sleep(FAREWELL_MS, undefined, { ref: false })]);
    }
    await transport?.close();
  }

  async #shakeHands(mode: 'legacy' | { pin: string }, timeout: number): Promise<Client> {
    if (this.#isClosed) throw new Error('it is closed');
    const options = { versionNegotiation: { mode } };
    const client = new Client({ name: 'longhaul', version: VERSION }, options);
    client.onclose = () => void (this.ending && this.onDeath?.(this.ending));
    await client.connect((this.#transport = this.#createTransport()), { timeout });
    return client;
  }

  #createTransport() {
    const { config } = this;
    const { cwd, env, variables } = this.surroundings;
    const fill = (fields: Record<string, string> = {}) =>
      fillVariables(fields, variables, (name) => {
        throw new Error(`its config names the variable ${name}, which is not set`);
      });
    if (config.url !== undefined) {
      const options = { requestInit: { headers: fill(config.headers) }, fetch: fetchWithoutNulls };
      return new StreamableHTTPClientTransport(new URL(config.url), options);
    }
    const argv = [config.command, ...(config.args ?? [])];
    return new StdioTransport(argv, cwd, { ...env, ...fill(config.env) });
  }
}
