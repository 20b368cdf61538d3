import { ContextOverflowError, type Prepared, type SessionCompactor } from '@longhaul/compaction';
import type { AgentEvent, Usage } from '@longhaul/core';
import type { DoomLoopDetector } from '@longhaul/loopguard';
import { formatTokens } from '../base/format.js';
import { imagesOf, wordsOf, type Message, type ToolDefinition } from '../base/messages.js';
import type { Failure } from '../model/model.js';
import type { Session } from '../session/session.js';
import { failed, type Ending } from './ending.js';
import type { MeteredModel } from './metered-model.js';

/** Each overflow shrinks the window that the compactor believes in, so few are ever needed. */
const MAX_OVERFLOWS = 5;
/** The share of the window for the steps that a restart carries over. */
const CARRIED_SHARE = 0.15;

/** A model, and the compactor that makes prompts for it. They change together. */
export interface ModelWindow {
  model: MeteredModel;
  compactor: SessionCompactor;
  /** What a prompt and its reply may fill together. */
  replyWindow(): number;
}

export interface Prompt {
  messages: Message[];
  tools: ToolDefinition[];
  room: number;
}

interface Options {
  session: Session;
  tools: ToolDefinition[];
  detector: DoomLoopDetector;
  /** Reads AGENTS.md afresh. */
  systemPrompt: () => string;
  /** Whether a full window gets a restart in place of a compaction. */
  restartWhenFull: boolean;
}

/** What the model is sent: the history, made to fit its window. */
export class Context {
  readonly #session: Session;
  readonly #warned = new Set<string>();
  #overflows = 0;

  constructor(
    private readonly current: { readonly window: ModelWindow },
    private readonly options: Options,
  ) {
    this.#session = options.session;
  }

  get window(): ModelWindow {
    return this.current.window;
  }

  get model(): MeteredModel {
    return this.window.model;
  }

