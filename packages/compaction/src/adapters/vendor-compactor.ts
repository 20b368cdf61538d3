import type { Format } from '../formats/format.js';
import type { Tool } from '../messages.js';
import type { CompactorOptions } from '../options.js';
import type { CompactOptions, Description, Prepared } from '../results.js';
import type { SummaryReply } from '../summary/summarize.js';
import { FormatCompactor, type Call } from './format-compactor.js';

export interface VendorOptions<Item, Request> extends Omit<
  CompactorOptions,
  'summarize' | 'keepMessage'
> {
  /** Writes the narrative of a summary. Without it, the record stands alone. */
  summarize?: (request: Request) => Promise<SummaryReply>;
  /** True for what is never set aside or folded, as long as it fits. Its whole step stays with it. */
  keepMessage?(message: Item, index: number): boolean;
}

/** A vendor's API, in which a `Preamble` of system prompt and tools stands beside the history. */
interface Vendor<Item, Unit, Part, Preamble> {
  format: Format<Item, Unit, Part>;
  /** The history behind one more item, which holds the system prompt. */
  itemsOf(history: readonly object[], preamble: Preamble): Item[];
  toolsOf(preamble: Preamble): Tool[];
  /** The items that a unit was made from. */
  sourcesOf(unit: Unit): Item[];
  /** The vendor's fields of a request for a summary. Without a preamble, it shares no cache. */
  summaryRequest(items: Item[], preamble: Partial<Preamble>, history: Item[]): object;
}

/** What `MessagesCompactor` and `ResponsesCompactor` share. They add the vendor's types. */
export class VendorCompactor<Item, Unit, Part, Preamble> extends FormatCompactor<Item, Unit, Part> {
  readonly #vendor: Vendor<Item, Unit, Part, Preamble>;
  readonly #options: VendorOptions<unknown, never>;

  constructor(options: VendorOptions<unknown, never>, vendor: Vendor<Item, Unit, Part, Preamble>) {
    super(vendor.format, options);
    this.#vendor = vendor;
    this.#options = { ...options };
  }

  async fit<Own extends object>(
    method: 'prepare' | 'compact',
    history: readonly Own[],
    given: Preamble & Omit<CompactOptions, 'tools'>,
  ): Promise<Prepared<Own>> {
    const vendor = this.#vendor;
    const items = vendor.itemsOf(history, given);
    const { keep, focus, signal } = given;
    let units: Unit[] | undefined;
    const call: Call<Item> = {
      tools: vendor.toolsOf(given),
      from: this.#idOf(items, given.from),
      focus,
      signal,
      keep: keep && { ...keep, before: this.#idOf(items, keep.before) },
      keepMessage: (_view, id) =>
        vendor
          .sourcesOf((units ??= vendor.format.split(items))[id] as Unit)
          .some((item) => this.#options.keepMessage?.(item, items.indexOf(item) - 1)),
      summarize: ({ items: asked, continues, maxTokens, signal }) => {
        const prompt = continues
          ? vendor.summaryRequest(asked.slice(1), given, items.slice(1))
          : vendor.summaryRequest(asked, {}, []);
        return this.#options.summarize?.({
          ...prompt,
          maxTokens,
          signal,
        } as never) as Promise<SummaryReply>;
      },
    };
    const { messages, ...rest } = await this.run(method, items, call);
    // What the compactor writes itself is plain text, which each of the vendor's types allows.
    return { messages: messages.slice(1) as unknown[] as Own[], ...rest };
  }

  sizeUp(history: readonly object[], given: Preamble & { from?: number }): Description {
    const items = this.#vendor.itemsOf(history, given);
    return this.describe(items, {
      tools: this.#vendor.toolsOf(given),
      from: this.#idOf(items, given.from),
    });
  }

  /** The id of the chat message that starts at this index of the caller's history. */
  #idOf(items: Item[], index: number | undefined): number | undefined {
    if (index === undefined) return undefined;
    if (!Number.isInteger(index) || index < 0)
      throw new RangeError(`${index} is not an index of the history.`);
    return (
      this.#vendor.format.split(items.slice(0, index + 1)).length +
      Math.max(0, index + 1 - items.length)
    );
  }
}
