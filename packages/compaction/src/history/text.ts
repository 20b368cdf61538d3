import type { ContentPart, Message, ToolCall } from '../messages.js';

export const isMedia = (part: ContentPart): boolean =>
  part.text === undefined && part.refusal === undefined;

export function partsOf({ content }: Message): readonly ContentPart[] {
  if (typeof content === 'string') return content ? [{ type: 'text', text: content }] : [];
  return content ?? [];
}

/** A message's words. An image or other attachment is named, never spelt out. */
export function textOf(message: Message): string {
  if (typeof message.content === 'string') return message.content;
  return partsOf(message)
    .map((part) => part.text ?? part.refusal ?? `[${part.type} attachment]`)
    .join('\n');
}

export const nameOf = (call: ToolCall): string => call.function?.name ?? call.custom?.name ?? '';

export const inputOf = (call: ToolCall): string =>
  call.function?.arguments ?? call.custom?.input ?? '';

/** A message's words, then each of its calls on a line. */
export function fullTextOf(message: Message): string {
  const calls = (message.tool_calls ?? []).map((call) => `${nameOf(call)} ${inputOf(call)}`);
  if (message.function_call) {
    calls.push(`${message.function_call.name} ${message.function_call.arguments}`);
  }
  return [textOf(message), ...calls].filter(Boolean).join('\n');
}

/** The size on the wire of a message's attachments. */
export function mediaBytesOf(message: Message): number {
  if (typeof message.content === 'string') return 0;
  return partsOf(message)
    .filter(isMedia)
    .reduce((sum, part) => sum + (part.image_url?.url ?? JSON.stringify(part)).length, 0);
}

/** Moves `index` back by one if a cut there would split a surrogate pair. */
export function safeCut(text: string, index: number): number {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index;
}

/** The start of `text` as a single line. */
export function oneLine(text: string, length: number): string {
  const start = text.slice(0, safeCut(text, length * 4));
  const line = start.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  const isWhole = line.length <= length && start.length === text.length;
  return isWhole ? line : `${line.slice(0, safeCut(line, length))}…`;
}
