import { isSameList } from '../history/snapshot.js';
import type { ContentPart, Message } from '../messages.js';

// The compactor copies a message with a spread when it changes one, so these marks survive.
const INDEX = Symbol('index');
const PART = Symbol('part');

type View = Message & { [INDEX]?: number };
type PartView = ContentPart & { [INDEX]?: number; [PART]?: unknown };

/** How one framework's messages (`Item`) and their content (`Part`) map to chat messages. */
export interface Dialect<Item, Part> {
  /** The item as a chat message. Content goes through `show`; what is left out is never changed. */
  view(item: Item, show: (part: Part, as: ContentPart) => ContentPart): Message;
  text(text: string): Part;
  /** A message that the compactor wrote itself. */
  create(message: Message, content: Part[]): Item;
  /** A copy of `item` with the calls and ids of `message`, and with `content` if that changed. */
  revise(item: Item, message: Message, content: Part[] | undefined): Item;
}

/**
 * A framework's messages, seen as a history of chat messages. The views are only for the compactor
 * to read: what it leaves alone comes back as the framework's own object, so nothing depends on a
 * translation being complete.
 */
export class Transcript<Item, Part> {
  readonly history: readonly View[];
  readonly #items: readonly Item[];
  readonly #dialect: Dialect<Item, Part>;

  constructor(items: readonly Item[], dialect: Dialect<Item, Part>) {
    this.#items = items;
    this.#dialect = dialect;
    this.history = items.map((item, index) => ({
      ...dialect.view(item, (part, as) => ({ ...as, [INDEX]: index, [PART]: part })),
      [INDEX]: index,
    }));
  }

  /** The framework's messages for a prompt that was made from `history`. */
  restore(prompt: readonly Message[]): Item[] {
    return prompt.flatMap((message) => this.#unjoin(message)).map((view) => this.#itemOf(view));
  }

  /** The compactor joins neighbours of one role. Those that the framework had apart stay apart. */
  #unjoin(message: View): View[] {
    const parts: readonly PartView[] =
      typeof message.content === 'string' ? [] : (message.content ?? []);
    const views: View[] = [];
    let start = 0;
    parts.forEach(({ [INDEX]: index }, at) => {
      const view = this.history[index ?? -1];
      if (!view || (parts[at + 1] ?? message)[INDEX] !== (index ?? 0) + 1) return;
      views.push({ ...view, content: parts.slice(start, at + 1) });
      start = at + 1;
    });
    return [...views, start === 0 ? message : { ...message, content: parts.slice(start) }];
  }

  #itemOf(message: View): Item {
    const index = message[INDEX] ?? -1;
    const [item, view] = [this.#items[index], this.history[index]];
    if (!item || !view) return this.#dialect.create(message, this.#contentOf(message));

    const isSameContent = isSame(message.content, view.content);
    const isSameCall =
      isSame(message.tool_calls, view.tool_calls) && message.tool_call_id === view.tool_call_id;
    if (isSameContent && isSameCall) return item;
    return this.#dialect.revise(
      item,
      message,
      isSameContent ? undefined : this.#contentOf(message),
    );
  }

  #contentOf({ content }: Message): Part[] {
    if (typeof content === 'string') return [this.#dialect.text(content)];
    return (content ?? []).map(
      (part: PartView) => (part[PART] as Part | undefined) ?? this.#dialect.text(part.text ?? ''),
    );
  }
}

const isSame = (a: unknown, b: unknown): boolean =>
  Array.isArray(a) && Array.isArray(b) ? isSameList(a, b) : a === b;

export const textView = (text: string): ContentPart => ({ type: 'text', text });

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
