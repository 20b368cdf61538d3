import { hasExactTokenizer } from './count/tokens.js';
import { checkVocabularies } from './count/vocabulary.js';
import { refuseForeignTool } from './formats/shapes.js';
import { Anchor } from './history/anchor.js';
import { Memo } from './history/snapshot.js';
import { isListOfObjects, systemLength, type History } from './history/steps.js';
import type { Message } from './messages.js';
import { checkNumber, settingsOf, type CompactorOptions, type Settings } from './options.js';
import type { Knowledge } from './prompt/pieces.js';
import { EMPTY_PLAN, planFrom, reachOf, type Plan, type Selector } from './prompt/plan.js';
import { Prompt } from './prompt/prompt.js';
import type {
  CompactionReason,
  CompactOptions,
  Description,
  Prepared,
  PrepareOptions,
} from './results.js';
import { parseState, type CompactorState, type State } from './state.js';
import { MAX_MEDIA_BYTES } from './strategy/attachments.js';
import { compact } from './strategy/compact.js';
import { slicer } from './strategy/loop-slice.js';
import { Narrator } from './summary/narrator.js';
import { Calibration, type UsageReport } from './window/calibration.js';
import { Gauge } from './window/gauge.js';
import { Meter } from './window/meter.js';
import { readOverflow } from './window/overflow.js';

/** How far past the warning level a compaction may wait, for the sake of the files in use. */
const PATIENCE = 1.2;

/**
 * Makes a conversation of any length fit a model's window. Use one for each conversation, and give
 * it the whole history each time: the caller appends to that, and the compactor never changes it.
 */
export class SessionCompactor {
  readonly #settings: Settings;
  readonly #calibration: Calibration;
  readonly #gauge: Gauge;
  readonly #narrator: Narrator;
  readonly #knowledge: Knowledge;
  /** Set if the strategy sends only some of the live steps. */
  readonly #slice: Selector | undefined;
  #meter: Meter;
  #plan = EMPTY_PLAN;
  #anchor = new Anchor();
  #deferred: true | undefined;
  #prompt: Prompt | undefined;
  #lastCall: Promise<unknown> = Promise.resolve();

  constructor(options: CompactorOptions) {
    this.#settings = settingsOf(options);
    checkVocabularies();
    const { model, contextWindow, effectsOf } = this.#settings;
    const state = options.state == null ? undefined : parseState(options.state);
    const isSameServer = state?.model === model && state.contextWindow === contextWindow;
    const learnt = isSameServer ? state.learnt : {};
    this.#meter = new Meter(model);
    this.#calibration = new Calibration(contextWindow, hasExactTokenizer(model), learnt);
    this.#gauge = new Gauge(this.#settings, this.#calibration);
    this.#narrator = new Narrator(this.#settings, state?.backoff);
    this.#knowledge = { effectsOf, memo: new Memo() };
    this.#slice = this.#settings.strategy === 'loop-slice' ? slicer(this.#settings) : undefined;
    this.#deferred = state?.deferred;
    if (state?.compacted) {
      this.#plan = state.compacted.plan;
      this.#anchor = new Anchor(state.compacted.history);
    }
  }

  /** The window that was given, or the smaller one that an overflow has shown. */
  get contextWindow(): number {
    return this.#calibration.window;
  }

