import type { EffectsOf } from './calls/effects.js';
import type { Message } from './messages.js';
import type { CompactorState } from './state.js';
import type { Summarize } from './summary/summarize.js';

export type Strategy = 'layered' | 'loop-slice';

export interface CompactorOptions {
  model: string;
  /** In tokens. An overflow can lower it. */
  contextWindow: number;
  /** Writes the narrative of a summary. Without it, the record stands alone. */
  summarize?: Summarize;
  /** Default `layered`. */
  strategy?: Strategy;
  /** False: `prepare` reports the level and leaves compacting to the caller. Default true. */
  auto?: boolean;
  /** The share of the window at which a worthwhile compaction happens. Default 0.75. */
  warningAt?: number;
  /** The share at which one always happens. Default 0.9, or `warningAt` if that is higher. */
  criticalAt?: number;
  /** Room kept for the reply, up to half of the window. Default a tenth of it, at most 8,192. */
  replyTokens?: number;
  /** The window of the model behind `summarize`, if that is another model. */
  summaryWindow?: number;
  /** How long one call of `summarize` may take. Default 120,000. */
  summaryTimeoutMs?: number;
  /** Added to the instruction of every summary request. */
  summaryInstruction?: string;
  /** Says what a call of one of your tools reads and changes, where convention would not tell. */
  effectsOf?: EffectsOf;
  /** The names of tools whose results are never set aside or folded, as long as they fit. */
  keepTools?: readonly string[];
  /** The same for any message, which `id` places in the history. Its whole step stays with it. */
  keepMessage?: (message: Message, id: number) => boolean;
  /** From `toJSON()`: to go on in another process, or with another model. */
  state?: CompactorState;
}

type Defaulted = 'strategy' | 'auto' | 'warningAt' | 'criticalAt' | 'summaryTimeoutMs';
export type Settings = Omit<CompactorOptions, 'state'> &
  Required<Pick<CompactorOptions, Defaulted>>;

export function settingsOf(given: CompactorOptions): Settings {
  const { state, ...options } = { ...given };
  const { model, strategy = 'layered', auto = true, summaryTimeoutMs = 120_000 } = options;
  const warningAt = options.warningAt ?? Math.min(0.75, options.criticalAt ?? 1);
  const criticalAt = options.criticalAt ?? Math.max(0.9, warningAt);

  if (typeof model !== 'string') throw new TypeError('model must be a string.');
  if (typeof auto !== 'boolean') throw new TypeError('auto must be true or false.');
  for (const name of ['summarize', 'effectsOf', 'keepMessage'] as const) {
    if (options[name] !== undefined && typeof options[name] !== 'function') {
      throw new TypeError(`${name} must be a function.`);
    }
  }
  const { keepTools = [], summaryInstruction = '' } = options;
  if (!Array.isArray(keepTools) || keepTools.some((name) => typeof name !== 'string')) {
    throw new TypeError('keepTools must be an array of tool names.');
  }
  if (typeof summaryInstruction !== 'string') {
    throw new TypeError('summaryInstruction must be a string.');
  }
  if (strategy !== 'layered' && strategy !== 'loop-slice') {
    throw new RangeError(`strategy must be "layered" or "loop-slice", not "${String(strategy)}".`);
  }
  checkNumber('contextWindow', options.contextWindow, 1);
  checkNumber('summaryWindow', options.summaryWindow ?? 1, 1);
  checkNumber('replyTokens', options.replyTokens ?? 0, 0);
  checkNumber('summaryTimeoutMs', summaryTimeoutMs, 1, 2 ** 31 - 1);
  checkNumber('warningAt', options.warningAt ?? 1, 0.01, 1);
  checkNumber('criticalAt', criticalAt, options.warningAt ?? 0.01, 1);
  return { ...options, strategy, auto, warningAt, criticalAt, summaryTimeoutMs };
}

export function checkNumber(name: string, value: number, min: number, max = Infinity): void {
  if (Number.isFinite(value) && value >= min && value <= max) return;
  const range = max === Infinity ? `of at least ${min}` : `from ${min} to ${max}`;
  throw new RangeError(`${name} must be a number ${range}, not ${String(value)}.`);
}
