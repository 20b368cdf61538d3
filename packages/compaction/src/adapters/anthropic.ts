import type Anthropic from '@anthropic-ai/sdk';
import { countRequest as countChatRequest } from '../count/request.js';
import { anthropic, toolViews, withLastMarker, withSystem } from '../formats/anthropic.js';
import { viewsOf } from '../formats/format.js';
import {
  recallTool as chatRecallTool,
  runRecallTool as runChatRecallTool,
} from '../recall/tool.js';
import type { CompactOptions, Description, Prepared, PrepareOptions } from '../results.js';
import type { CompactorState } from '../state.js';
import type { SummaryReply, SummaryRequest } from '../summary/summarize.js';
import type { UsageReport } from '../window/calibration.js';
import { replyWithoutCalls, THINKING_TOKENS } from './summary-reply.js';
import { VendorCompactor, type VendorOptions } from './vendor-compactor.js';

type MessageParam = Anthropic.MessageParam | Anthropic.Beta.BetaMessageParam;
type Params = Anthropic.MessageCreateParamsNonStreaming;
type Usage = Pick<Anthropic.Usage, 'input_tokens'> &
  Partial<
    Pick<
      Anthropic.Usage,
      'cache_read_input_tokens' | 'cache_creation_input_tokens' | 'server_tool_use'
    >
  >;

/** What goes with the messages in a request. */
interface Preamble {
  system?: string | readonly (Anthropic.TextBlockParam | Anthropic.Beta.BetaTextBlockParam)[];
  tools?: readonly (Anthropic.ToolUnion | Anthropic.Beta.BetaToolUnion)[];
}

/** `system` and `tools` are given when `messages` starts with the previous prompt. */
export type MessagesSummaryRequest = Pick<Params, 'messages' | 'system' | 'tools'> &
  Pick<SummaryRequest, 'maxTokens' | 'signal'>;

export type MessagesCompactorOptions = VendorOptions<
  Anthropic.MessageParam,
  MessagesSummaryRequest
>;

/** A `SessionCompactor` for Anthropic's Messages. Use one for each conversation. */
export class MessagesCompactor {
  readonly #compactor;

  constructor(options: MessagesCompactorOptions) {
    this.#compactor = new VendorCompactor(options, {
      format: anthropic,
      itemsOf: (history, preamble: Preamble) => withSystem(history, preamble),
      toolsOf: ({ tools }) => toolViews(tools),
      sourcesOf: ({ message }) => [message],
      summaryRequest: (items, { system, tools }, history) => ({
        messages: withLastMarker(items, history),
        ...(system?.length && { system }),
        ...(tools?.length && { tools }),
      }),
    });
  }

  /** The window that was given, or the smaller one that an overflow has shown. */
  get contextWindow(): number {
    return this.#compactor.contextWindow;
  }

  /**
   * The messages to send next, compacted if the level calls for it, and without voided thinking.
   * @throws ContextOverflowError if nothing can make them fit.
   */
  prepare<M extends MessageParam>(
    history: readonly M[],
    options: Preamble & Omit<PrepareOptions, 'tools'> = {},
  ): Promise<Prepared<M>> {
    return this.#compactor.fit('prepare', history, options);
  }

  /** Like `prepare`, but folds old steps into the summary now, whatever the level. */
  compact<M extends MessageParam>(
    history: readonly M[],
    options: Preamble & Omit<CompactOptions, 'tools'> = {},
  ): Promise<Prepared<M>> {
    return this.#compactor.fit('compact', history, options);
  }

  /** What fills the window now, and the current summary. It compacts nothing. */
  describe(
    history: readonly MessageParam[],
    options: Preamble & Pick<PrepareOptions, 'from'> = {},
  ): Description {
    return this.#compactor.sizeUp(history, options);
  }

  /** Keeps the summary although earlier messages were changed in place. False if they cannot have been. */
  acceptEdits(history: readonly MessageParam[]): boolean {
    return this.#compactor.acceptEdits(withSystem(history, {}));
  }

  /**
   * Corrects the count from the reply's whole `usage`. A number must be the size of the whole prompt,
   * which `input_tokens` is not: that leaves out the cache.
   */
  observeUsage(usage: Usage | number | null | undefined): UsageReport {
    if (!usage) return this.#compactor.observeUsage(undefined);
    if (typeof usage === 'number') return this.#compactor.observeUsage(usage);
    // With Anthropic's own tools the model reads the prompt several times, and each is added.
    const isRepeated = Object.values(usage.server_tool_use ?? {}).some(Boolean);
    const cached = (usage.cache_read_input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0);
    return this.#compactor.observeUsage(isRepeated ? undefined : usage.input_tokens + cached);
  }

  /** True if `error` refuses the last prompt as too long, or for its thinking. The next `prepare` mends that. */
  observeOverflow(error: unknown): boolean {
    return this.#compactor.observeOverflow(error);
  }

  /** For the `state` option. It does not grow with the history. */
  toJSON(): CompactorState {
    return this.#compactor.toJSON();
  }
}