  /** The folder or AGENTS.md may have changed. If neither has, the provider's cache holds. */
  renewSystemPrompt(): void {
    const content = this.options.systemPrompt();
    if (content === this.#session.state.history[0]?.content) return;
    this.#session.record({ type: 'history.system', content });
  }

  /** The next request, or the ending if none can be made to fit. */
  async prepare(signal: AbortSignal): Promise<Prompt | Ending> {
    const { tools } = this.options;
    const { history } = this.#session.state;
    try {
      let prompt = this.#publish(
        await this.window.compactor.prepare(history, { ...this.#scope, signal }),
      );
      if (prompt.level === 'critical' && this.options.restartWhenFull) {
        prompt = await this.restart('context', signal);
      }
      if (prompt.compaction) this.#warnIfClipped(prompt.messages);
      return { messages: prompt.messages, tools, room: this.window.replyWindow() - prompt.tokens };
    } catch (error) {
      if (!(error instanceof ContextOverflowError)) throw error;
      return failed(`${error.message} Shorten AGENTS.md, use fewer tools, or use a larger window.`);
    }
  }

  async compact(focus: string | undefined, signal: AbortSignal): Promise<void> {
    const options = { ...this.#scope, focus, signal };
    const prompt = await this.window.compactor.compact(this.#session.state.history, options);
    this.#publish(prompt);
    if (!prompt.compaction) this.#session.notice('info', 'There is nothing to compact yet.');
  }

  /**
   * Starts afresh. The history goes on, so everything can still be recalled; the prompt keeps the
   * user's words, a summary, and the last steps that fit, but for the `fruitless` latest.
   */
  async restart(
    reason: AgentEvent<'session.restarted'>['reason'],
    signal: AbortSignal,
    fruitless = 0,
  ): Promise<Prepared<Message>> {
    const { session, detector } = this.options;
    const { history } = session.state;
    const { compactor } = this.window;
    this.renewSystemPrompt();
    const prompt = await compactor.compact(history, {
      ...this.#scope,
      signal,
      focus: fruitless ? 'what was tried and failed, so that it is not tried again' : undefined,
      keep: {
        tokens: Math.floor(compactor.contextWindow * CARRIED_SHARE),
        before: fruitless ? startOfLoop(history, fruitless) : undefined,
      },
    });
    this.#publish(prompt);
    detector.reset();
    session.count({ session: 1 });
    session.record({ type: 'session.restarted', session: session.state.counters.session, reason });
    return prompt;
  }

  /** Leaves all that has happened out of the prompt, with no summary. It can still be recalled. */
  clear(): void {
    const { session, detector } = this.options;
    if (session.state.step > 0) session.record({ type: 'history.cleared' });
    this.renewSystemPrompt();
    detector.reset();
  }

  /** An overflow teaches the compactor to make a shorter prompt. Any other failure ends the run. */
  learnFromFailure({ kind, body, message }: Failure): Ending | undefined {
    if (kind !== 'overflow' || this.#overflows++ === MAX_OVERFLOWS) return failed(message);
    const { compactor } = this.window;
    // The model client knows overflows that no wording gives away, such as an empty reply.
    if (!compactor.observeOverflow(body)) compactor.observeOverflow('context_length_exceeded');
    const { contextWindow } = compactor;
    this.#session.record({ type: 'session.updated', contextWindow });
    this.#session.notice(
      'warning',
      `The prompt was too long. Trying again, for a window of ${formatTokens(contextWindow)}.`,
    );
    return undefined;
  }

  /** Corrects the compactor's count, and warns if the server seems to have cut the prompt. */
  learnFromReply({ messages }: Prompt, usage: Usage | undefined): void {
    this.#overflows = 0;
    if (!usage) return;
    const { expected, truncated } = this.window.compactor.observeUsage(usage.inputTokens);
    if (!truncated) return;
    // An image that went as a note was counted, but never sent.
    const images = messages.flatMap(({ content }) => imagesOf(content));
    if (images.some((image) => this.model.noteInPlaceOf(image))) return;
    this.#warnOnce(
      'cutting',
      `The server counted ${formatTokens(usage.inputTokens)} tokens of the ` +
        `${formatTokens(expected)} sent, so it seems to be cutting the prompt. Raise its context ` +
        'size, or lower --context-window.',
    );
  }

  endRun({ keepLearnt }: { keepLearnt: boolean }): void {
    this.#warned.clear();
    this.#overflows = 0;
    if (keepLearnt) this.#save();
  }

  get #scope() {
    return { tools: this.options.tools, from: this.#session.state.contextStart };
  }

  #save(): void {
    this.#session.record({ type: 'compactor.saved', state: this.window.compactor.toJSON() });
  }

  /** Says what a prompt holds. A compaction is saved first, so that no resume repeats it. */
  #publish(prompt: Prepared<Message>): Prepared<Message> {
    const { session, detector } = this.options;
    const { history, step } = session.state;
    const { summary, ...reading } = this.window.compactor.describe(history, this.#scope);
    if (prompt.compaction) {
      const { reason, tokensBefore, tokensAfter, messagesRemoved, durationMs } = prompt.compaction;
      const { outputsSetAside, narrativeError } = prompt.compaction;
      const figures = { reason, tokensBefore, tokensAfter, messagesRemoved, durationMs };
      this.#save();
      session.record({ type: 'context.compacted', step, ...figures, summary });
      session.count({ compactions: 1 });
      // Clipping a new result takes no earlier one out of sight, so it excuses no reread.
      if (messagesRemoved + outputsSetAside > 0) detector.recordCompaction();
      if (narrativeError) {
        session.notice('warning', `${narrativeError} The record stands in for it.`);
      }
    }
    session.record({ type: 'context.pressure', step, ...reading });
    return prompt;
  }

  /** The user's latest words are the last thing to go, so they must hear of it when some do. */
  #warnIfClipped(prompt: Message[]): void {
    const { history } = this.#session.state;
    const latest = history.findLast((m) => m.role === 'user' && m.source === 'direct');
    const words = wordsOf(latest?.content ?? '');
    if (prompt.some(({ content }) => wordsOf(content).includes(words))) return;
    this.#warnOnce(
      'clipped',
      'Your message is too long for the window. The model sees its beginning and its end, and ' +
        'can recall the rest.',
    );
  }

  #warnOnce(topic: string, message: string): void {
    if (!this.#warned.has(topic)) this.#session.notice('warning', message);
    this.#warned.add(topic);
  }
}

/** Where the last `count` replies begin, together with the copies of them that came just before. */
function startOfLoop(history: Message[], count: number): number {
  const seen = new Set<string>();
  let start = history.length;
  for (let i = history.length - 1, replies = 0; i > 0; i--) {
    const message = history[i];
    if (message?.role === 'user' && message.source !== 'nudge') break;
    if (message?.role !== 'assistant') continue;
    const calls = JSON.stringify(message.tool_calls?.map((call) => call.function) ?? null);
    if (++replies > count && !seen.has(calls)) break;
    seen.add(calls);
    start = i;
  }
  return start;
}
