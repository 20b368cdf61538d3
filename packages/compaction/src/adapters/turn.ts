import type { Message, Tool } from '../messages.js';
import type { CompactorOptions } from '../options.js';
import type { Compaction } from '../results.js';
import { SessionCompactor } from '../session-compactor.js';
import type { CompactorState, State } from '../state.js';
import type { Summarize } from '../summary/summarize.js';

export interface AdapterOptions extends Omit<
  CompactorOptions,
  'model' | 'summarize' | 'state' | 'auto'
> {
  /** The name to count by. By default, that of the agent's model. */
  model?: string;
  onCompaction?: (compaction: Compaction) => void;
}

/** The key under which a reply's metadata holds the compactor's state. */
export const STATE_KEY = 'longhaulCompaction';

/** One refusal usually teaches the window; a server that gives no figures may need a few. */
const MAX_OVERFLOWS = 4;

interface Occasion {
  model: string;
  /** The limit on output that the request reserves. */
  replyTokens: number | undefined;
  summarize: Summarize;
  /** What the conversation's replies hold under `STATE_KEY`, oldest first. */
  notes: readonly unknown[];
}

/**
 * Starts the turns of one agent. A conversation's state travels in the metadata of its own replies,
 * so conversations cannot mix, may fork, and go on in any process. All that the agent remembers
 * itself is what it has learnt about each model's server.
 */
export class Turns {
  readonly #options: AdapterOptions;
  readonly #learnt = new Map<string, CompactorState>();

  constructor(options: AdapterOptions) {
    // Refuses bad options now, rather than in the middle of a run.
    new SessionCompactor({ ...options, model: options?.model ?? '' });
    this.#options = options;
  }

  start({ notes, summarize, ...defaults }: Occasion): Turn {
    const { model = defaults.model, replyTokens = defaults.replyTokens } = this.#options;
    const options = { ...this.#options, model, replyTokens, summarize };
    const states = notes.filter(
      (note): note is Partial<State> => typeof note === 'object' && note !== null,
    );
    const compacted = states.findLast((state) => state.compacted)?.compacted;
    const latest = states.at(-1) ?? this.#learnt.get(model);
    return new Turn(restore(options, latest && { ...latest, compacted }), {
      onCompaction: options.onCompaction,
      onLearnt: (state) => this.#learnt.set(model, state),
    });
  }
}

/** A state that cannot be read costs one more summary and no more, since the history is whole. */
function restore(options: CompactorOptions, state: object | undefined): SessionCompactor {
  try {
    return new SessionCompactor({ ...options, state: state as CompactorState | undefined });
  } catch {
    return new SessionCompactor(options);
  }
}

interface Listeners {
  onCompaction: AdapterOptions['onCompaction'];
  onLearnt: (state: CompactorState) => void;
}

/** One call of the model, with its retries. */
export class Turn {
  readonly #compactor: SessionCompactor;
  readonly #listeners: Listeners;
  #hasCompacted = false;

  constructor(compactor: SessionCompactor, listeners: Listeners) {
    this.#compactor = compactor;
    this.#listeners = listeners;
  }

  /** Calls `send` with a prompt that fits, and again with a smaller one if the server disagrees. */
  async send<Reply>(
    history: readonly Message[],
    options: { tools: Tool[]; signal: AbortSignal | undefined },
    send: (prompt: Message[]) => PromiseLike<Reply>,
  ): Promise<Reply> {
    for (let overflows = 0; ; overflows++) {
      const { messages, compaction } = await this.#compactor.prepare(history, options);
      if (compaction) {
        this.#hasCompacted = true;
        this.#listeners.onCompaction?.(compaction);
      }
      try {
        return await send(messages);
      } catch (error) {
        if (overflows === MAX_OVERFLOWS || !this.#compactor.observeOverflow(error)) throw error;
      }
    }
  }

  /** The note for the reply's metadata. It holds the summary only if this turn changed it. */
  finish(promptTokens: number | undefined): CompactorState {
    this.#compactor.observeUsage(promptTokens);
    const { compacted, backoff, ...learnt } = this.#compactor.toJSON() as State;
    this.#listeners.onLearnt(learnt);
    return { ...learnt, ...(backoff && { backoff }), ...(this.#hasCompacted && { compacted }) };
  }
}
