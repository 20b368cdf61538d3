import {
  jsonSchema,
  tool,
  wrapLanguageModel,
  type LanguageModel,
  type ModelMessage,
  type Tool,
} from 'ai';
import type { Message } from '../../messages.js';
import { recallTool, runRecallTool } from '../../recall/tool.js';
import type { Summarize } from '../../summary/summarize.js';
import { Transcript } from '../transcript.js';
import { Turns, type AdapterOptions } from '../turn.js';
import { dialectFor, joinResults, splitResults } from './dialect.js';
import { noteWriter, takeNotes, withNote } from './notes.js';
import type { CallOptions, Model } from './types.js';

export interface AiSdkCompactionOptions extends AdapterOptions {
  /** Writes the summaries. By default the agent's own model does, and reuses its cached prompt. */
  summaryModel?: Model;
}

export interface AiSdkCompaction {
  /** For `generateText`, `streamText` or `ToolLoopAgent`. */
  prepareStep: (step: { model: LanguageModel; messages: ModelMessage[] }) => { model: Model };
  /** Add it to `tools` under the name `recall`, which is what stubs and summaries call it. */
  recall: Tool<{ id?: number; query?: string; offset?: number }, string>;
}

/**
 * Keeps every step within the window. `prepareStep` is not shown the system prompt, the tools or a
 * refusal, so it wraps the step's model, which sees all three. One result serves any number of
 * conversations at once.
 */
export function createCompaction(options: AiSdkCompactionOptions): AiSdkCompaction {
  const turns = new Turns(options);
  /** A step's tools are given the same array of messages as its `prepareStep`. */
  const histories = new WeakMap<ModelMessage[], readonly Message[]>();

  return {
    prepareStep({ model, messages }) {
      // By now the SDK has resolved a name or an older kind of model to its current interface.
      const inner = model as Model;
      let step: ReturnType<typeof startStep> | undefined;
      const start = (params: CallOptions) => {
        // The SDK's own retries share one step, so that they repeat no summary.
        step ??= startStep(turns, inner, params, options.summaryModel);
        histories.set(messages, step.history);
        return step;
      };
      return {
        model: wrapLanguageModel({
          model: inner,
          middleware: {
            specificationVersion: 'v3',
            async wrapGenerate({ params }) {
              const { send, turn } = start(params);
              return withNote(await send((fitted) => inner.doGenerate(fitted)), turn);
            },
            async wrapStream({ params }) {
              const { send, turn } = start(params);
              const reply = await send((fitted) => inner.doStream(fitted));
              return { ...reply, stream: reply.stream.pipeThrough(noteWriter(turn)) };
            },
          },
        }),
      };
    },

    recall: tool({
      description: recallTool.function.description,
      inputSchema: jsonSchema(recallTool.function.parameters as Parameters<typeof jsonSchema>[0]),
      execute(input, { messages }) {
        const history = histories.get(messages);
        if (!history)
          throw new Error(
            'recall needs the prepareStep that came with it, called with the step as it is.',
          );
        return runRecallTool(history, input);
      },
    }),
  };
}

function startStep(
  turns: Turns,
  model: Model,
  params: CallOptions,
  summaryModel: Model | undefined,
) {
  const { notes, prompt } = takeNotes(params.prompt);
  const transcript = new Transcript(splitResults(prompt), dialectFor(prompt));
  const restore = (messages: readonly Message[]) => joinResults(transcript.restore(messages));

  const summarize: Summarize = async ({ messages, tools, maxTokens, signal }) => {
    const { content, finishReason } = await (summaryModel ?? model).doGenerate({
      ...(!summaryModel && { headers: params.headers, providerOptions: params.providerOptions }),
      ...(tools && { tools: params.tools, toolChoice: { type: 'none' } }),
      prompt: restore(messages),
      maxOutputTokens: maxTokens,
      abortSignal: signal,
    });
    const text = content.map((part) => (part.type === 'text' ? part.text : '')).join('');
    return { text, truncated: finishReason.unified === 'length' };
  };

  const { history } = transcript;
  const turn = turns.start({
    model: model.modelId,
    replyTokens: params.maxOutputTokens,
    summarize,
    notes,
  });
  const tools = (params.tools ?? []).map((each) => ({
    type: 'function',
    function:
      each.type === 'function'
        ? { name: each.name, description: each.description, parameters: { ...each.inputSchema } }
        : { name: each.name },
  }));
  const send = <Reply>(call: (fitted: CallOptions) => PromiseLike<Reply>) =>
    turn.send(history, { tools, signal: params.abortSignal }, (messages) =>
      call({ ...params, prompt: restore(messages) }),
    );
  return { history, turn, send };
}
