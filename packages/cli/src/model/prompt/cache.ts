import type { BilledUsage } from '../model.js';
import type { Remedy } from '../quirks.js';

/** Shorter prompts may go uncached. */
const CACHEABLE_TOKENS = 4096;
/** A miss now and then is normal: after a compaction, or a command that outlasts the cache. */
const TELLING_MISSES = 6;

export const CACHE_REMEDIES: Remedy[] = [
  { when: /prompt_cache_key/, add: ['no-prompt_cache_key'] },
  {
    when: /cache_control/,
    add: ['no-cache_control'],
    warning: 'The server refuses cache markers, so every step pays for its whole prompt.',
  },
];

/**
 * Claude caches only up to a marker, and looks back no more than 20 blocks from one. So these are
 * marked: the system prompt, the end of the previous request, and the end of this one.
 */
export function withCacheMarkers<Turn extends { role: string; content?: unknown }>(turns: Turn[]) {
  const previousEnd = turns.findLastIndex(({ role }) => role === 'assistant') - 1;
  return turns.map((turn, index) => {
    const isMarked = turn.role === 'system' || index === previousEnd || index === turns.length - 1;
    if (!isMarked || turn.role === 'assistant' || !Array.isArray(turn.content)) return turn;
    return { ...turn, content: markLast(turn.content as object[]) };
  });
}

export function markLast<Block extends object>(blocks: Block[]): Block[] {
  return blocks.map((block, index) =>
    index === blocks.length - 1 ? { ...block, cache_control: { type: 'ephemeral' } } : block,
  );
}

/** Takes the usage of each reply, and returns a warning once the cache is plainly not working. */
export function watchCache(): (usage: BilledUsage) => string | undefined {
  let misses = 0;
  return ({ inputTokens, cachedTokens }) => {
    if (cachedTokens > 0) misses = 0;
    else if (inputTokens > CACHEABLE_TOKENS) misses++;
    if (misses < TELLING_MISSES) return undefined;
    return (
      `${TELLING_MISSES} requests in a row read nothing from the prompt cache, so each step pays ` +
      'for its whole prompt. A gateway may be dropping the cache, or steps may be outlasting it.'
    );
  };
}
