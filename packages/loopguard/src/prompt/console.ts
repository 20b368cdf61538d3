import { readline, requireNode } from '../node.js';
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
  /** Answers that a pipe or a file sent ahead of their questions. */
  readonly #ahead: string[] = [];
  #queue: Promise<unknown> = Promise.resolve();

  constructor(options: ConsolePromptOptions = {}) {
    requireNode('ConsolePermissionPromptHandler');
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
    const open = input.readable || this.#ahead.length > 0;
    if (!attended || !open || signal?.aborted) return NOBODY;

    output.write(describeRequest(request));
    if (this.#ahead.length === 0) {
      const lines = await readLines(input, signal);
      // Text that is pasted at a terminal must not answer questions that nobody has seen.
      this.#ahead.push(...('isTTY' in input && input.isTTY ? lines.slice(0, 1) : lines));
    }
    const line = this.#ahead.shift();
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

/** The lines that arrive together. None at the end of input, on an error, or on an abort. */
function readLines(input: NodeJS.ReadableStream, signal?: AbortSignal): Promise<string[]> {
  return new Promise((resolve) => {
    const read: string[] = [];
    const lines = readline().createInterface({ input, terminal: false, signal });
    const close = () => lines.close();
    input.once('close', close);
    lines.on('error', close);
    lines.on('line', (line) => {
      if (read.push(line) === 1) queueMicrotask(close);
    });
    lines.once('close', () => {
      input.off('close', close);
      resolve(read);
    });
  });
}
