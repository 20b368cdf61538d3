/** Anthropic's Messages. */
import { markedCache } from '../cache.js';
import { countCall, countParts, countTools, MESSAGE_OVERHEAD } from '../count.js';
import { isClaude4, needsBudget } from '../models.js';
import type { Block } from '../prompt.js';
import { namedEvent, plain, type Protocol } from '../protocol.js';
import { Refusal } from '../refusal.js';
import type { ChatMessage, ChatPart, ChatRequest } from '../script.js';
import { stream, whole } from './reply.js';
import {
  blocksOf,
  isThinking,
  type ContentBlock,
  type MessageParam,
  type MessagesRequest,
} from './request.js';
import { check } from './rules.js';

const ERROR_TYPES: Record<number, string | undefined> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

const error = ({ status, message }: Refusal) => ({
  type: 'error',
  error: { type: ERROR_TYPES[status] ?? 'api_error', message },
});

export const messages: Protocol<MessagesRequest> = {
  api: 'messages',
  read(body, { headers }) {
    check(body, headers);
    const { model, thinking } = body;
    const { block_binding: binding, ...mode } = thinking ?? {};
    const onMismatch = binding?.prefix_mismatch_behavior === 'drop_block' ? 'drop' : 'refuse';
    return {
      chat: asChat(body),
      blocks: promptOf(body),
      cache: markedCache(model, body.tool_choice, [mode, body.output_config?.effort]),
      reasons: thinking ? thinking.type !== 'disabled' : !needsBudget(model),
      onVoided: isClaude4(model) ? 'keep' : onMismatch,
    };
  },
  overflow: (prompt, _reserved, window) =>
    prompt > window
      ? new Refusal(`prompt is too long: ${prompt} tokens > ${window} maximum`)
      : undefined,
  error,
  whole,
  stream,
  overloaded: namedEvent(error(new Refusal('Overloaded', undefined, 529))),
};

function promptOf({ tools = [], system, messages, cache_control: automatic }: MessagesRequest) {
  const blocks: Block[] = [
    ...tools.map(({ cache_control: marker, ...tool }) => {
      const { name, description, input_schema: parameters } = tool;
      const count = () => countTools({ name, description, parameters });
      return { value: tool, count, marker, isPreamble: true };
    }),
    ...blocksOf(system).map((block) => ({ ...blockOf(block, 'system', ''), isPreamble: true })),
    ...messages.flatMap(({ role, content }, index) =>
      blocksOf(content).map((block, at) => blockOf(block, role, `messages.${index}.content.${at}`)),
    ),
  ];
  const last = blocks.at(-1);
  if (last && 'value' in last) last.marker ??= automatic;
  return blocks;
}

function blockOf(block: ContentBlock, role: string, path: string): Block {
  if (isThinking(block)) {
    const forged = new Refusal(`${path}: Invalid \`signature\` in \`thinking\` block`);
    return { signature: block.signature ?? block.data ?? '', text: block.thinking, path, forged };
  }
  const { type, id, name = '', input, tool_use_id: answers, is_error: isError = false } = block;
  const parts = type === 'tool_result' ? blocksOf(block.content).map(partOf) : [partOf(block)];
  const isCall = type === 'tool_use';
  return {
    value: isCall ? [id, name, input] : [role, answers, isError, parts],
    count: () =>
      isCall ? countCall(name, JSON.stringify(input)) : MESSAGE_OVERHEAD + countParts(parts),
    marker: block.cache_control,
  };
}

function partOf({ cache_control, ...block }: ContentBlock): ChatPart {
  const { type, text = JSON.stringify(block), source } = block;
  if (type !== 'image') return { type: 'text', text };
  const url = source?.url ?? `data:${source?.media_type};base64,${source?.data}`;
  return { type: 'image_url', image_url: { url } };
}

function asChat({ system, messages, tools, ...settings }: MessagesRequest): ChatRequest {
  const all = system ? [{ role: 'system', content: system }, ...messages] : messages;
  return {
    ...settings,
    messages: all.flatMap(chatMessagesOf),
    tools: tools?.map(({ name, description, input_schema: parameters }) => ({
      type: 'function',
      function: { name, description, parameters },
    })),
  };
}

function chatMessagesOf({ role, content }: MessageParam): ChatMessage[] {
  const results: ChatMessage[] = [];
  const calls: ChatMessage['tool_calls'] = [];
  const parts: ChatPart[] = [];
  for (const block of blocksOf(content)) {
    const { type, id = '', name = '', input } = block;
    if (type === 'tool_result') {
      const content = plain(blocksOf(block.content).map(partOf));
      results.push({ role: 'tool', tool_call_id: block.tool_use_id, content });
    } else if (type === 'tool_use') {
      calls.push({ id, type: 'function', function: { name, arguments: JSON.stringify(input) } });
    } else if (!isThinking(block)) parts.push(partOf(block));
  }
  if (calls.length > 0) return [{ role, content: plain(parts) || null, tool_calls: calls }];
  return parts.length > 0 ? [...results, { role, content: plain(parts) }] : results;
}
