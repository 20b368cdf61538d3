import type { Format, View } from '../formats/format.js';
import { isEqual } from '../history/snapshot.js';
import type { ContentPart, Message } from '../messages.js';

// The compactor copies a message with a spread when it changes one, so these marks survive.
const ID = Symbol('id');
const PART = Symbol('part');

type Marked = View & { [ID]?: number };
type MarkedPart = ContentPart & { [ID]?: number; [PART]?: number };

/** A message of a prompt, with its place in the history unless the compactor wrote it. */
export interface Entry {
  message: Message;
  id: number | undefined;
  /** Whether it is as the history has it. */
  isIntact: boolean;
  isSigned: boolean;
}

/**
 * Another format's messages, seen as a history of chat messages. The views are only for the
 * compactor to read: what it leaves alone comes back as the format's own object, so nothing depends
 * on a translation being complete.
 */
export class Transcript<Item, Unit, Part> {
  readonly #format: Format<Item, Unit, Part>;
  readonly #units: Unit[];
  readonly #parts: Part[] = [];
  readonly #views: Marked[];

  constructor(format: Format<Item, Unit, Part>, items: readonly Item[]) {
    this.#format = format;
    this.#units = format.split(items);
    this.#views = this.#units.map((unit, id) => ({
      ...format.view(unit, (part, as) => ({ ...as, [ID]: id, [PART]: this.#parts.push(part) - 1 })),
      [ID]: id,
    }));
  }

  get isSigned(): boolean {
    return this.#views.some(({ signatures }) => signatures);
  }

  /**
   * The history, without the reasoning that will not be sent. A view that equals the one in
   * `earlier` is that object, by which the compactor knows that it has counted it.
   */
  history(isVoid: (id: number) => boolean, earlier: readonly Message[]): Message[] {
    return this.#views.map((whole, id) => {
      const { signatures, reasoning_content, ...bare } = whole;
      const view = signatures && isVoid(id) ? bare : whole;
      return isEqual(view, earlier[id]) ? (earlier[id] as Message) : view;
    });
  }

  /** Traces a prompt that was made from `history` back to it. */
  entriesOf(prompt: readonly Message[]): Entry[] {
    const entries = prompt
      .flatMap((message) => this.#unjoin(message))
      .map((message): Entry => {
        const id = message[ID];
        const view = this.#views[id ?? -1];
        const isIntact =
          view !== undefined && FIELDS.every((field) => isEqual(message[field], view[field]));
        return { message, id, isIntact, isSigned: view?.signatures !== undefined };
      });
    // The compactor puts results in the order of their calls, which these formats do not ask for.
    for (let start = 0, end; start < entries.length; start = end + 1) {
      for (end = start; entries[end]?.message.role === 'tool';) end++;
      const results = entries
        .slice(start, end)
        .sort((a, b) => (a.id ?? this.#views.length) - (b.id ?? this.#views.length));
      entries.splice(start, results.length, ...results);
    }
    return entries;
  }

  /** The format's own messages for these entries. */
  restore(entries: readonly Entry[], voided: ReadonlySet<Entry>): Item[] {
    const units = entries.flatMap((entry) => {
      const unit = this.#unitOf(entry);
      if (!voided.has(entry)) return [unit];
      const { content, tool_calls: calls } = entry.message;
      return content?.length || calls ? [this.#format.withoutReasoning(unit)] : [];
    });
    return this.#format.join(units);
  }

  /** The compactor joins neighbours of one role. Those that the format had apart stay apart. */
  #unjoin(message: Marked): Marked[] {
    const parts: readonly MarkedPart[] =
      typeof message.content === 'string' ? [] : (message.content ?? []);
    const views: Marked[] = [];
    let start = 0;
    parts.forEach(({ [ID]: id }, at) => {
      const view = this.#views[id ?? -1];
      if (!view || (parts[at + 1] ?? message)[ID] !== (id ?? 0) + 1) return;
      const { source, ...rest } = view;
      views.push({ ...rest, content: parts.slice(start, at + 1) });
      start = at + 1;
    });
    return [...views, start === 0 ? message : { ...message, content: parts.slice(start) }];
  }

  #unitOf({ message, id = -1, isIntact }: Entry): Unit {
    const [unit, view] = [this.#units[id], this.#views[id]];
    if (!unit || !view) return this.#format.create(message, this.#contentOf(message));
    if (isIntact) return unit;
    const isSameContent = isEqual(message.content, view.content);
    return this.#format.revise(unit, message, isSameContent ? undefined : this.#contentOf(message));
  }

  #contentOf({ content }: Message): Part[] {
    if (typeof content === 'string') return [this.#format.text(content)];
    return (content ?? []).map(
      (part: MarkedPart) => this.#parts[part[PART] ?? -1] ?? this.#format.text(part.text ?? ''),
    );
  }
}

/** All that the compactor may change in a message. */
const FIELDS = ['content', 'tool_calls', 'tool_call_id', 'source'] as const;
