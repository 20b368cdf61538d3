import { countTokens } from './tokens.js';

/** The fields of a chat message that are counted. Any OpenAI message fits. */
export interface CountedMessage {
  role: string;
  content?: unknown;
  name?: string | null;
  tool_calls?: readonly unknown[] | null;
}

/** The fields of a chat completion request that are counted. Any OpenAI request fits. */
export interface CountedRequest {
  model: string;
  messages: readonly CountedMessage[];
  tools?: readonly unknown[];
  tool_choice?: unknown;
  parallel_tool_calls?: boolean;
  response_format?: unknown;
}

/** The `prompt_tokens` that the API will report: `countOverhead` plus each `countMessage`. */
export function countRequest(request: CountedRequest): number {
  const { model, messages } = request;
  const hasSystem = messages[0]?.role === 'system' || messages[0]?.role === 'developer';
  let count = countOverhead({ ...request, hasSystem });
  for (const message of messages) count += countMessage(message, model);
  return count;
}

/** One message with its framing. Not memoised by message. */
export function countMessage(message: CountedMessage, model: string): number {
  const { content, tool_calls } = message;
  const text = typeof content === 'string' ? content : content ? JSON.stringify(content) : '';
  return (
    4 + countTokens(text, model) + (tool_calls ? countTokens(JSON.stringify(tool_calls), model) : 0)
  );
}

/** All of a request but its messages. `hasSystem`: the first message is a system or developer one. */
export function countOverhead(
  request: Omit<CountedRequest, 'messages'> & { hasSystem: boolean },
): number {
  return (
    3 + (request.tools?.length ? countTokens(JSON.stringify(request.tools), request.model) : 0)
  );
}
