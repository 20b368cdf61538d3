import type { Overflow } from './overflow.js';

/** What has been learnt about the server behind a model. */
export interface Learnt {
  /** The server's tokens for each one counted here. */
  ratio?: number;
  /** The same, for each one estimated without a vocabulary. */
  roughRatio?: number;
  window?: number;
  /** The room that the caller's requests reserve for the reply. */
  reply?: number;
  /** The weight of reasoning that is sent back: 0 if the server ignores it, about 1 if not. */
  reasoning?: number;
}

/** Our own figure for a prompt, before calibration. */
export interface Reading {
  tokens: number;
  /** True if it was estimated without a vocabulary. */
  rough: boolean;
  /** The size of its reasoning, which `tokens` includes at the weight that is believed. */
  reasoning: number;
}

export interface UsageReport {
  /** What the last prompt was expected to count. */
  expected: number;
  /** True if the server counted so much less that it must have cut the prompt. */
  truncated: boolean;
}

/** No tokeniser is this much tighter than tiktoken: a lower figure means lost text. */
const MIN_RATIO = 0.6;
const MAX_RATIO = 8;
/** Under this size the framing outweighs the text, and a low figure proves nothing. */
const TELLING_TOKENS = 256;
const MIN_WINDOW = 512;
/** Less reasoning than this, beside the rest of a prompt, cannot be told from a tokeniser's ways. */
const TELLING_REASONING = 0.25;
const MAX_REASONING_WEIGHT = 4;

/** Turns our counts into the server's, from the usage and the overflows that it reports. */
export class Calibration {
  #sent: Reading | undefined;
  #believed: (Reading & { reported: number }) | undefined;

  constructor(
    readonly toldWindow: number,
    readonly hasExactTokenizer: boolean,
    readonly learnt: Learnt = {},
  ) {}

  get window(): number {
    return Math.min(this.toldWindow, this.learnt.window ?? Infinity);
  }

  get ratio(): number {
    const { ratio, roughRatio = 1 } = this.learnt;
    // A small error in an estimate may be the estimate's own, and says nothing of the tokeniser.
    return ratio ?? (roughRatio > (this.hasExactTokenizer ? 1.5 : 1) ? roughRatio : 1);
  }

  /** Until usage shows otherwise, OpenAI ignores reasoning and other providers count it. */
  get reasoningWeight(): number {
    return this.learnt.reasoning ?? (this.hasExactTokenizer ? 0 : 1);
  }

  tokensOf(reading: Reading): number {
    return Math.round(reading.tokens * this.#ratioFor(reading));
  }

  isExact({ rough, reasoning }: Reading): boolean {
    const isWeighed = reasoning * this.reasoningWeight > 0;
    return !rough && !isWeighed && this.hasExactTokenizer && this.ratio === 1;
  }

  /** Notes the prompt that the next report is about. */
  expect(reading: Reading): void {
    this.#sent = reading;
  }

  observeUsage(reported: number): UsageReport {
    const expected = this.#sent ? this.tokensOf(this.#sent) : 0;
    // Servers that do not count send zero or nothing.
    if (!this.#sent || !Number.isFinite(reported) || reported <= 0) {
      return { expected, truncated: false };
    }
    const sent = (this.#sent = this.#weigh(this.#sent, reported));
    const due = this.tokensOf(sent);
    const isTooLow = reported < MIN_RATIO * sent.tokens * (sent.rough ? 0.8 : 1);
    if (isTooLow || (reported < due && this.#hasStalled(sent, reported))) {
      return { expected, truncated: sent.tokens >= TELLING_TOKENS && reported < 0.7 * due };
    }
    this.#believed = { ...sent, reported };
    this.#setRatio(sent, reported);
    return { expected, truncated: false };
  }

  /** Learns enough that the refused prompt is not sent again, whatever figures were given. */
  observeOverflow({ limit, prompt, reply, excess }: Overflow): void {
    if (prompt && this.#sent) this.#sent = this.#weigh(this.#sent, prompt);
    const sent = this.#sent;
    if (prompt) this.#raiseTo(prompt);
    const refused = sent ? this.tokensOf(sent) : this.window;

    if (limit && limit >= MIN_WINDOW) {
      const isNews = limit < this.window;
      this.learnt.window = Math.min(this.window, limit);
      if (reply && reply < this.window) this.learnt.reply = reply;
      const isExplained = refused + (this.learnt.reply ?? 0) > this.window;
      // With no usage to go by, a prompt that seemed to fit was counted too low.
      if (isExplained || (!this.#believed && this.#raiseTo(1.1 * this.window))) return;
      if (isNews || !sent) return;
    }
    // All that is sure is that this prompt was too much.
    const guess =
      excess && excess < refused ? 0.95 * (refused - excess) : 0.8 * Math.min(refused, this.window);
    this.learnt.window = Math.min(this.window, Math.max(MIN_WINDOW, Math.floor(guess)));
  }

  #ratioFor({ rough }: Reading): number {
    return rough ? (this.learnt.roughRatio ?? this.ratio) : this.ratio;
  }

  /**
   * Puts a difference down to reasoning, where there is much, and gives the reading at that weight.
   * A ratio would not do: it would scale the words too, which stay when the reasoning is folded.
   */
  #weigh(sent: Reading, reported: number): Reading {
    const words = sent.tokens - this.reasoningWeight * sent.reasoning;
    if (sent.reasoning < TELLING_REASONING * words) return sent;
    const weight = (reported / this.#ratioFor(sent) - words) / sent.reasoning;
    this.learnt.reasoning = Math.min(
      MAX_REASONING_WEIGHT,
      Math.max(0, Math.round(weight * 50) / 50),
    );
    return { ...sent, tokens: words + this.learnt.reasoning * sent.reasoning };
  }

  /** Makes the last prompt count `tokens`, if that is more and a tokeniser could explain it. */
  #raiseTo(tokens: number): boolean {
    const sent = this.#sent;
    if (!sent || tokens <= this.tokensOf(sent) || tokens > MAX_RATIO * sent.tokens) return false;
    this.#setRatio({ ...sent, rough: false }, tokens);
    if (sent.rough) this.#setRatio(sent, tokens);
    return true;
  }

  /** A server that cuts prompts reports about the same figure while the prompt grows. */
  #hasStalled(sent: Reading, reported: number): boolean {
    const last = this.#believed;
    // An estimate and a count of one prompt may differ by a fifth.
    if (!last || sent.tokens <= last.tokens * (last.rough === sent.rough ? 1 : 1.2)) return false;
    return reported - last.reported < 0.4 * (sent.tokens - last.tokens);
  }

  #setRatio({ tokens, rough }: Reading, reported: number): void {
    const ratio = Math.min(MAX_RATIO, reported / tokens);
    if (rough) this.learnt.roughRatio = ratio;
    else this.learnt.ratio = this.hasExactTokenizer && Math.abs(ratio - 1) < 0.01 ? 1 : ratio;
  }
}
