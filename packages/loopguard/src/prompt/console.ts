import { createInterface } from 'node:readline';
import { describeRequest, keysFor } from './describe.js';
import type { PermissionAnswer, PermissionPromptHandler, PermissionRequest } from './handler.js';

export interface ConsolePromptOptions {
  /** By default standard input, if that is a terminal. A stream that is passed in is always read. */
  input?: NodeJS.ReadableStream;
  /** By default standard error, which leaves standard output to the program. */
  output?: NodeJS.WritableStream;
}

const NOBODY: PermissionAnswer = { choice: 'deny', message: 'Nobody was there to approve it.' };

/** Asks on the terminal: a letter, then Enter. Whatever is not a listed letter is a denial. */
export class ConsolePermissionPromptHandler implements PermissionPromptHandler {
  readonly #options: ConsolePromptOptions;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(options: ConsolePromptOptions = {}) {
    this.#options = options;
  }

  /** Requests that come together are asked one after the other. */
  prompt(
    request: PermissionRequest,
    { signal }: { signal?: AbortSignal } = {},
  ): Promise<PermissionAnswer> {
    const answer = this.#queue.then(() => this.#ask(request, signal));
    this.#queue = answer.catch(() => undefined);
    return answer;
  }

  async #ask(request: PermissionRequest, signal?: AbortSignal): Promise<PermissionAnswer> {
    const { input = process.stdin, output = process.stderr } = this.#options;
    const attended = input !== process.stdin || process.stdin.isTTY;
    if (!attended || !input.readable || signal?.aborted) return NOBODY;

    output.write(describeRequest(request));
    const line = await readLine(input, signal);
    if (line === undefined) {
      output.write('\n');
      return NOBODY;
    }
    // Words may follow a refusal, but "a bad idea" must not pass for `a`.
    const [, key, message] = /^(\S)(?:\s+(.+))?$/s.exec(line.trim()) ?? [];
    const choice = keysFor(request).find((entry) => entry.key === key)?.choice ?? 'deny';
    if (message === undefined) return { choice };
    const refuses = key === 'd' || choice === 'deny-always' || choice === 'stop';
    return refuses ? { choice, message } : { choice: 'deny' };
  }
}

/** Undefined at the end of input, on an error, or when the signal aborts. */
function readLine(input: NodeJS.ReadableStream, signal?: AbortSignal): Promise<string | undefined> {
  return new Promise((resolve) => {
    const lines = createInterface({ input, terminal: false, signal });
    const close = () => lines.close();
    input.once('close', close);
    lines.on('error', close);
    lines.once('line', (line) => {
      resolve(line);
      close();
    });
    lines.once('close', () => {
      input.off('close', close);
      resolve(undefined);
    });
  });
}
