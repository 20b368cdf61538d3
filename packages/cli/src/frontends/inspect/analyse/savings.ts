import { ContextOverflowError, type Message, SessionCompactor } from '@longhaul/compaction';
import type { Transcript } from '../transcript.js';
import { stepsOf } from './tokens.js';

export interface Savings {
  contextWindow: number;
  /** The steps at which it would compact. */
  atSteps: number[];
  /** The size of each step's request. It ends early if there is an `error`. */
  byStep: number[];
  /** Why a step's request cannot be made to fit. */
  error: string | null;
}

/**
 * A compactor glances at its whole history for each request, which over a whole replay would take
 * time by the square. So once this many messages are folded, the compacted prompt becomes the history.
 */
const MAX_FOLDED = 500;

/** Replays the run through a compactor, a step at a time. No model is asked for a narrative. */
export async function replayCompaction(
  { messages, tools }: Transcript,
  recorded: number[],
  options: { model: string; contextWindow: number },
): Promise<Savings> {
  const compactor = new SessionCompactor(options);
  const { contextWindow } = options;
  const savings: Savings = { contextWindow, atSteps: [], byStep: [], error: null };
  let history: Message[] = [];
  let added = 0;
  try {
    for (const [index, length] of stepsOf(messages).entries()) {
      history.push(...messages.slice(added, length));
      added = length;
      const { tokens, compaction, messages: prompt } = await compactor.prepare(history, { tools });
      if (compaction) savings.atSteps.push(index + 1);
      if (compaction && history.length > prompt.length + MAX_FOLDED) history = [...prompt];
      // Until it compacts, the request is the recorded one, which the compactor may only estimate.
      savings.byStep.push(savings.atSteps.length > 0 ? tokens : (recorded[index] ?? tokens));
    }
  } catch (error) {
    if (!(error instanceof ContextOverflowError)) throw error;
    savings.error = error.message;
  }
  return savings;
}
