import type { Settings } from '../options.js';
import type { Compaction } from '../results.js';
import type { Backoff } from '../state.js';
import { writeNarrative, type NarrativeJob } from './narrative.js';
import { attempt } from './summarize.js';

/** What became of the model's part of a summary. */
export type Narration = Pick<Compaction, 'narrative' | 'narrativeError'> & { text?: string };

interface Occasion {
  /** The server's tokens for each of ours. */
  ratio: number;
  /** The caller asked for this compaction, so a resting summariser is tried. */
  isManual: boolean;
  signal: AbortSignal | undefined;
}

/** A narrative with less room than this would say nothing. */
const MIN_BUDGET = 48;

/** Decides whether the summariser is worth calling, and calls it. */
export class Narrator {
  constructor(
    readonly settings: Settings,
    public backoff?: Backoff,
  ) {}

  async narrate(job: Omit<NarrativeJob, 'ask' | 'extra'>, occasion: Occasion): Promise<Narration> {
    const { summarize, summaryTimeoutMs, summaryWindow, summaryInstruction } = this.settings;
    const { ratio, isManual, signal } = occasion;
    const { length } = job.history;
    const isResting = !isManual && length < (this.backoff?.until ?? 0);
    if (!summarize || isResting || job.budget < MIN_BUDGET) return { narrative: 'skipped' };

    const window = summaryWindow === undefined ? job.window : summaryWindow / ratio;
    const budget = Math.floor(Math.min(job.budget, window / 6));
    const maxTokens = Math.floor(budget * ratio);
    const reply = await writeNarrative({
      ...job,
      window,
      budget,
      extra: summaryInstruction,
      ask: (request) => attempt(summarize, { ...request, maxTokens }, summaryTimeoutMs, signal),
    });
    if ('text' in reply) {
      this.backoff = undefined;
      return { narrative: 'written', text: reply.text };
    }
    const failures = (this.backoff?.failures ?? 0) + 1;
    this.backoff = { failures, until: length + Math.min(10 * 2 ** failures, 320) };
    return { narrative: 'failed', narrativeError: reply.error };
  }
}