/** As much of a client as is used, so that Bedrock's, Vertex's or another release's fits too. */
interface Client {
  messages: {
    create(
      params: Params,
      options: { signal: AbortSignal; timeout: number },
    ): PromiseLike<Anthropic.Message>;
  };
}

/** With no timeout given, the SDK refuses a large `max_tokens`. The compactor has its own. */
const TIMEOUT_MS = 3_600_000;

/**
 * A `summarize` option that asks `client`. `params` go into each request. With the agent's own
 * `model`, `thinking`, `output_config` and `cache_control`, the request reuses the cached prompt.
 */
export function anthropicSummarizer(
  client: Client,
  params: Omit<
    Params,
    'messages' | 'system' | 'tools' | 'tool_choice' | 'stream' | 'max_tokens'
  > & { max_tokens?: number },
): (request: MessagesSummaryRequest) => Promise<SummaryReply> {
  if (typeof params?.model !== 'string') {
    throw new TypeError('anthropicSummarizer takes a client and { model }.');
  }
  const room =
    params.thinking?.type === 'enabled' ? params.thinking.budget_tokens : THINKING_TOKENS;

  return ({ maxTokens, signal, ...prompt }) =>
    replyWithoutCalls(async (forbidsCalls) => {
      const choice = forbidsCalls && prompt.tools && { tool_choice: { type: 'none' as const } };
      const { content, stop_reason: reason } = await client.messages.create(
        { max_tokens: maxTokens + room, ...params, ...prompt, ...choice },
        { signal, timeout: TIMEOUT_MS },
      );
      if (reason === 'refusal') throw new Error('the model refused.');
      return {
        text: content.map((block) => (block.type === 'text' ? block.text : '')).join(''),
        truncated: reason === 'max_tokens' || reason === 'model_context_window_exceeded',
        hasCalls: content.some((block) => block.type === 'tool_use'),
      };
    }, Boolean(prompt.tools));
}

/** An estimate of a request's prompt tokens: Anthropic's tokeniser is not public. */
export function countRequest<
  Request extends Preamble & { model: string; messages: readonly MessageParam[] },
>(request: Request): number {
  const { model, system, messages, tools } = request;
  const views = viewsOf(anthropic, withSystem(messages, request)).slice(system?.length ? 0 : 1);
  return countChatRequest({ model, messages: views, tools: toolViews(tools) });
}

/** A tool definition that lets the model read what was set aside. `runRecallTool` answers its calls. */
export const recallTool: Anthropic.Tool = {
  name: chatRecallTool.function.name,
  description: chatRecallTool.function.description,
  input_schema: { ...chatRecallTool.function.parameters, type: 'object' },
};

/** The content of the `tool_result` for a call of `recallTool` with this `input`. */
export function runRecallTool(
  history: readonly MessageParam[],
  input: unknown,
  options?: Parameters<typeof runChatRecallTool>[2],
): string {
  return runChatRecallTool(viewsOf(anthropic, withSystem(history, {})), input, options);
}
