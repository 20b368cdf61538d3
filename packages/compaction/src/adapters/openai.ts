import type OpenAI from 'openai';
import { profileOf } from '../count/models.js';
import type { Summarize } from '../summary/summarize.js';
import { replyWithoutCalls, THINKING_TOKENS } from './summary-reply.js';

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
  const { name, exact } = profileOf(params.model);
  // OpenAI's newer models refuse the first name, and some other servers refuse the second.
  const limit = exact ? 'max_completion_tokens' : 'max_tokens';
  const hasLimit = 'max_tokens' in params || 'max_completion_tokens' in params;
  // Other models may refuse the larger limit, so they get it only once they have shown the need.
  let reasons = /^(o\d|codex|gpt-[5-9])(?!.*chat)/.test(name) && params.reasoning_effort !== 'none';

  return ({ messages, tools, maxTokens, signal }) =>
    replyWithoutCalls(async () => {
      const ask = (room: number) =>
        client.chat.completions.create(
          {
            ...(!hasLimit && { [limit]: maxTokens + room }),
            ...params,
            messages,
            ...(tools && { tools, tool_choice: 'none' }),
          },
          { signal },
        );
      let reply = await ask(reasons ? THINKING_TOKENS : 0);
      if (!reasons && !hasLimit && isCutByReasoning(reply)) {
        reply = await ask(THINKING_TOKENS);
        reasons = true;
      }
      const { message, finish_reason: reason } = reply.choices[0] ?? {};
      return {
        text: message?.content,
        truncated: reason === 'length',
        hasCalls: Boolean(message?.tool_calls?.length),
      };
    });
}

function isCutByReasoning({ choices: [choice], usage }: OpenAI.ChatCompletion): boolean {
  if (choice?.finish_reason !== 'length') return false;
  const { content, reasoning, reasoning_content }: Record<string, unknown> = { ...choice.message };
  const counted = usage?.completion_tokens_details?.reasoning_tokens;
  return Boolean(counted || reasoning || reasoning_content) || /^\s*<think>/.test(String(content));
}
