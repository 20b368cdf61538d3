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
  /** True if this is what a session's log says it did, and not a replay. */
  recorded: boolean;
}

/**
 * A session that was compacted only as it filled this window has already done what a replay would,
 * and with real summaries. Undefined for any other transcript. `whole` is each step uncompacted.
 */
export function recordedCompaction(
  { requests = [] }: Transcript,
  whole: number[],
  contextWindow: number,
): Savings | undefined {
  const atSteps = whole.flatMap((_, index) => (requests[index]?.compactedFor ? [index + 1] : []));
  const [first] = atSteps;
  const isLikeReplay = requests.every(
    (it) => it.compactedFor !== 'manual' && (it.contextWindow ?? contextWindow) === contextWindow,
  );
  if (first === undefined || !isLikeReplay) return undefined;
  let removed = 0;
  const byStep = whole.map((size, index) => {
    // A request that was never made, or whose record is damaged, follows on from the last.
    const tokens = requests[index]?.tokens;
    if (tokens && index + 1 >= first) removed = size - tokens;
    return size - removed;
  });
  return { contextWindow, atSteps, byStep, error: null, recorded: true };
}

/**
 * A compactor glances at its whole history for each request, which over a whole replay would take
 * time by the square. So once this many messages are folded, the compacted prompt becomes the history.
 */
const MAX_FOLDED = 500;

/** Replays the run through a compactor, a step at a time. No model is asked for a narrative. */
export async function replayCompaction(
  { messages, tools }: Transcript,
  whole: number[],
  options: { model: string; contextWindow: number },
): Promise<Savings> {
  const compactor = new SessionCompactor(options);
  const { contextWindow } = options;
  const savings: Savings = { contextWindow, atSteps: [], byStep: [], error: null, recorded: false };
  let history: Message[] = [];
  let added = 0;
  try {
    for (const [index, length] of stepsOf(messages).entries()) {
      history.push(...messages.slice(added, length));
      added = length;
      const { tokens, compaction, messages: prompt } = await compactor.prepare(history, { tools });
      if (compaction) savings.atSteps.push(index + 1);
      if (compaction && history.length > prompt.length + MAX_FOLDED) history = [...prompt];
      // Until it compacts, the request is the whole history, which the compactor may only estimate.
      savings.byStep.push(savings.atSteps.length > 0 ? tokens : (whole[index] ?? tokens));
    }
  } catch (error) {
    if (!(error instanceof ContextOverflowError)) throw error;
    savings.error = error.message;
  }
  return savings;
}
