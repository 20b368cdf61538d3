import type {
  CallOptions,
  Chunk,
  Generated,
  Model,
  PromptMessage,
} from '../../formats/ai-sdk-types.js';
import type { Call } from '../format-compactor.js';
import { cachesByToolChoice, replyWithoutCalls, THINKING_TOKENS } from '../summary-reply.js';

interface Step {
  model: Model;
  params: CallOptions;
  streams: boolean;
}

/** Asks `other` for a summary, or else the step's own model in the step's own way. */
export function summarizer(
  { model, params, streams }: Step,
  other: Model | undefined,
): Call<PromptMessage>['summarize'] {
  const { tools, toolChoice, headers, providerOptions } = params;
  // Anthropic's provider defines tools differently for a stream, and the cache starts with those.
  const ask = (options: CallOptions) =>
    streams && !other ? streamed(model, options) : (other ?? model).doGenerate(options);

  return ({ items, unsigned, continues, thinks, maxTokens, signal }) => {
    const hasTools = continues && Boolean(tools?.length);
    return replyWithoutCalls(
      async (forbidsCalls) => {
        const { content, finishReason } = await ask({
          ...(!other && { headers, providerOptions }),
          ...(hasTools && { tools, toolChoice: forbidsCalls ? { type: 'none' } : toolChoice }),
          prompt: other ? unsigned() : items,
          maxOutputTokens: maxTokens + (thinks ? THINKING_TOKENS : 0),
          abortSignal: signal,
        });
        return {
          text: content.map((part) => (part.type === 'text' ? part.text : '')).join(''),
          truncated: finishReason.unified === 'length' || finishReason.unified === 'error',
          hasCalls: content.some((part) => part.type === 'tool-call'),
        };
      },
      hasTools && !other && cachesByToolChoice(model.modelId),
    );
  };
}

async function streamed(
  model: Model,
  options: CallOptions,
): Promise<Pick<Generated, 'content' | 'finishReason'>> {
  const content: Generated['content'] = [];
  const { stream } = await model.doStream(options);
  for await (const chunk of stream as AsyncIterable<Chunk>) {
    if (chunk.type === 'error') throw chunk.error;
    if (chunk.type === 'text-delta') content.push({ type: 'text', text: chunk.delta });
    if (chunk.type === 'tool-call') content.push(chunk);
    if (chunk.type === 'finish') return { content, finishReason: chunk.finishReason };
  }
  throw new Error('the stream ended early.');
}