  /**
   * The messages to send next, compacted if the level calls for it.
   * @throws ContextOverflowError if nothing can make them fit.
   */
  async prepare<M extends Message>(
    history: readonly M[],
    options: PrepareOptions = {},
  ): Promise<Prepared<M>> {
    return this.#inTurn(history, options, (history) => {
      const { tools, signal, from } = options;
      const prompt = this.#adopt(history, from);
      const { level, tokens } = this.#gauge.size(prompt, tools);
      const isHeavy = level !== 'critical' && prompt.mediaBytes > MAX_MEDIA_BYTES;
      const reason = isHeavy ? 'attachments' : level;
      const canWait = reason === 'warning' && tokens < PATIENCE * this.#gauge.limits.warning;
      if (!canWait) this.#deferred = undefined;
      if (reason === 'none' || this.#deferred || !this.#settings.auto)
        return this.#send(prompt, options);
      return this.#compact(history, prompt, reason, { tools, signal }, canWait);
    });
  }

  /** Like `prepare`, but folds old steps into the summary now, whatever the level. */
  async compact<M extends Message>(
    history: readonly M[],
    options: CompactOptions = {},
  ): Promise<Prepared<M>> {
    if (options.keep) {
      checkNumber('keep.tokens', options.keep.tokens, 0);
      checkNumber('keep.before', options.keep.before ?? 0, 0);
    }
    return this.#inTurn(history, options, (history) =>
      this.#compact(history, this.#adopt(history, options.from), 'manual', options),
    );
  }

  /** What fills the window now, and the current summary. It compacts nothing. */
  describe(
    history: readonly Message[],
    { tools, from }: Pick<PrepareOptions, 'tools' | 'from'> = {},
  ): Description {
    checkInput(history, tools, from);
    const prompt = this.#promptFor(history, this.#planFor(history, from));
    return {
      ...this.#gauge.size(prompt, tools),
      contextWindow: this.contextWindow,
      parts: this.#gauge.parts(prompt, tools),
      ...(prompt.summary && { summary: prompt.summary }),
    };
  }

  /**
   * Keeps the summary although earlier messages have changed, which otherwise discards it. It is for
   * a caller who knows that each message is still in its place, as when one was lost and has a
   * stand-in. False if `history` cannot be that conversation.
   */
  acceptEdits(history: readonly Message[]): boolean {
    checkInput(history);
    const { length } = this.#anchor.fingerprint;
    const asked = [...this.#plan.task, ...this.#plan.pinned];
    if (history.length < length || asked.some((id) => history[id]?.role !== 'user')) return false;
    this.#anchor = new Anchor().extend(history, length);
    return true;
  }

  /** Corrects the count from the `prompt_tokens` that the server reported for the last prompt. */
  observeUsage(promptTokens: number | null | undefined): UsageReport {
    return this.#calibration.observeUsage(promptTokens ?? 0);
  }

  /** True if `error` refuses the last prompt as too long. The next `prepare` then makes a smaller one. */
  observeOverflow(error: unknown): boolean {
    const overflow = readOverflow(error);
    if (overflow) this.#calibration.observeOverflow(overflow);
    return overflow !== undefined;
  }

  /** Cursors, calibration and the summary, for the `state` option. It does not grow with the history. */
  toJSON(): CompactorState {
    const plan = this.#plan;
    const state: State = {
      version: 2,
      model: this.#settings.model,
      contextWindow: this.#settings.contextWindow,
      learnt: this.#calibration.learnt,
      compacted: plan === EMPTY_PLAN ? undefined : { history: this.#anchor.fingerprint, plan },
      backoff: this.#narrator.backoff,
      deferred: this.#deferred,
    };
    return JSON.parse(JSON.stringify(state)) as CompactorState;
  }

  /** Calls that overlap run one after another, so that a summary is paid for once. */
  #inTurn<M>(
    history: History,
    { tools, signal, from }: PrepareOptions,
    work: (history: History) => Prepared<M> | Promise<Prepared<M>>,
  ): Promise<Prepared<M>> {
    checkInput(history, tools, from);
    // The caller may append while this call waits, or while the summariser is at work.
    const asGiven = history.slice();
    const result = this.#lastCall.then(() => {
      signal?.throwIfAborted();
      return work(asGiven);
    });
    this.#lastCall = result.catch(() => undefined);
    return result;
  }

  /** The plan in force, unless `history` has another beginning or the caller asks for one. */
  #planFor(history: History, from: number | undefined): Plan {
    const plan = this.#anchor.matches(history) ? this.#plan : EMPTY_PLAN;
    if (from === undefined) return plan;
    const start = from > systemLength(history) ? from : 0;
    return start === plan.start ? plan : planFrom(start);
  }

  #promptFor(history: History, plan = this.#plan): Prompt {
    const meter = (this.#meter = this.#meter.weighing(this.#calibration.reasoningWeight));
    const last = this.#prompt;
    const isAlike = !this.#slice && last?.plan === plan && last.meter === meter;
    if (isAlike && last.follow(history)) return last;
    const source = { ...this.#knowledge, history, plan, meter };
    this.#prompt = new Prompt(source, this.#slice?.(history, plan));
    return this.#prompt;
  }

  /** The prompt for `history`. If that needs a new plan, the old one is forgotten. */
  #adopt(history: History, from: number | undefined): Prompt {
    const plan = this.#planFor(history, from);
    if (plan !== this.#plan) {
      this.#plan = plan;
      this.#anchor = new Anchor().extend(history, reachOf(plan));
      this.#narrator.backoff = undefined;
      this.#deferred = undefined;
    }
    return this.#promptFor(history);
  }

  #send<M>(prompt: Prompt, { tools }: PrepareOptions): Prepared<M> {
    this.#calibration.expect(this.#gauge.read(prompt, tools));
    // The messages that the compactor writes are plain user, assistant and tool messages.
    return { messages: prompt.messages() as M[], ...this.#gauge.size(prompt, tools) };
  }

  async #compact<M>(
    history: History,
    prompt: Prompt,
    reason: CompactionReason,
    options: CompactOptions,
    canWait = false,
  ): Promise<Prepared<M>> {
    const started = performance.now();
    const order = {
      ...options,
      history,
      prompt,
      reason,
      canWait,
      settings: this.#settings,
      slice: this.#slice,
    };
    const outcome = await compact(order, this.#gauge, this.#narrator);
    this.#deferred = outcome === 'deferred' || undefined;
    if (typeof outcome !== 'object') return this.#send(this.#promptFor(history), options);

    const { plan, report } = outcome;
    this.#knowledge.memo.sweep();
    this.#plan = plan;
    this.#anchor = this.#anchor.extend(history, reachOf(plan));
    const result = this.#send<M>(this.#promptFor(history), options);
    const durationMs = Math.round(performance.now() - started);
    return { ...result, compaction: { reason, ...report, tokensAfter: result.tokens, durationMs } };
  }
}

function checkInput(history: unknown, tools?: unknown, from = 0): void {
  if (!Array.isArray(history)) throw new TypeError('history must be an array of chat messages.');
  if (!Number.isInteger(from) || from < 0 || from > history.length) {
    throw new RangeError(`from must be an index from 0 to ${history.length}, not ${String(from)}.`);
  }
  if (!isListOfObjects(tools)) throw new TypeError('tools must be an array of tool definitions.');
  for (const tool of (tools ?? []) as unknown[]) refuseForeignTool(tool, 'chat', 'A tool');
}
