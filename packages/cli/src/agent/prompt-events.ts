import type { Prepared } from '@longhaul/compaction';
import type { Message } from '../base/messages.js';
import type { Parts } from './parts.js';

/** Publishes what a prompt holds. A compaction is saved first, so that no resume repeats it. */
export function recordPrompt(
  { session, compactor, tools, guard }: Parts,
  prompt: Prepared<Message>,
): void {
  const { history, step } = session.state;
  const { summary, ...reading } = compactor.describe(history, { tools: tools.definitions });
  if (prompt.compaction) {
    const { reason, tokensBefore, tokensAfter, messagesRemoved, durationMs } = prompt.compaction;
    const { outputsSetAside, narrativeError } = prompt.compaction;
    const figures = { reason, tokensBefore, tokensAfter, messagesRemoved, durationMs };
    session.record({ type: 'compactor.saved', state: compactor.toJSON() });
    session.record({ type: 'context.compacted', step, ...figures, summary });
    session.count({ compactions: 1 });
    // Clipping a new result takes no earlier one out of sight, so it excuses no reread.
    if (messagesRemoved + outputsSetAside > 0) guard.detector.recordCompaction();
    if (narrativeError) session.notice('warning', `${narrativeError} The record stands in for it.`);
  }
  session.record({ type: 'context.pressure', step, ...reading });
}
