import type { Settings } from '../options.js';
import { isCompacted } from '../prompt/plan.js';
import type { Prompt } from '../prompt/prompt.js';
import type { Description, PromptSize } from '../results.js';
import type { Calibration, Reading } from './calibration.js';
import { ContextOverflowError } from './context-overflow-error.js';
import { estimate, estimateReasoning, upperBound } from './estimate.js';
import { levelOf, limitsOf, scaled, type Limits } from './limits.js';
import type { Tools } from './meter.js';

/** Says how full a prompt makes the window, with a vocabulary only when that could matter. */
export class Gauge {
  constructor(
    readonly settings: Settings,
    readonly calibration: Calibration,
  ) {}

  /** The server's tokens for each of ours. */
  get ratio(): number {
    return this.calibration.ratio;
  }

  /** In the server's tokens. */
  get limits(): Limits {
    return limitsOf(this.settings, this.calibration);
  }

  /** In our tokens, which is what plans are made in. */
  get ownLimits(): Limits {
    return scaled(this.limits, this.ratio);
  }

  read(prompt: Prompt, tools: Tools): Reading {
    const isFar = (): boolean =>
      prompt.size(upperBound, tools) * Math.max(1, this.ratio) < this.limits.warning;
    const rough = !isCompacted(prompt.plan) && isFar();
    const { meter } = prompt;
    const reasoning = prompt.size(rough ? estimateReasoning : meter.reasoning, undefined);
    const tokens = rough
      ? prompt.size(estimate, tools) + meter.weight * reasoning
      : prompt.size(meter, tools);
    return { tokens, rough, reasoning };
  }

  size(prompt: Prompt, tools: Tools): PromptSize {
    const reading = this.read(prompt, tools);
    const tokens = this.calibration.tokensOf(reading);
    return {
      tokens,
      exact: this.calibration.isExact(reading),
      level: levelOf(tokens, this.limits),
    };
  }

  parts(prompt: Prompt, tools: Tools): Description['parts'] {
    const reading = this.read(prompt, tools);
    const tokens = this.calibration.tokensOf(reading);
    const sizes = prompt.sizeByKind(reading.rough ? estimate : prompt.meter);
    let rest = tokens;
    for (const kind of ['system', 'task', 'summary', 'stubs', 'recent'] as const) {
      sizes[kind] = Math.min(rest, Math.round((sizes[kind] * tokens) / reading.tokens));
      rest -= sizes[kind];
    }
    return { ...sizes, tools: rest };
  }

  /** Takes sizes in our tokens, and reports them in the server's. */
  overflowError(smallest: number, fixed: number): ContextOverflowError {
    const { ceiling, window } = this.limits;
    return new ContextOverflowError({
      tokens: Math.ceil(smallest * this.ratio),
      fixedTokens: Math.round(fixed * this.ratio),
      limit: ceiling,
      contextWindow: window,
    });
  }
}
