import type { Message, Tool } from '../messages.js';
import { anthropic, toolViews as anthropicTools } from './anthropic.js';
import { viewsOf, type Reader } from './format.js';
import { langChain } from './langchain.js';
import { responses, toolViews as responsesTools } from './responses.js';

const READERS = { anthropic, responses, langchain: langChain };
const TOOL_READERS = { anthropic: anthropicTools, responses: responsesTools };

function pick<Readers extends object>(readers: Readers, format: keyof Readers & string) {
  if (Object.hasOwn(readers, format)) return readers[format];
  throw new RangeError(`format must be one of ${Object.keys(readers).join(', ')}.`);
}

/**
 * Another format's messages as the chat messages that a compactor sees, to count, search or show.
 * They are not checked, and are not for sending: `isError` marks a result that failed.
 */
export function toChatMessages(
  format: 'anthropic' | 'responses' | 'langchain',
  messages: readonly object[],
): (Message & { isError?: true })[] {
  return viewsOf(pick(READERS, format) as Reader<object, unknown, unknown>, messages);
}

/** The same, for tool definitions. */
export function toChatTools(format: 'anthropic' | 'responses', tools: readonly object[]): Tool[] {
  return pick(TOOL_READERS, format)(tools);
}
