import type { Format } from '../formats/format.js';
import type { CompactorOptions } from '../options.js';
import type { Compaction } from '../results.js';
import { SessionCompactor } from '../session-compactor.js';
import type { CompactorState } from '../state.js';
import { FormatCompactor, type Call } from './format-compactor.js';
import type { Note } from './state-notes.js';

export interface AdapterOptions extends Omit<
  CompactorOptions,
  'model' | 'summarize' | 'state' | 'auto'
> {
  /** The name to count by. By default, that of the agent's model. */
  model?: string;
  onCompaction?: (compaction: Compaction) => void;
}

/** One refusal usually teaches the window; a server that gives no figures may need a few. */
const MAX_OVERFLOWS = 4;

interface Occasion<Item> extends Pick<Call<Item>, 'tools' | 'signal' | 'summarize'> {
  model: string;
  /** The limit on output that the request reserves. */
  replyTokens: number | undefined;
  items: readonly Item[];
  /** As the conversation's last turn left it. Empty for a new one. */
  state: Note;
}

/** One call of the model, with its retries. */
export interface Turn<Item> {
  /** Calls `ask` with a prompt that fits, and again with another if the server disagrees. */
  send<Reply>(ask: (prompt: Item[]) => PromiseLike<Reply>): Promise<Reply>;
  /** The state for the conversation's next turn. */
  finish(promptTokens: number | undefined): Note;
}

/**
 * Starts the turns of one agent. A conversation brings its own state, so conversations cannot mix,
 * may fork, and go on in any process. All that the agent remembers itself is what it has learnt
 * about each model's server.
 */
export class Turns {
  readonly #options: AdapterOptions;
  readonly #learnt = new Map<string, Note>();

  constructor(options: AdapterOptions) {
    // Refuses bad options now, rather than in the middle of a run.
    new SessionCompactor({ ...options, model: options?.model ?? '' });
    this.#options = options;
  }

  start<Item, Unit, Part>(format: Format<Item, Unit, Part>, occasion: Occasion<Item>): Turn<Item> {
    const { items, state, tools, signal, summarize } = occasion;
    const { model = occasion.model, replyTokens = occasion.replyTokens } = this.#options;
    const { keepMessage, onCompaction } = this.#options;
    const restore = (from: object | undefined) =>
      new FormatCompactor(format, {
        ...this.#options,
        model,
        replyTokens,
        summarize,
        state: from as CompactorState | undefined,
      });

    let compactor: FormatCompactor<Item, Unit, Part>;
    try {
      compactor = restore(state.version ? state : this.#learnt.get(model));
    } catch {
      // A state that cannot be read costs one more summary and no more, since the history is whole.
      compactor = restore(undefined);
    }

    return {
      async send(ask) {
        for (let overflows = 0; ; overflows++) {
          const { messages, compaction } = await compactor.run('prepare', items, {
            tools,
            signal,
            summarize,
            keepMessage,
          });
          if (compaction) onCompaction?.(compaction);
          try {
            return await ask(messages);
          } catch (error) {
            if (overflows === MAX_OVERFLOWS || !compactor.observeOverflow(error)) throw error;
          }
        }
      },
      finish: (promptTokens) => {
        compactor.observeUsage(promptTokens);
        const next: Note = { ...compactor.toJSON() };
        const { version, contextWindow, learnt } = next;
        this.#learnt.set(model, { version, model, contextWindow, learnt });
        return next;
      },
    };
  }
}
