import type { Usage } from '@longhaul/core';
import { amountOf, fieldsOf, type Fields } from '../json.js';

export function usageIn(chunk: Fields, choice: Fields): Usage | undefined {
  const usage = fieldsOf(chunk.usage ?? fieldsOf(chunk.x_groq).usage ?? choice.usage);
  const inputTokens = amountOf(usage.prompt_tokens);
  // No prompt is empty: zero is a placeholder, and would throw off the count of the context.
  if (!inputTokens) return undefined;

  const cached = [
    fieldsOf(usage.prompt_tokens_details).cached_tokens,
    usage.prompt_cache_hit_tokens,
    usage.cached_tokens,
    fieldsOf(chunk.timings).cache_n,
  ];
  // xAI and Gemini count reasoning in the total alone.
  const beyondPrompt = (amountOf(usage.total_tokens) ?? 0) - inputTokens;
  const cost = amountOf(usage.cost);
  return {
    inputTokens,
    cachedTokens: Math.min(inputTokens, cached.map(amountOf).find(Boolean) ?? 0),
    outputTokens: Math.max(amountOf(usage.completion_tokens) ?? 0, beyondPrompt),
    ...(cost !== undefined && { cost }),
  };
}
