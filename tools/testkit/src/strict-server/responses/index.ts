/** OpenAI's Responses. */
import { countCall, countParts, countTools, MESSAGE_OVERHEAD } from '../count.js';
import type { Block } from '../prompt.js';
import { namedEvent, plain, type Protocol } from '../protocol.js';
import { openAiError, Refusal } from '../refusal.js';
import type { ChatMessage, ChatPart, ChatRequest } from '../script.js';
import { stream, whole } from './reply.js';
import { isCall, isOutput, itemsOf, type Item, type ResponsesRequest } from './request.js';
import { check } from './rules.js';

const OVERFLOW =
  'Your input exceeds the context window of this model. Please adjust your input and try again.';

export const responses: Protocol<ResponsesRequest> = {
  api: 'responses',
  read(body) {
    check(body);
    const { model, tools, instructions, reasoning, prompt_cache_key: key } = body;
    const items = [
      ...(instructions ? [{ role: 'system', content: instructions }] : []),
      ...itemsOf(body),
    ];
    const chat = asChat(body, items);
    const blocks = items.map(blockOf);
    if (tools?.length) blocks.unshift({ value: tools, count: () => countTools(chat.tools) });
    const scope = [model, key, reasoning?.effort];
    return {
      chat,
      blocks,
      cache: { needsMarkers: false, minimum: 1024, minutes: 30, scope },
      reasons: reasoning?.effort !== 'none',
      onVoided: 'drop',
    };
  },
  overflow: (prompt, _reserved, window) =>
    prompt > window ? new Refusal(OVERFLOW, 'context_length_exceeded') : undefined,
  error: openAiError,
  whole,
  stream,
  overloaded: namedEvent({ type: 'error', code: 'server_is_overloaded', message: 'Overloaded' }),
};

function partsOf(item: Item): ChatPart[] {
  const content = item.content ?? item.output ?? '';
  if (typeof content === 'string') return [{ type: 'text', text: content }];
  return content.map(({ text, refusal, image_url: url }) =>
    url ? { type: 'image_url', image_url: { url } } : { type: 'text', text: text ?? refusal ?? '' },
  );
}

const callOf = (item: Item) => ({
  name: item.name ?? 'apply_patch',
  arguments: item.arguments ?? item.input ?? JSON.stringify(item.operation),
});

function blockOf(item: Item): Block {
  const { type, id = '', role, phase, call_id: callId } = item;
  if (type === 'reasoning') {
    const message = `The encrypted content for item ${id} could not be verified.`;
    const forged = new Refusal(message, 'invalid_encrypted_content');
    return { signature: item.encrypted_content ?? '', path: id, forged };
  }
  if (isCall(item)) {
    const call = callOf(item);
    return { value: [callId, call], count: () => countCall(call.name, call.arguments) };
  }
  const parts = partsOf(item);
  return { value: [role, phase, callId, parts], count: () => MESSAGE_OVERHEAD + countParts(parts) };
}

function asChat(body: ResponsesRequest, items: Item[]): ChatRequest {
  const { instructions, input, tools, ...settings } = body;
  const messages: ChatMessage[] = [];
  for (const item of items) {
    const { role, call_id: id = '' } = item;
    if (isCall(item)) {
      if (messages.at(-1)?.role !== 'assistant')
        messages.push({ role: 'assistant', content: null });
      const reply = messages.at(-1) as ChatMessage;
      (reply.tool_calls ??= []).push({ id, type: 'function', function: callOf(item) });
    } else if (isOutput(item)) {
      messages.push({ role: 'tool', tool_call_id: id, content: plain(partsOf(item)) });
    } else if (role) messages.push({ role, content: plain(partsOf(item)) });
  }
  return {
    ...settings,
    max_tokens: body.max_output_tokens,
    messages,
    tools: tools?.map(({ type, name = type, description, parameters }) => ({
      type: 'function',
      function: { name, description, parameters },
    })),
  };
}
