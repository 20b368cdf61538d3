import type { Fields } from '../json.js';
import type { ModelRequest } from '../model.js';
import { wireMessages } from './messages.js';
import type { Quirks } from './quirks.js';

/** The user's `extra` fields win, except over what the conversation and its reader depend on. */
export function requestBody(
  model: string,
  request: ModelRequest,
  quirks: Quirks,
  extra: Fields,
): Fields {
  const { messages, tools = [], toolChoice, maxTokens } = request;
  const body: Fields = {};
  if (!quirks.has('no-stream_options')) body.stream_options = { include_usage: true };
  if (tools.length > 0 && quirks.has('tools-without-reasoning')) body.reasoning_effort = 'none';
  Object.assign(body, extra);

  if (maxTokens !== undefined && !quirks.has('no-output-limit')) {
    // Servers refuse both names at once, and this limit is what the prompt has left room for.
    body.max_tokens = body.max_completion_tokens = undefined;
    body[quirks.has('max-completion-tokens') ? 'max_completion_tokens' : 'max_tokens'] = maxTokens;
  }
  if (tools.length > 0) {
    body.tools = tools;
    if (toolChoice && !quirks.has('no-tool_choice')) body.tool_choice = toolChoice;
  }
  return { ...body, model, stream: true, messages: wireMessages(messages, quirks) };
}
