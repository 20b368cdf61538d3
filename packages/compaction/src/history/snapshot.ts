import { isDeepStrictEqual } from 'node:util';
import type { Message } from '../messages.js';

/** What a message held when it was read, so that work done on it can be reused safely. */
export class Snapshot {
  readonly #message: Message;
  readonly #content: Message['content'];
  readonly #calls: Message['tool_calls'];
  readonly #size: number;

  constructor(message: Message) {
    this.#message = message;
    this.#content = message.content;
    this.#calls = message.tool_calls;
    this.#size = sizeOf(message);
  }

  /** True for the same message or an equal copy; false once it was edited in place. */
  matches(message: Message | undefined): boolean {
    const own = this.#message;
    const isIntact =
      own.content === this.#content && own.tool_calls === this.#calls && sizeOf(own) === this.#size;
    return isIntact && (message === own || isDeepStrictEqual(message, own));
  }
}

function sizeOf({ content, tool_calls }: Message): number {
  const parts = typeof content === 'string' ? 0 : (content?.length ?? 0);
  return parts + (tool_calls?.length ?? 0);
}
