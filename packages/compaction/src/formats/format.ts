/**
 * How another format's messages map to chat messages. The files of this folder import no SDK at
 * run time, so a program that only reads such messages can use them too.
 */
import type { ContentPart, Message, ToolCall } from '../messages.js';

/** A chat message that stands for one of another format. */
export interface View extends Message {
  reasoning_content?: string;
  /** Set if the provider has signed or encrypted the reply's reasoning. */
  signatures?: string[];
  /** Set on a result that the format marks as a failure. */
  isError?: true;
}

/** Marks `as` as the view of `part`, by which the part itself is found again. */
export type Show<Part> = (part: Part, as: ContentPart) => ContentPart;

/** An `Item` is an element of the format's history, and a `Unit` is what makes one chat message. */
export interface Reader<Item, Unit, Part> {
  split(items: readonly Item[]): Unit[];
  /** Content goes through `show`. What the view leaves out is never changed. */
  view(unit: Unit, show: Show<Part>): View;
}

export interface Format<Item, Unit, Part> extends Reader<Item, Unit, Part> {
  text(text: string): Part;
  /** A message that the compactor wrote itself. */
  create(message: Message, content: Part[]): Unit;
  /** A copy of `unit` with the calls and ids of `message`, and with `content` if that changed. */
  revise(unit: Unit, message: Message, content: Part[] | undefined): Unit;
  /** A copy of a reply without its signed reasoning, unless the rest is refused without that. */
  withoutReasoning(unit: Unit): Unit;
  /** Undoes `split`. An item whose units are all as they were comes back as the same object. */
  join(units: Unit[]): Item[];
}

export function viewsOf<Item, Unit, Part>(
  reader: Reader<Item, Unit, Part>,
  items: readonly Item[],
): View[] {
  return reader.split(items).map((unit) => reader.view(unit, (_part, as) => as));
}

export const textView = (text: string): ContentPart => ({ type: 'text', text });

export const callView = (id: string, name: string, input: unknown): ToolCall => ({
  id,
  type: 'function',
  function: { name, arguments: jsonOf(input) },
});

export function replyView(
  content: ContentPart[],
  calls: ToolCall[],
  reasoning: string[],
  signatures: string[],
): View {
  return {
    role: 'assistant',
    content,
    ...(calls.length > 0 && { tool_calls: calls }),
    ...(reasoning.length > 0 && { reasoning_content: reasoning.join('') }),
    ...(signatures.length > 0 && { signatures }),
  };
}

export function resultView(
  id: string | undefined,
  content: Message['content'],
  isError: boolean | undefined,
): View {
  return { role: 'tool', tool_call_id: id, content, ...(isError && { isError }) };
}

/** The input of a call as the compactor left it: `input` itself, unless it was clipped. */
export function revisedInput<Input>(input: Input, call: ToolCall | undefined): Input {
  const json = call?.function?.arguments;
  return json === undefined || json === jsonOf(input) ? input : (JSON.parse(json) as Input);
}

/** An attachment as the counter knows it. `data` is bytes, base64 or a URL. */
export function mediaView(mediaType: string, data: Uint8Array | URL | string = ''): ContentPart {
  const text = ArrayBuffer.isView(data) ? base64Of(data) : String(data);
  const url = /^[a-z][\w+.-]{0,30}:/i.test(text) ? text : `data:${mediaType};base64,${text}`;
  if (mediaType.startsWith('image')) return { type: 'image_url', image_url: { url } };
  const part = mediaType.startsWith('audio')
    ? { type: 'input_audio', input_audio: { data: url } }
    : { type: 'file', file: { file_data: url } };
  return part;
}

function base64Of(bytes: Uint8Array): string {
  // In slices, as a call takes only so many arguments.
  let binary = '';
  for (let at = 0; at < bytes.length; at += 8192) {
    binary += Reflect.apply(
      String.fromCharCode,
      undefined,
      bytes.subarray(at, at + 8192),
    ) as string;
  }
  return btoa(binary);
}

/** JSON for counting and searching, from a value that a tool or a model made. */
export function jsonOf(value: unknown): string {
  try {
    return (
      JSON.stringify(value, (_, item: unknown) =>
        typeof item === 'bigint' ? String(item) : item,
      ) ?? ''
    );
  } catch {
    // It has a circle, so no provider can be sent it either.
    return '';
  }
}
