import type { BaseChatModel } from '@langchain/core/language_models/chat_models';
import { AIMessage, SystemMessage, type BaseMessage } from '@langchain/core/messages';
import { convertToOpenAITool } from '@langchain/core/utils/function_calling';
import {
  createMiddleware,
  tool,
  type AgentMiddleware,
  type ModelRequest,
  type ToolRuntime,
} from 'langchain';
import { viewsOf } from '../../formats/format.js';
import type { Tool } from '../../messages.js';
import { recallTool, runRecallTool } from '../../recall/tool.js';
import type { Call } from '../format-compactor.js';
import { noteFor, STATE_KEY, stateOf } from '../state-notes.js';
import { cachesByToolChoice, replyWithoutCalls } from '../summary-reply.js';
import { Turns, type AdapterOptions } from '../turn.js';
import { format } from './format.js';

export interface CompactionMiddlewareOptions extends AdapterOptions {
  /** Writes the summaries. By default the agent's own model does, and reuses its cached prompt. */
  summaryModel?: BaseChatModel;
}

/** Where LangChain's models keep their name and their limit on output. */
interface ModelFields {
  model?: unknown;
  maxTokens?: unknown;
  _defaultConfig?: ModelFields;
}

/**
 * Middleware for `createAgent` that keeps every call of the model within the window, and adds the
 * `recall` tool. The agent's state keeps every message. One serves any number of threads at once.
 */
export function compactionMiddleware(options: CompactionMiddlewareOptions): AgentMiddleware {
  const turns = new Turns(options);
  const { name, description, parameters } = recallTool.function;
  const recall = tool(
    (input: unknown, { state }: ToolRuntime<{ messages: BaseMessage[] }>) =>
      runRecallTool(viewsOf(format, withSystem(state.messages)), input, {
        effectsOf: options.effectsOf,
      }),
    { name, description, schema: { ...parameters, type: 'object' } },
  );

  return createMiddleware({
    name: 'LonghaulCompaction',
    tools: [recall],
    async wrapModelCall(request, handler) {
      const { model, systemMessage, messages, runtime } = request;
      const stored = stateOf(
        messages.map(
          (message) => AIMessage.isInstance(message) && message.response_metadata[STATE_KEY],
        ),
      );
      const turn = turns.start(format, {
        ...describe(model as ModelFields),
        items: withSystem(messages, systemMessage),
        tools: request.tools.map((each) => convertToOpenAITool(each) as Tool),
        signal: runtime.signal,
        state: stored,
        summarize: summarizer(request, options.summaryModel),
      });
      const reply = await turn.send(async (prompt) =>
        handler({ ...request, messages: prompt.slice(1) }),
      );

      // With a response format, the reply comes first among several messages.
      const [message] = (reply as { messages?: BaseMessage[] }).messages ?? [reply];
      if (AIMessage.isInstance(message)) {
        const state = turn.finish(message.usage_metadata?.input_tokens);
        message.response_metadata[STATE_KEY] = noteFor(stored, state);
      }
      return reply;
    },
  });
}

/** The system message always has id 0, even if it is empty, so that `recall` needs only the rest. */
function withSystem(messages: BaseMessage[], system = new SystemMessage('')): BaseMessage[] {
  return [system, ...messages];
}

function summarizer(
  { model: own, systemMessage, tools }: Pick<ModelRequest, 'model' | 'systemMessage' | 'tools'>,
  other: BaseChatModel | undefined,
): Call<BaseMessage>['summarize'] {
  const model = other ?? (own as BaseChatModel);
  return ({ items, unsigned, continues, signal }) => {
    const hasTools = continues && tools.length > 0;
    const input = (other ? unsigned() : items).filter(
      (each) => each !== systemMessage || each.text !== '',
    );
    return replyWithoutCalls(
      async (forbidsCalls) => {
        const bound = hasTools
          ? model.bindTools?.(tools, forbidsCalls ? { tool_choice: 'none' } : {})
          : model;
        // The tag keeps the summary out of the agent's stream of messages.
        const reply = await (bound ?? model).invoke(input, { signal, tags: ['nostream'] });
        const calls = [...(reply.tool_calls ?? []), ...(reply.invalid_tool_calls ?? [])];
        return { text: reply.text, truncated: wasCutOff(reply), hasCalls: calls.length > 0 };
      },
      hasTools && !other && cachesByToolChoice(describe(own as ModelFields).model),
    );
  };
}

function describe(fields: ModelFields): { model: string; replyTokens: number | undefined } {
  const { model, maxTokens } = fields._defaultConfig ?? fields;
  return {
    model: typeof model === 'string' ? model : '',
    replyTokens: typeof maxTokens === 'number' && maxTokens > 0 ? maxTokens : undefined,
  };
}

function wasCutOff({ response_metadata: metadata }: AIMessage): boolean {
  const reasons = [
    metadata.finish_reason,
    metadata.finishReason,
    metadata.stop_reason,
    metadata.status,
  ];
  return reasons.some((reason) => /^(length|max_tokens|incomplete)$/i.test(String(reason)));
}
