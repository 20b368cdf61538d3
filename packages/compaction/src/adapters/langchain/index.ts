import type { BaseChatModel } from '@langchain/core/language_models/chat_models';
import { AIMessage, SystemMessage, type BaseMessage } from '@langchain/core/messages';
import { convertToOpenAITool } from '@langchain/core/utils/function_calling';
import { createMiddleware, tool, type AgentMiddleware, type ToolRuntime } from 'langchain';
import type { Tool } from '../../messages.js';
import { recallTool, runRecallTool } from '../../recall/tool.js';
import type { Summarize } from '../../summary/summarize.js';
import { Transcript } from '../transcript.js';
import { STATE_KEY, Turns, type AdapterOptions } from '../turn.js';
import { dialect } from './dialect.js';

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
      runRecallTool(transcriptOf(new SystemMessage(''), state.messages).history, input),
    { name, description, schema: { ...parameters, type: 'object' } },
  );

  return createMiddleware({
    name: 'LonghaulCompaction',
    tools: [recall],
    async wrapModelCall(request, handler) {
      const { model, systemMessage, messages, runtime } = request;
      const transcript = transcriptOf(systemMessage, messages);
      const summaryModel = options.summaryModel ?? (model as BaseChatModel);

      const summarize: Summarize = async ({ messages: prompt, tools, signal }) => {
        const bound = tools && summaryModel.bindTools?.(request.tools, { tool_choice: 'none' });
        const input = transcript
          .restore(prompt)
          .filter((each) => each !== systemMessage || each.text !== '');
        // The tag keeps the summary out of the agent's stream of messages.
        const reply = await (bound ?? summaryModel).invoke(input, { signal, tags: ['nostream'] });
        return { text: reply.text, truncated: wasCutOff(reply) };
      };

      const notes = messages.map((message) =>
        AIMessage.isInstance(message) ? message.response_metadata[STATE_KEY] : undefined,
      );
      const turn = turns.start({ ...describe(model as ModelFields), summarize, notes });
      const tools = request.tools.map((each) => convertToOpenAITool(each) as Tool);
      const reply = await turn.send(
        transcript.history,
        { tools, signal: runtime.signal },
        async (prompt) => handler({ ...request, messages: transcript.restore(prompt).slice(1) }),
      );

      // With a response format, the reply comes first among several messages.
      const [message] = (reply as { messages?: BaseMessage[] }).messages ?? [reply];
      if (AIMessage.isInstance(message)) {
        message.response_metadata[STATE_KEY] = turn.finish(message.usage_metadata?.input_tokens);
      }
      return reply;
    },
  });
}

/** The system message always has id 0, even if it is empty, so that `recall` needs only the rest. */
function transcriptOf(system: BaseMessage, messages: BaseMessage[]) {
  return new Transcript([system, ...messages], dialect);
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
