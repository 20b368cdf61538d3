import type OpenAI from 'openai';
import { countRequest as countChatRequest } from '../count/request.js';
import { viewsOf } from '../formats/format.js';
import { responses, toolViews, withInstructions } from '../formats/responses.js';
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

type InputItem = OpenAI.Responses.ResponseInputItem;
type Params = OpenAI.Responses.ResponseCreateParamsNonStreaming;

/** The second kind is for the API's output items, and for the items of the Agents SDK. */
type AnyItem = InputItem | { type?: string; role?: string };

/** What goes with the items in a request. */
interface Preamble {
  instructions?: string | null;
  tools?: readonly (OpenAI.Responses.Tool | { type: string; name: string })[];
}

export type PreparedInput<Item> = Omit<Prepared<Item>, 'messages'> & { input: Item[] };

/** `instructions` and `tools` are given when `input` starts with the previous prompt. */
export type ResponsesSummaryRequest = { input: InputItem[] } & Pick<
  Params,
  'instructions' | 'tools'
> &
  Pick<SummaryRequest, 'maxTokens' | 'signal'>;

export type ResponsesCompactorOptions = VendorOptions<InputItem, ResponsesSummaryRequest>;

const asInput = <Item>({ messages, ...rest }: Prepared<Item>): PreparedInput<Item> => ({
  input: messages,
  ...rest,
});

/** A `SessionCompactor` for the items of OpenAI's Responses. Use one for each conversation. */
export class ResponsesCompactor {
  readonly #compactor;

  constructor(options: ResponsesCompactorOptions) {
    this.#compactor = new VendorCompactor(options, {
      format: responses,
      itemsOf: (history, preamble: Preamble) => withInstructions(history, preamble),
      toolsOf: ({ tools }) => toolViews(tools),
      sourcesOf: ({ items }) => items,
      summaryRequest: (input, { instructions, tools }) => ({
        input,
        ...(instructions && { instructions }),
        ...(tools?.length && { tools }),
      }),
    });
  }

  /** The window that was given, or the smaller one that an overflow has shown. */
  get contextWindow(): number {
    return this.#compactor.contextWindow;
  }

  /**
   * The input to send next, compacted if the level calls for it, and without voided reasoning.
   * @throws ContextOverflowError if nothing can make it fit.
   */
  async prepare<Item extends AnyItem>(
    history: readonly Item[],
    options: Preamble & Omit<PrepareOptions, 'tools'> = {},
  ): Promise<PreparedInput<Item>> {
    return asInput(await this.#compactor.fit('prepare', history, options));
  }

  /** Like `prepare`, but folds old steps into the summary now, whatever the level. */
  async compact<Item extends AnyItem>(
    history: readonly Item[],
    options: Preamble & Omit<CompactOptions, 'tools'> = {},
  ): Promise<PreparedInput<Item>> {
    return asInput(await this.#compactor.fit('compact', history, options));
  }

  /** What fills the window now, and the current summary. It compacts nothing. */
  describe(
    history: readonly AnyItem[],
    options: Preamble & Pick<PrepareOptions, 'from'> = {},
  ): Description {
    return this.#compactor.sizeUp(history, options);
  }

  /** Keeps the summary although earlier messages were changed in place. False if they cannot have been. */
  acceptEdits(history: readonly AnyItem[]): boolean {
    return this.#compactor.acceptEdits(withInstructions(history, {}));
  }

  /** Corrects the count from the `usage` of the response, or from its `input_tokens`. */
  observeUsage(usage: { input_tokens: number } | number | null | undefined): UsageReport {
    return this.#compactor.observeUsage(typeof usage === 'number' ? usage : usage?.input_tokens);
  }

  /** True if `error` refuses the last prompt as too long, or for its reasoning. The next `prepare` mends that. */
  observeOverflow(error: unknown): boolean {
    return this.#compactor.observeOverflow(error);
  }

  /** For the `state` option. It does not grow with the history. */
  toJSON(): CompactorState {
    return this.#compactor.toJSON();
  }
}

/** As much of a client as is used, so that one from `require` or from another release fits too. */
interface Client {
  responses: {
    create(
      params: Params,
      options: { signal: AbortSignal },
    ): PromiseLike<OpenAI.Responses.Response>;
  };
}

/**
 * A `summarize` option that asks `client`. `params` go into each request. With the agent's own
 * `model`, `reasoning` and `prompt_cache_key`, the request reuses the cached prompt.
 */
export function responsesSummarizer(
  client: Client,
  params: Omit<Params, 'input' | 'instructions' | 'tools' | 'tool_choice' | 'stream'> & {
    model: string;
  },
): (request: ResponsesSummaryRequest) => Promise<SummaryReply> {
  if (typeof params?.model !== 'string') {
    throw new TypeError('responsesSummarizer takes a client and { model }.');
  }
  return ({ maxTokens, signal, ...prompt }) =>
    replyWithoutCalls(async () => {
      const choice = prompt.tools && { tool_choice: 'none' as const };
      const { output, status, error } = await client.responses.create(
        {
          store: false,
          max_output_tokens: maxTokens + THINKING_TOKENS,
          ...params,
          ...prompt,
          ...choice,
        },
        { signal },
      );
      if (error) throw new Error(error.message);
      const parts = output.flatMap((item) => (item.type === 'message' ? item.content : []));
      return {
        text: parts.map((part) => (part.type === 'output_text' ? part.text : '')).join(''),
        truncated: status === 'incomplete',
        hasCalls: output.some((item) => 'call_id' in item),
      };
    });
}

/** About the `input_tokens` of a request. What encrypted reasoning takes, only its `usage` tells. */
export function countRequest<
  Request extends Preamble & { model?: string; input?: string | readonly AnyItem[] },
>(request: Request): number {
  const { model = '', instructions, input, tools } = request;
  if (input === undefined)
    throw new TypeError('countRequest takes a request: { model, input, instructions?, tools? }.');
  const items = typeof input === 'string' ? [{ role: 'user', content: input }] : input;
  const messages = viewsOf(responses, withInstructions(items, request)).slice(instructions ? 0 : 1);
  return countChatRequest({ model, messages, tools: toolViews(tools) });
}

/** A tool definition that lets the model read what was set aside. `runRecallTool` answers its calls. */
export const recallTool: OpenAI.Responses.FunctionTool = {
  type: 'function',
  ...chatRecallTool.function,
  strict: false,
};

/** The `output` for a call of `recallTool` with these `arguments`, parsed or as JSON. */
export function runRecallTool(
  history: readonly AnyItem[],
  args: unknown,
  options?: Parameters<typeof runChatRecallTool>[2],
): string {
  return runChatRecallTool(viewsOf(responses, withInstructions(history, {})), args, options);
}
