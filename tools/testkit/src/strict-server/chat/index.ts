/** Chat completions. A Claude model is served as OpenRouter serves it. */
import { markedCache } from '../cache.js';
import { countCall, countParts, countTools, MESSAGE_OVERHEAD } from '../count.js';
import { isClaude, isClaude4 } from '../models.js';
import type { Block } from '../prompt.js';
import { plain, type Protocol } from '../protocol.js';
import { openAiError, Refusal } from '../refusal.js';
import type { ChatMessage, ChatPart, ChatRequest } from '../script.js';
import { stream, whole } from './reply.js';
import { check } from './rules.js';

export const chat: Protocol<ChatRequest> = {
  api: 'chat',
  read(body, { alternating }) {
    check(body, alternating);
    const { model, tools, messages } = body;
    const isRouted = isClaude(model);
    const blocks = messages.flatMap(isRouted ? claudeBlocks : wholeBlock);
    if (tools) blocks.unshift({ value: tools, count: () => countTools(tools), isPreamble: true });
    const last = blocks.at(-1);
    if (body.cache_control && last && 'value' in last) last.marker ??= body.cache_control;
    return {
      chat: isRouted ? { ...body, messages: messages.map(unmarked) } : body,
      blocks,
      cache: isRouted
        ? markedCache(model, body.tool_choice, [body.reasoning, body.reasoning_effort])
        : { needsMarkers: false, minimum: 0, minutes: Infinity, scope: model },
      reasons: true,
      onVoided: isClaude4(model) ? 'keep' : 'refuse',
    };
  },
  overflow(prompt, reserved, window) {
    const message =
      `This model's maximum context length is ${window} tokens. However, you requested ` +
      `${prompt + reserved} tokens (${prompt} in the messages, ${reserved} in the completion).`;
    return prompt + reserved > window ? new Refusal(message, 'context_length_exceeded') : undefined;
  },
  error: openAiError,
  whole,
  stream,
  overloaded: `data: ${JSON.stringify({ error: { code: 503, message: 'Overloaded' } })}\n\n`,
};

const partsOf = ({ content }: ChatMessage): ChatPart[] =>
  Array.isArray(content) ? content : content ? [{ type: 'text', text: content }] : [];

function wholeBlock(message: ChatMessage): Block[] {
  const count = () =>
    (message.tool_calls ?? []).reduce(
      (sum, { function: call }) => sum + countCall(call.name, call.arguments),
      MESSAGE_OVERHEAD + countParts(partsOf(message)),
    );
  return [{ value: message, count }];
}

function unmarked(message: ChatMessage): ChatMessage {
  if (!Array.isArray(message.content)) return message;
  return { ...message, content: plain(message.content.map(({ cache_control, ...part }) => part)) };
}

/** The blocks that a message becomes on its way to Anthropic. */
function claudeBlocks(message: ChatMessage, index: number): Block[] {
  const { role, tool_call_id: answers, tool_calls: calls = [] } = message;
  const details = (message.reasoning_details ?? []) as { text?: string; signature?: string }[];
  const parts = partsOf(message);
  if (parts.some(({ text, cache_control: marker }) => marker && text === '')) {
    throw new Refusal(`messages.${index}: cache_control cannot be set for empty text blocks`);
  }
  return [
    ...details.map(({ text = '', signature = '' }, at) => {
      const path = `messages.${index}.content.${at}`;
      const forged = new Refusal(`${path}: Invalid \`signature\` in \`thinking\` block`);
      return { signature, text, path, forged };
    }),
    ...parts.map((part) => ({
      value: [role, answers, part.text, part.image_url],
      count: () => MESSAGE_OVERHEAD + countParts([part]),
      isPreamble: role === 'system',
      marker: part.cache_control,
    })),
    ...calls.map(({ id, function: call }) => ({
      value: [id, call.name, call.arguments],
      count: () => countCall(call.name, call.arguments),
    })),
  ];
}
