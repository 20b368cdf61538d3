import type { ToolCall } from '../messages.js';
import { countTokens } from './tokens.js';

/** What a result's header takes besides the name of its tool. */
const RESULT_HEADER = 2;
/** What the header of a batch of calls takes. */
const BATCH_HEADER = 3;

/**
 * The calls of one assistant message. A result is headed by its tool's name, which only the call
 * knows, so that header is counted here too: every message can then be counted alone.
 */
export function countCalls(calls: readonly Omit<ToolCall, 'id'>[], model: string): number {
  const uses = calls.map((call) => ({
    name: call.function?.name ?? call.custom?.name ?? '',
    input: call.custom?.input ?? minified(call.function?.arguments),
  }));
  const results = uses.reduce((sum, { name }) => sum + countTokens(name, model) + RESULT_HEADER, 0);

  const [only] = uses;
  if (only && uses.length === 1) {
    return (
      results + countTokens(` to=functions.${only.name}`, model) + countTokens(only.input, model)
    );
  }
  // The model sees parallel calls as one call that lists them.
  const listed = uses.map(
    ({ name, input }) => `{"recipient_name":"functions.${name}","parameters":${input}}`,
  );
  return results + BATCH_HEADER + countTokens(`{"tool_uses":[${listed.join(',')}]}`, model);
}

/** The API writes arguments out again without their spacing. What is not JSON stays as it is. */
function minified(args: unknown): string {
  if (typeof args !== 'string') return JSON.stringify(args ?? {});
  try {
    return JSON.stringify(JSON.parse(args));
  } catch {
    return args;
  }
}
