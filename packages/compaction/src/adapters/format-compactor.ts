import type { Format, View } from '../formats/format.js';
import type { Message } from '../messages.js';
import { settingsOf, type CompactorOptions } from '../options.js';
import type { CompactOptions, Description, Prepared } from '../results.js';
import { SessionCompactor } from '../session-compactor.js';
import type { CompactorState } from '../state.js';
import type { Summarize, SummaryReply, SummaryRequest } from '../summary/summarize.js';
import type { UsageReport } from '../window/calibration.js';
import {
  bindingsFrom,
  bindsReasoning,
  isVoid,
  judge,
  refusesReasoning,
  type Bindings,
} from './bindings.js';
import { opensTurnsByThinking, withTurnBreaks } from './thinking-turns.js';
import { Transcript } from './transcript.js';

export interface FormatState extends CompactorState {
  bindings?: Bindings;
}

export interface FormatSummaryRequest<Item> extends Pick<SummaryRequest, 'maxTokens' | 'signal'> {
  items: Item[];
  /** Whether `items` start with the previous prompt, and so want the same tools and settings. */
  continues: boolean;
  /** Whether the conversation's model has signed reasoning, and so thinks before it writes. */
  thinks: boolean;
  /** The same without signed reasoning, for another model. */
  unsigned: () => Item[];
}

/** One call of `prepare` or `compact`. */
export interface Call<Item> extends CompactOptions, Pick<CompactorOptions, 'keepMessage'> {
  summarize: (request: FormatSummaryRequest<Item>) => Promise<SummaryReply>;
}

/** The options that read messages come with each call, in the caller's format. */
type Forwarded = 'summarize' | 'keepMessage';

/**
 * A `SessionCompactor` for another format's messages, which also drops reasoning that an edit has
 * voided. No count is exact, as only the framing of chat completions is known.
 */
export class FormatCompactor<Item, Unit, Part> {
  readonly #format: Format<Item, Unit, Part>;
  readonly #compactor: SessionCompactor;
  readonly #binds: boolean;
  readonly #breaksTurns: boolean;
  #bindings: Bindings;
  #history: readonly View[] = [];
  #current!: Pick<CompactorOptions, 'keepMessage'> & { summarize: Summarize };
  #lastCall: Promise<unknown> = Promise.resolve();

  /** Of the forwarded options, only their presence counts. */
  constructor(
    format: Format<Item, Unit, Part>,
    options: Omit<CompactorOptions, Forwarded> & Partial<Record<Forwarded, unknown>>,
  ) {
    const { summarize, keepMessage, effectsOf } = settingsOf(options as CompactorOptions);
    this.#compactor = new SessionCompactor({
      ...options,
      summarize: summarize && ((request) => this.#current.summarize(request)),
      keepMessage:
        keepMessage && ((message, id) => Boolean(this.#current.keepMessage?.(message, id))),
      // These formats say when a call failed, which a chat message cannot.
      effectsOf: (call) => {
        const failed = this.#history[call.result?.id ?? -1]?.isError;
        return { ...(failed && { failed }), ...effectsOf?.(call) };
      },
    });
    this.#format = format;
    this.#binds = bindsReasoning(options.model);
    this.#breaksTurns = opensTurnsByThinking(options.model);
    this.#bindings = bindingsFrom((options.state as FormatState | undefined)?.bindings);
  }

  get contextWindow(): number {
    return this.#compactor.contextWindow;
  }

  /** Calls that overlap run one after another, each on the history as it was given. */
  run(
    method: 'prepare' | 'compact',
    items: readonly Item[],
    call: Call<Item>,
  ): Promise<Prepared<Item>> {
    const transcript = new Transcript(this.#format, items);
    const result = this.#lastCall.then(() => this.#run(method, transcript, call));
    this.#lastCall = result.catch(() => undefined);
    return result;
  }

  describe(items: readonly Item[], options: Pick<CompactOptions, 'tools' | 'from'>): Description {
    const history = this.#historyOf(new Transcript(this.#format, items), this.#bindings);
    return { ...this.#compactor.describe(history, options), exact: false };
  }

  acceptEdits(items: readonly Item[]): boolean {
    return this.#compactor.acceptEdits(
      this.#historyOf(new Transcript(this.#format, items), this.#bindings),
    );
  }

  observeUsage(promptTokens: number | null | undefined): UsageReport {
    return this.#compactor.observeUsage(promptTokens);
  }

  /** Also true for a refusal of reasoning, all of which the next prompt then goes without. */
  observeOverflow(error: unknown): boolean {
    if (!refusesReasoning(error)) return this.#compactor.observeOverflow(error);
    const { prompts, settled } = this.#bindings;
    this.#bindings = { prompts: {}, settled };
    return Object.keys(prompts).some((id) => Number(id) < settled);
  }

  toJSON(): FormatState {
    const { prompts, settled } = this.#bindings;
    const bindings = { prompts: { ...prompts }, settled };
    return { ...this.#compactor.toJSON(), ...(settled > 0 && { bindings }) };
  }

  async #run(
    method: 'prepare' | 'compact',
    transcript: Transcript<Item, Unit, Part>,
    call: Call<Item>,
  ): Promise<Prepared<Item>> {
    const { summarize, keepMessage, ...options } = call;
    const { tools, signal } = options;
    let bindings = this.#bindings;
    let history = this.#historyOf(transcript, bindings);
    const translate = (prompt: readonly Message[]) => {
      const traced = transcript.entriesOf(prompt);
      const entries = this.#breaksTurns ? withTurnBreaks(traced, history) : traced;
      const { voided, next } = this.#binds
        ? judge(entries, tools, bindings, history.length)
        : { voided: new Set<never>(), next: bindings };
      const isNews = [...voided].some(({ id = -1 }) => !isVoid(bindings, id));
      return { entries, items: transcript.restore(entries, voided), next, isNews };
    };
    this.#current = {
      keepMessage,
      async summarize({ messages, maxTokens, signal }) {
        const { entries, items } = translate(messages);
        const unsigned = () =>
          transcript.restore(entries, new Set(entries.filter(({ isSigned }) => isSigned)));
        const request = {
          items,
          unsigned,
          thinks: transcript.isSigned,
          continues: messages.length > 1,
          maxTokens,
          signal,
        };
        try {
          return await summarize(request);
        } catch (error) {
          if (!refusesReasoning(error)) throw error;
          return summarize({ ...request, items: unsigned() });
        }
      },
    };

    let prepared = await this.#compactor[method](history, options);
    let { compaction } = prepared;
    for (;;) {
      const { items, next, isNews } = translate(prepared.messages);
      if (!isNews) {
        this.#bindings = next;
        const report = compaction && { ...compaction, tokensAfter: prepared.tokens };
        return {
          ...prepared,
          messages: items,
          exact: false,
          ...(report && { compaction: report }),
        };
      }
      // That count included reasoning which is not sent after all.
      bindings = next;
      history = this.#historyOf(transcript, bindings);
      prepared = await this.#compactor.prepare(history, { tools, signal });
      compaction ??= prepared.compaction;
    }
  }

  #historyOf(transcript: Transcript<Item, Unit, Part>, bindings: Bindings): readonly Message[] {
    const isGone = (id: number) => this.#binds && isVoid(bindings, id);
    return (this.#history = transcript.history(isGone, this.#history));
  }
}
