/** Replies carry reasoning back to the server in fields of their own. Some servers count it, and some do not. */
import type { Message } from '../messages.js';

const REASONING = /reasoning|think|thought|signed|signature|encrypted|native/i;
/** Signed and encrypted blocks are not read as they stand, so their size is only a guide. */
const CHARACTERS_A_TOKEN = 4;

/** The size of a message's reasoning, in tokens. A text that is also in a signed block counts once. */
export function reasoningOf(message: Message, count: (text: string) => number): number {
  if (message.role !== 'assistant') return 0;
  const sizes = Object.entries(message).map(([field, value]: [string, unknown]) => {
    if (!REASONING.test(field) || !value) return 0;
    return typeof value === 'string'
      ? count(value)
      : JSON.stringify(value).length / CHARACTERS_A_TOKEN;
  });
  return Math.round(Math.max(...sizes));
}
