import type { BilledUsage, Price } from './model.js';

/** What both OpenAI and Anthropic charge for a write to the cache, as a multiple of input. */
const USUAL_CACHE_WRITE = 1.25;

/** In dollars. */
export function costOf(usage: BilledUsage, price: Price): number {
  const { inputTokens, cachedTokens, cacheWriteTokens = 0, outputTokens } = usage;
  const tiers = price.tiers?.toSorted((a, b) => b.above - a.above);
  const rates = tiers?.find(({ above }) => inputTokens > above) ?? price;
  const { input, output, cachedInput = input, cacheWrite = USUAL_CACHE_WRITE * input } = rates;
  const fresh = Math.max(0, inputTokens - cachedTokens - cacheWriteTokens);
  const prompt = fresh * input + cachedTokens * cachedInput + cacheWriteTokens * cacheWrite;
  return (prompt + outputTokens * output) / 1e6;
}
