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
}

/** Our own figure for a prompt, before calibration. */
export interface Reading {
  tokens: number;
  /** True if it was estimated without a vocabulary. */
  rough: boolean;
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

  tokensOf({ tokens, rough }: Reading): number {
    return Math.round(tokens * (rough ? (this.learnt.roughRatio ?? this.ratio) : this.ratio));
  }

  isExact({ rough }: Reading): boolean {
    return !rough && this.hasExactTokenizer && this.ratio === 1;
  }

  /** Notes the prompt that the next report is about. */
  expect(reading: Reading): void {
    this.#sent = reading;
  }

  observeUsage(reported: number): UsageReport {
    const sent = this.#sent;
    const expected = sent ? this.tokensOf(sent) : 0;
    // Servers that do not count send zero or nothing.
    if (!sent || !Number.isFinite(reported) || reported <= 0) return { expected, truncated: false };
    if (reported < MIN_RATIO * sent.tokens * (sent.rough ? 0.8 : 1)) {
      return { expected, truncated: sent.tokens >= TELLING_TOKENS };
    }
    if (reported < expected && this.#hasStalled(sent, reported)) {
      return { expected, truncated: reported < 0.7 * expected };
    }
    this.#believed = { ...sent, reported };
    this.#setRatio(sent, reported);
    return { expected, truncated: false };
  }

  /** Learns enough that the refused prompt is not sent again, whatever figures were given. */
  observeOverflow({ limit, prompt, reply, excess }: Overflow): void {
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
