import { isClaude } from '../models.js';
import type { ChatMessage, ChatRequest } from '../script.js';
import { checkOpenAiTools } from '../tool-rules.js';
import { Refusal } from '../refusal.js';

const REASONING_FIELDS = ['reasoning_content', 'reasoning', 'reasoning_details'];
const FIELDS: Record<string, string[] | undefined> = {
  system: ['role', 'content', 'name'],
  user: ['role', 'content', 'name'],
  assistant: [
    'role',
    'content',
    'name',
    'tool_calls',
    'refusal',
    'annotations',
    ...REASONING_FIELDS,
  ],
  tool: ['role', 'content', 'name', 'tool_call_id'],
};

export function check(request: ChatRequest, alternating: boolean): void {
  const fault = faultOf(request, alternating) ?? modelFault(request);
  if (fault) throw new Refusal(fault);
  checkOpenAiTools(request.tools?.map((tool) => tool.function) ?? []);
}

function modelFault({ model, messages, tools, reasoning_effort: effort }: ChatRequest) {
  if (tools && effort !== 'none' && /^gpt-(5\.[6-9]|[6-9])/.test(model)) {
    return (
      `Function tools with reasoning_effort are not supported for ${model} in /v1/chat/completions. ` +
      "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
    );
  }
  const hasMisplacedImage = messages.some(
    ({ role, content }) =>
      role !== 'user' && Array.isArray(content) && content.some((part) => part.image_url),
  );
  return hasMisplacedImage && !isClaude(model)
    ? "Image URLs are only allowed for messages with role 'user'."
    : undefined;
}

function faultOf(request: ChatRequest, alternating: boolean): string | undefined {
  const { messages } = request;
  if (typeof request.model !== 'string') return 'You must provide a model.';
  if (!Array.isArray(messages)) return 'You must provide messages.';
  if (!messages.some(({ role }) => role === 'user')) return 'No user query found in messages.';
  if (messages.at(-1)?.role === 'assistant') return 'The last role must be user or tool.';
  if (request.tools?.length === 0) return 'tools must not be an empty array.';

  let unanswered = new Set<string>();
  for (const [index, message] of messages.entries()) {
    const fault =
      shapeFault(message) ??
      pairingFault(message, unanswered) ??
      orderFault(message, messages[index - 1], alternating);
    if (fault) return `messages[${index}]: ${fault}`;
    if (message.role === 'tool') unanswered.delete(message.tool_call_id ?? '');
    else unanswered = new Set(message.tool_calls?.map(({ id }) => id));
  }
  return unanswered.size > 0 ? missingResults(unanswered) : undefined;
}

function shapeFault(message: ChatMessage): string | undefined {
  const known = FIELDS[message.role];
  if (!known) return `unknown role '${message.role}'.`;
  const unknown = Object.keys(message).find((field) => !known.includes(field));
  if (unknown) return `property '${unknown}' is unsupported.`;

  const calls = message.tool_calls;
  if (!calls) return message.content == null ? 'content is required.' : undefined;
  if (calls.length === 0) return 'tool_calls must not be an empty array.';
  if (calls.some((call) => !call.id || !call.function.name))
    return 'a call needs an id and a name.';
  if (new Set(calls.map(({ id }) => id)).size < calls.length) return 'duplicate tool call id.';
  return undefined;
}

function pairingFault(message: ChatMessage, unanswered: Set<string>): string | undefined {
  if (message.role !== 'tool') return unanswered.size > 0 ? missingResults(unanswered) : undefined;
  if (unanswered.has(message.tool_call_id ?? '')) return undefined;
  return `tool result '${message.tool_call_id}' does not answer a preceding tool call.`;
}

function orderFault(message: ChatMessage, previous: ChatMessage | undefined, alternating: boolean) {
  if (!previous) return undefined;
  if (message.role === 'system') return 'a system message must be at the beginning.';
  const repeats = message.role === previous.role && message.role !== 'tool';
  const opensWrongly = previous.role === 'system' && message.role !== 'user';
  if (alternating && (repeats || opensWrongly)) return 'roles must alternate user and assistant.';
  return undefined;
}

function missingResults(ids: Set<string>): string {
  return `these tool calls have no result: ${[...ids].join(', ')}.`;
}
