import type OpenAI from 'openai';
import type { AssistantMessage, Message, ToolCall } from '../../base/messages.js';
import type { Fields } from '../../base/json.js';
import { partsOf, placeImages, type Turn } from '../prompt/images.js';
import type { Prefix } from '../prompt/prefix.js';
import { wireFunction, wireId } from '../prompt/tools.js';
import type { Dialect } from '../protocol.js';
import type { Quirks } from '../quirks.js';
import { isBound, type ReasoningFields } from './reasoning.js';

/** Stands in where a server insists that the assistant said something. */
const FILLER = '(no reply)';
/** Google's stand-in for the signature of a call that another model made. */
const UNSIGNED = { google: { thought_signature: 'skip_thought_signature_validator' } };

/**
 * The history as this server takes it. The history itself is never changed. With `asParts`, any
 * message can take a cache marker, and has the same form with one as without.
 */
export function wireMessages(
  messages: readonly Message[],
  dialect: Dialect,
  prefix: Prefix,
  asParts: boolean,
) {
  const { quirks } = dialect;
  const turns = placeImages(messages, dialect, false);
  const wire = (turn: Turn) => {
    if (turn.role === 'assistant') {
      const isVoid = isBound(turn as ReasoningFields) && !prefix.nativeOf(turn).isValid;
      return wireAssistant(turn, quirks, isVoid);
    }
    const { role } = turn;
    const content = wireContent(turn.content, asParts);
    return role === 'tool'
      ? { role, tool_call_id: idFor(turn.tool_call_id, quirks), content }
      : { role, content };
  };
  // The types do not know that `placeImages` leaves images in user messages alone.
  return (quirks.has('alternating-roles') ? alternate(turns) : turns).map(
    (turn) => prefix.add(wire(turn)) as OpenAI.ChatCompletionMessageParam,
  );
}

function wireContent(content: Turn['content'], asParts: boolean) {
  if (!Array.isArray(content) && !(asParts && content?.trim())) return content;
  return partsOf(content).map((part) =>
    part.type === 'text' ? part : { type: part.type, image_url: part.image_url },
  );
}

function alternate(given: readonly Turn[]): Turn[] {
  const turns: Turn[] = [];
  for (const turn of given) {
    const previous = turns.at(-1);
    if (turn.role === 'user' && previous?.role === 'user') {
      const [first, second] = [previous.content, turn.content];
      const isText = typeof first === 'string' && typeof second === 'string';
      turns[turns.length - 1] = isText
        ? { role: 'user', content: `${first}\n\n${second}` }
        : { role: 'user', content: [first, second].flatMap(partsOf) };
    } else if (turn.role === 'user' && previous?.role === 'tool') {
      turns.push({ role: 'assistant', content: FILLER }, turn);
    } else {
      turns.push(turn);
    }
  }
  return turns;
}

function wireAssistant(
  message: AssistantMessage & ReasoningFields,
  quirks: Quirks,
  isVoid: boolean,
) {
  const { thinking, native, tool_calls: calls = [], ...rest } = message;
  const wire: Fields & { role: 'assistant' } = rest;
  for (const field of ['reasoning_content', 'reasoning', 'reasoning_details'] as const) {
    if (isVoid || quirks.has(`no-${field}`)) wire[field] = undefined;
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
    id: idFor(call.id, quirks),
    type: 'function',
    function: wireFunction(call.function),
    extra_content: signature ?? (needsSignature ? UNSIGNED : undefined),
  };
}

function idFor(id: string, quirks: Quirks): string {
  return quirks.has('short-ids') ? wireId(id, /^[a-z\d]{9}$/i) : id;
}
