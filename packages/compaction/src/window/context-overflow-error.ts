/** No compaction can make the prompt fit. */
export class ContextOverflowError extends Error {
  override readonly name = 'ContextOverflowError';
  /** The smallest prompt that could be made. */
  readonly tokens: number;
  /** The part of it that the system prompt and the tools take. */
  readonly fixedTokens: number;
  /** The largest prompt that leaves room for the reply. */
  readonly limit: number;
  readonly contextWindow: number;

  constructor(sizes: Record<'tokens' | 'fixedTokens' | 'limit' | 'contextWindow', number>) {
    super(
      `The prompt cannot be made to fit: it needs ${sizes.tokens} tokens, ${sizes.fixedTokens} of ` +
        `them for the system prompt and tools, and a window of ${sizes.contextWindow} has room ` +
        `for ${sizes.limit} beside the reply.`,
    );
    this.tokens = sizes.tokens;
    this.fixedTokens = sizes.fixedTokens;
    this.limit = sizes.limit;
    this.contextWindow = sizes.contextWindow;
  }
}
