import { isMedia, partsOf, safeCut, textOf } from '../history/text.js';
import type { ContentPart, Message, ToolCall } from '../messages.js';
import type { Meter } from '../window/meter.js';

/** The message's place in the history, if it has one. */
type Id = number | undefined;

/** Less than this is not worth a marker. */
const MIN_CHARACTERS = 40;

/** Keeps `length` characters of head and tail, and says how to read the rest. */
function clipText(text: string, length: number, id: Id, more?: (head: number) => string): string {
  const head = safeCut(text, Math.ceil(length * 0.6));
  const tail = safeCut(text, text.length - Math.floor(length * 0.4));
  const where = id === undefined ? '' : `: recall id ${id}${more?.(head) ?? ''}`;
  const marker = `\n[… ${tail - head} characters clipped${where} …]\n`;
  return tail - head > marker.length ? text.slice(0, head) + marker + text.slice(tail) : text;
}

/**
 * Clips a message's text, arguments and attachments to about `limit` tokens between them. Other
 * fields, such as reasoning and signatures, stay as they are. A message that fits is returned itself.
 */
export function clipMessage(message: Message, id: Id, limit: number, meter: Meter): Message {
  if (meter.message(message) <= limit) return message;
  const bare = meter.message(mapInputs({ ...message, content: '' }, () => '{}'));
  if (meter.message(message) - bare <= limit) return message;

  const media = newestMedia(message, 0.75 * limit, meter);
  const whole = withParts(message, (part) => !isMedia(part) || media.has(part), id);
  let clipped = whole;
  let length = JSON.stringify([textOf(whole), whole.tool_calls, whole.function_call]).length;
  while (meter.message(clipped) - bare > limit && length > MIN_CHARACTERS) {
    const share = limit / (meter.message(clipped) - bare);
    length = Math.max(MIN_CHARACTERS, Math.floor(length * share * 0.95));
    const clipInput = (input: string, isJson: boolean, isBuiltIn?: boolean): string =>
      isJson ? clipArguments(input, length, id, isBuiltIn) : clipText(input, length, id);
    clipped = mapInputs(clipContent(whole, length, id), clipInput);
  }
  return clipped;
}

/** Replaces the parts that `keep` refuses with a note. */
export function withParts(message: Message, keep: (part: ContentPart) => boolean, id: Id): Message {
  const parts = partsOf(message);
  const kept = parts.filter(keep);
  if (kept.length === parts.length) return message;
  const text = `[${parts.length - kept.length} attachment(s) set aside: recall id ${id}]`;
  return { ...message, content: [...kept, { type: 'text', text }] };
}

function newestMedia(message: Message, budget: number, meter: Meter): Set<ContentPart> {
  const kept = new Set<ContentPart>();
  for (const part of partsOf(message).filter(isMedia).reverse()) {
    budget -= meter.message({ role: 'user', content: [part] });
    if (budget < 0) break;
    kept.add(part);
  }
  return kept;
}

function clipContent(message: Message, length: number, id: Id): Message {
  const { content } = message;
  if (!content) return message;
  if (typeof content === 'string') {
    return {
      ...message,
      content: clipText(content, length, id, (head) => `, offset ${head}`),
    };
  }
  const words = textOf({ ...message, content: content.filter((part) => !isMedia(part)) });
  if (words.length <= length) return message;
  const text = clipText(words, length, id);
  return { ...message, content: [{ type: 'text', text }, ...content.filter(isMedia)] };
}

function mapInputs(
  message: Message,
  map: (input: string, isJson: boolean, isBuiltIn?: boolean) => string,
): Message {
  const mapFunction = (target: NonNullable<ToolCall['function']>, isBuiltIn?: boolean) => ({
    ...target,
    arguments: target.arguments && map(target.arguments, true, isBuiltIn),
  });
  const mapCall = (call: ToolCall): ToolCall => ({
    ...call,
    ...(call.function && { function: mapFunction(call.function, 'isBuiltIn' in call) }),
    ...(call.custom && { custom: { ...call.custom, input: map(call.custom.input, false) } }),
  });
  return {
    ...message,
    ...(message.tool_calls && { tool_calls: message.tool_calls.map(mapCall) }),
    ...(message.function_call && { function_call: mapFunction(message.function_call) }),
  };
}

/**
 * Always valid JSON once clipped. It has the same shape if its bulk is in a few strings or lists of
 * them, and always for a built-in tool, whose input the provider checks.
 */
function clipArguments(json: string, length: number, id: Id, isBuiltIn = false): string {
  if (json.length <= length) return json;
  const clipString = (_key: string, value: unknown) =>
    typeof value === 'string' ? clipText(value, length, id) : value;
  const clipList = (key: string, value: unknown) => {
    const isList = Array.isArray(value) && value.every((item) => typeof item === 'string');
    const text = isList ? value.join('\n') : '';
    return clipText(text, length, id) === text ? clipString(key, value) : [text];
  };
  try {
    const value: unknown = JSON.parse(json);
    const fits = (text: string) => text.length <= 4 * length + 400;
    const clipped = JSON.stringify(value, clipString);
    if (fits(clipped)) return clipped;
    const shorter = JSON.stringify(value, clipList);
    if (fits(shorter) || isBuiltIn) return shorter;
  } catch {
    // Not JSON: it is quoted whole, below.
  }
  return JSON.stringify({ clipped: clipText(json, length, id) });
}
