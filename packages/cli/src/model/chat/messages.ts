import { createHash } from 'node:crypto';
import type OpenAI from 'openai';
import type { AssistantMessage, Message, ToolCall } from '../../base/messages.js';
import { isFields, parseJson, type Fields } from '../json.js';
import type { ReasoningFields } from './reasoning.js';
import type { Quirks } from '../quirks.js';

/** Stands in where a server insists that the assistant said something. */
const FILLER = '(no reply)';
/** Google's stand-in for the signature of a call that another model made. */
const UNSIGNED = { google: { thought_signature: 'skip_thought_signature_validator' } };

/** The history as this server takes it. The history itself is never changed. */
export function wireMessages(
  messages: readonly Message[],
  quirks: Quirks,
): OpenAI.ChatCompletionMessageParam[] {
  const turns = quirks.has('alternating-roles') ? alternate(messages) : messages;
  return turns.map((message) => {
    if (message.role === 'assistant') return wireAssistant(message, quirks);
    const { role, content } = message;
    if (role !== 'tool') return { role, content };
    return { role, tool_call_id: wireId(message.tool_call_id, quirks), content };
  });
}

function alternate(messages: readonly Message[]): Message[] {
  const turns: Message[] = [];
  for (const message of messages) {
    const previous = turns.at(-1);
    if (message.role === 'user' && previous?.role === 'user') {
      turns.splice(-1, 1, { role: 'user', content: `${previous.content}\n\n${message.content}` });
    } else if (message.role === 'user' && previous?.role === 'tool') {
      turns.push({ role: 'assistant', content: FILLER }, message);
    } else {
      turns.push(message);
    }
  }
  return turns;
}

function wireAssistant(message: AssistantMessage & ReasoningFields, quirks: Quirks) {
  const { thinking, tool_calls: calls = [], ...rest } = message;
  const wire: Fields & { role: 'assistant' } = rest;
  for (const field of ['reasoning_content', 'reasoning', 'reasoning_details'] as const) {
    if (quirks.has(`no-${field}`)) wire[field] = undefined;
  }

  if (calls.length > 0) {
    wire.tool_calls = calls.map((call, position) => wireCall(call, position, quirks));
    if (quirks.has('reasoning-with-calls'))
      wire.reasoning_content = message.reasoning_content ?? '';
  } else if (!message.content?.trim()) {
    wire.content = FILLER;
  }

  if (thinking && quirks.has('thinking-in-content') && !quirks.has('no-thinking')) {
    const parts = (text: unknown) => (text ? [{ type: 'text', text }] : []);
    wire.content = [{ type: 'thinking', thinking: parts(thinking) }, ...parts(wire.content)];
  }
  return wire;
}

function wireCall(
  call: ToolCall & { extra_content?: Fields },
  position: number,
  quirks: Quirks,
): Fields {
  const signature = quirks.has('no-extra_content') ? undefined : call.extra_content;
  const needsSignature = position === 0 && quirks.has('signed-calls');
  return {
    id: wireId(call.id, quirks),
    type: 'function',
    function: wireFunction(call.function),
    extra_content: signature ?? (needsSignature ? UNSIGNED : undefined),
  };
}

/** Every step sends the whole history again, so each call is checked once. */
const checked = new WeakMap<ToolCall['function'], ToolCall['function']>();

/** One garbled call would make many servers refuse every later request. */
function wireFunction(given: ToolCall['function']): ToolCall['function'] {
  const wire = checked.get(given) ?? {
    name: given.name.replace(/[^\w-]/g, '_').slice(0, 64),
    arguments: isFields(parseJson(given.arguments))
      ? given.arguments
      : JSON.stringify({ invalid_json: given.arguments }),
  };
  checked.set(given, wire);
  return wire;
}

/** A hash, so that an id is the same in every request and the prompt cache holds. */
function wireId(id: string, quirks: Quirks): string {
  if (!quirks.has('short-ids') || /^[a-z\d]{9}$/i.test(id)) return id;
  return createHash('sha256').update(id).digest('hex').slice(0, 9);
}
