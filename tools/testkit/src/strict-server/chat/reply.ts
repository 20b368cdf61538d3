import { isClaude } from '../models.js';
import { halves, type Answer, type Stream } from '../protocol.js';
import type { ChatRequest } from '../script.js';

const DETAIL = { type: 'reasoning.text', format: 'anthropic-claude-v1', index: 0 };

export function whole(request: ChatRequest, answer: Answer): object {
  const { text, reasoning, signature, calls, finish } = answer;
  const message = {
    role: 'assistant',
    content: text ?? (calls.length > 0 ? null : ''),
    ...(reasoning !== undefined && reasoningFields(request, reasoning, signature)),
    tool_calls: calls.length > 0 ? calls.map(toolCall) : undefined,
  };
  const choices = [{ index: 0, message, finish_reason: finish }];
  const usage = usageOf(request, answer);
  return { ...envelope(request, answer, 'chat.completion'), choices, usage };
}

export function stream(request: ChatRequest, answer: Answer): Stream {
  const shared = envelope(request, answer, 'chat.completion.chunk');
  const event = (fields: object) => `data: ${JSON.stringify({ ...shared, ...fields })}\n\n`;
  const choice = (delta: object, finish: string | null = null) =>
    event({ choices: [{ index: 0, delta, finish_reason: finish }] });
  const usage = request.stream_options?.include_usage && usageOf(request, answer);
  return {
    content: deltasOf(request, answer).map((delta) => choice(delta)),
    closing: [
      choice({}, answer.finish),
      ...(usage ? [event({ choices: [], usage })] : []),
      'data: [DONE]\n\n',
    ],
  };
}

function deltasOf(request: ChatRequest, { reasoning, signature, text, calls }: Answer): object[] {
  const isSigned = reasoning !== undefined && isClaude(request.model);
  return [
    { role: 'assistant' },
    ...halves(reasoning).map((half) => reasoningFields(request, half)),
    ...(isSigned ? [{ reasoning_details: [{ ...DETAIL, signature }] }] : []),
    ...halves(text).map((half) => ({ content: half })),
    ...calls.flatMap((call, index) => [
      { tool_calls: [{ index, ...toolCall({ ...call, arguments: '' }) }] },
      ...halves(call.arguments).map((half) => ({
        tool_calls: [{ index, function: { arguments: half } }],
      })),
    ]),
  ];
}

const reasoningFields = ({ model }: ChatRequest, text: string, signature?: string) =>
  isClaude(model)
    ? { reasoning: text, reasoning_details: [{ ...DETAIL, text, signature }] }
    : { reasoning_content: text };

const toolCall = ({ id, ...call }: Answer['calls'][number]) => ({
  id,
  type: 'function',
  function: call,
});

function usageOf({ model }: ChatRequest, { usage, tokens }: Answer): object | undefined {
  if (usage === false) return undefined;
  return {
    prompt_tokens: tokens.prompt,
    completion_tokens: tokens.output,
    total_tokens: tokens.prompt + tokens.output,
    prompt_tokens_details: {
      cached_tokens: tokens.read,
      ...(isClaude(model) && { cache_write_tokens: tokens.written }),
    },
    ...usage,
  };
}

function envelope({ model }: ChatRequest, { serial }: Answer, object: string) {
  return { id: `chatcmpl-${serial}`, object, created: 0, model };
}
