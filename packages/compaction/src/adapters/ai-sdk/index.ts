import { wrapLanguageModel, type LanguageModel, type ModelMessage, type Tool } from 'ai';
import type { CallOptions, Chunk, Model } from '../../formats/ai-sdk-types.js';
import { aiSdk } from '../../formats/ai-sdk.js';
import { viewsOf } from '../../formats/format.js';
import { isOverflow } from '../../window/overflow.js';
import { refusesReasoning } from '../bindings.js';
import { noteFor, stateOf, type Note } from '../state-notes.js';
import { Turns, type AdapterOptions } from '../turn.js';
import { noteWriter, takeNotes, withNote, type Annotate } from './notes.js';
import { Recall, type RecallInput } from './recall.js';
import { summarizer } from './summarizer.js';

export interface AiSdkCompactionOptions extends AdapterOptions {
  /** Writes the summaries. By default the agent's own model does, and reuses its cached prompt. */
  summaryModel?: Model;
}

export interface AiSdkCompaction {
  /** For `generateText`, `streamText` or `ToolLoopAgent`. */
  prepareStep: (step: {
    model: LanguageModel;
    messages: ModelMessage[];
    steps?: readonly object[];
  }) => { model: Model };
  /** Add it to `tools` under the name `recall`, which is what stubs and summaries call it. */
  recall: Tool<RecallInput, string>;
}

/**
 * Keeps every step within the window. `prepareStep` is not shown the system prompt, the tools or a
 * refusal, so it wraps the step's model, which sees all three. One result serves any number of
 * conversations at once.
 */
export function createCompaction(options: AiSdkCompactionOptions): AiSdkCompaction {
  const turns = new Turns(options);
  const recall = new Recall(options);
  /** The state of each run that is past its first step, by that step. */
  const runs = new WeakMap<object, Note>();

  function startStep(model: Model, params: CallOptions, run: object | undefined, streams: boolean) {
    const { notes, prompt } = takeNotes(params.prompt);
    const format = aiSdk(prompt);
    const stored = stateOf(notes);
    const turn = turns.start(format, {
      model: model.modelId,
      replyTokens: params.maxOutputTokens,
      items: prompt,
      tools: toolViews(params.tools),
      signal: params.abortSignal,
      state: (run && runs.get(run)) ?? stored,
      summarize: summarizer({ model, params, streams }, options.summaryModel),
    });
    // A run's messages are stored together, so its first and last replies are enough to hold the
    // state. Only reasoning needs a note of its own, by which it stays valid if the run is cut short.
    const annotate: Annotate = (usage, types) => {
      const state = turn.finish(usage.inputTokens.total);
      if (run) runs.set(run, state);
      const note = noteFor(stored, state);
      if (!run || !types.has('tool-call')) return note;
      return types.has('reasoning') && note.bindings ? { bindings: note.bindings } : {};
    };
    return {
      annotate,
      send: <Reply>(ask: (fitted: CallOptions) => PromiseLike<Reply>) =>
        turn.send((fitted) => ask({ ...params, prompt: fitted })),
      ticketed: <Part extends { type: string }>(part: Part) =>
        recall.ticketed(part, params.tools, () => viewsOf(format, prompt)),
    };
  }

  return {
    prepareStep({ model, steps }) {
      // By now the SDK has resolved a name or an older kind of model to its current interface.
      const inner = model as Model;
      const run = steps?.[0];
      let step: ReturnType<typeof startStep> | undefined;
      // The SDK's own retries share one step, so that they repeat no summary.
      const start = (params: CallOptions, streams = false) =>
        (step ??= startStep(inner, params, run, streams));
      return {
        model: wrapLanguageModel({
          model: inner,
          middleware: {
            specificationVersion: 'v3',
            async wrapGenerate({ params }) {
              const { send, ticketed, annotate } = start(params);
              const reply = await send((fitted) => inner.doGenerate(fitted));
              return withNote({ ...reply, content: reply.content.map(ticketed) }, annotate);
            },
            async wrapStream({ params }) {
              const { send, ticketed, annotate } = start(params, true);
              const reply = await send(async (fitted) => {
                const opened = await inner.doStream(fitted);
                return { ...opened, stream: await unlessRefused(opened.stream) };
              });
              const tickets = new TransformStream<Chunk, Chunk>({
                transform: (chunk, controller) => controller.enqueue(ticketed(chunk)),
              });
              return {
                ...reply,
                stream: reply.stream.pipeThrough(noteWriter(annotate)).pipeThrough(tickets),
              };
            },
          },
        }),
      };
    },
    recall: recall.tool,
  };
}

const PRELUDE = new Set<Chunk['type']>(['stream-start', 'response-metadata', 'raw', 'text-start']);
const isPrelude = (chunk: Chunk): boolean =>
  PRELUDE.has(chunk.type) || (chunk.type === 'text-delta' && !chunk.delta);

/** Reads ahead to the first content, and throws a refusal that another prompt can mend. */
async function unlessRefused(stream: ReadableStream<Chunk>): Promise<ReadableStream<Chunk>> {
  const [ahead, whole] = stream.tee();
  const reader = ahead.getReader();
  let { value: chunk } = await reader.read();
  while (chunk && isPrelude(chunk)) ({ value: chunk } = await reader.read());
  // One branch's cancellation settles only with the other's, so it is not awaited.
  reader.cancel().catch(() => undefined);
  if (chunk?.type !== 'error' || !(isOverflow(chunk.error) || refusesReasoning(chunk.error)))
    return whole;
  whole.cancel().catch(() => undefined);
  throw chunk.error;
}

function toolViews(tools: CallOptions['tools'] = []) {
  return tools.map((each) => ({
    type: 'function',
    function:
      each.type === 'function'
        ? { name: each.name, description: each.description, parameters: { ...each.inputSchema } }
        : { name: each.name },
  }));
}
