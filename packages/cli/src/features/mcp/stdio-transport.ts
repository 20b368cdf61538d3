import type { ChildProcess } from 'node:child_process';
import {
  deserializeMessage,
  serializeMessage,
  type JSONRPCMessage,
  type Transport,
} from '@modelcontextprotocol/client';
import { formatBytes, MAX_OUTPUT_BYTES } from '../../workspace/limits.js';
import { Processes } from '../../workspace/processes.js';
import { withoutNulls } from './nulls.js';

const KEPT_STDERR = 4000;
/** How long a server has to end by itself once its input is closed. */
const FAREWELL_MS = 500;

/**
 * The SDK's stdio framing over a watched process. The SDK's own transport starts a child that
 * would outlive a `kill -9`, and ends only that child, not what `npx` or a script started.
 */
export class StdioTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** How the server ended, if it did so by itself, with the last of what it wrote to standard error. */
  ending: string | undefined;

  readonly #processes = new Processes();
  readonly #launch: () => ChildProcess;
  #child: ChildProcess | undefined;
  #begunLine = '';
  #isClosing = false;
  #closed: Promise<unknown> | undefined;

  constructor(argv: string[], cwd: string, env: NodeJS.ProcessEnv) {
    this.#launch = () => this.#processes.start(argv, { cwd, env, stdio: ['pipe', 'pipe', 'pipe'] });
  }

  async start(): Promise<void> {
    const child = (this.#child = this.#launch());
    let stderr = '';
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      stderr = (stderr + text).slice(-KEPT_STDERR);
    });
    child.stdout?.setEncoding('utf8').on('data', (text: string) => this.#receive(text));
    // A write to a dead server fails; its exit says why.
    child.stdin?.on('error', () => {});
    child.on('error', (error) => (this.ending ??= error.message));
    // What the server started may hold its pipes open.
    child.on('exit', () => void this.#processes.endAll());
    this.#closed = new Promise((resolve) => child.on('close', resolve));
    child.on('close', (code, signal) => {
      const how = signal ? `it was ended by ${signal}` : `it exited with code ${code}`;
      if (!this.#isClosing) this.ending ??= [how, lastWords(stderr)].filter(Boolean).join(': ');
      this.onclose?.();
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#child?.stdin?.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    this.#isClosing = true;
    this.#child?.stdin?.end();
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, FAREWELL_MS);
      void Promise.resolve(this.#closed).then(() => resolve(clearTimeout(timer)));
    });
    await this.#processes.endAll();
    this.#child?.stdout?.destroy();
    this.#child?.stderr?.destroy();
  }

  #receive(text: string): void {
    const [first, ...rest] = text.split('\n');
    const lines = [this.#begunLine + first, ...rest];
    this.#begunLine = lines.pop() ?? '';
    if (this.#begunLine.length > MAX_OUTPUT_BYTES) {
      this.#begunLine = '';
      this.ending ??= `it sent a message of over ${formatBytes(MAX_OUTPUT_BYTES)}`;
      void this.close();
    }
    for (const line of lines) {
      try {
        this.onmessage?.(deserializeMessage(withoutNulls(line)));
      } catch {
        // Many servers print a banner or a log line among their messages.
      }
    }
  }
}

/** The line most likely to say what went wrong: a crash ends in a stack trace, not in its cause. */
function lastWords(stderr: string): string | undefined {
  const lines = stderr.split('\n').filter((line) => line.trim() && !/^\s+at /.test(line));
  return (lines.findLast((line) => /error/i.test(line)) ?? lines.at(-1))?.trim();
}
