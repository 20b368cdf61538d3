import type OpenAI from 'openai';
import { hasExactTokenizer } from '../count/tokens.js';
import type { Summarize } from '../summary/summarize.js';
import { replyWithoutCalls } from './summary-reply.js';

type Params = OpenAI.ChatCompletionCreateParamsNonStreaming;

/** As much of a client as is used, so that one from `require` or from another release fits too. */
interface Client {
  chat: {
    completions: {
      create(params: Params, options: { signal: AbortSignal }): PromiseLike<OpenAI.ChatCompletion>;
    };
  };
}

/**
 * A `summarize` option that asks `client`. `params` go into each request, such as `model` and
 * `reasoning_effort`. With the agent's own model, the request reuses the cached prompt.
 */
export function openaiSummarizer(
  client: Client,
  params: Omit<Params, 'messages' | 'tools' | 'tool_choice' | 'stream'>,
): Summarize {
  if (typeof params?.model !== 'string') {
    throw new TypeError('openaiSummarizer takes a client and { model }.');
  }
  // OpenAI's newer models refuse the first name, and some other servers refuse the second.
  const limit = hasExactTokenizer(params.model) ? 'max_completion_tokens' : 'max_tokens';
  const hasLimit = 'max_tokens' in params || 'max_completion_tokens' in params;

  return ({ messages, tools, maxTokens, signal }) =>
    replyWithoutCalls(async () => {
      const { choices } = await client.chat.completions.create(
        {
          ...(!hasLimit && { [limit]: maxTokens }),
          ...params,
          messages,
          ...(tools && { tools, tool_choice: 'none' }),
        },
        { signal },
      );
      const { message, finish_reason: reason } = choices[0] ?? {};
      return {
        text: message?.content,
        truncated: reason === 'length',
        hasCalls: Boolean(message?.tool_calls?.length),
      };
    });
}
