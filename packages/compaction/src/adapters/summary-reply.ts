import type { SummaryReply } from '../summary/summarize.js';

/** Added to a summary's limit where the model thinks first, since that limit counts its thinking. */
export const THINKING_TOKENS = 8192;

/** A change of `tool_choice` misses Anthropic's cache. */
export const cachesByToolChoice = (model: string): boolean => /claude/i.test(model);

/**
 * Asks for a summary until the reply calls no tool: first with the agent's own settings if
 * `sparesCache`, and then with calls forbidden. What a model says beside a call is no summary.
 */
export async function replyWithoutCalls(
  ask: (forbidsCalls: boolean) => Promise<SummaryReply & { hasCalls: boolean }>,
  sparesCache = false,
): Promise<SummaryReply> {
  for (const forbidsCalls of sparesCache ? [false, true] : [true]) {
    const { hasCalls, ...reply } = await ask(forbidsCalls);
    if (!hasCalls) return reply;
  }
  throw new Error('the model called a tool instead.');
}
