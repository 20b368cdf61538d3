import type { JSONValue, Tool, ToolExecutionOptions } from 'ai';
import { textOf } from '../../detector/fingerprint/serialize.js';
import { paragraphs } from '../run.js';
import { isObject, type Runs } from './runs.js';

type AnyTool = Tool<unknown, unknown>;
type Execute = NonNullable<AnyTool['execute']>;
type ModelOutput = Awaited<ReturnType<NonNullable<AnyTool['toModelOutput']>>>;

/**
 * The same tool behind the guard. Its output keeps its type: a note is added only to what the
 * model sees, and a call that may not run ends as a tool error.
 */
export function guardTool(name: string, tool: AnyTool, execute: Execute, runs: Runs): AnyTool {
  const notes = new WeakMap<object, string>();

  async function* guarded(input: unknown, options: ToolExecutionOptions) {
    const { messages, abortSignal: signal, experimental_context: context } = options;
    const { run, step } = runs.ofCall(input, messages, context);
    const call = { tool: name, args: input, step };
    const { go, message } = await run.before(call, signal);
    if (!go) throw new Error(message);

    const start = performance.now();
    const finish = async (output: unknown, isError?: true) => {
      const result = { output, isError, durationMs: performance.now() - start };
      return paragraphs(message, await run.after(call, result, signal));
    };
    let output: unknown;
    try {
      const result: unknown = execute.call(tool, input, options);
      if (isStream(result)) for await (output of result) yield output;
      else yield (output = await result);
    } catch (error) {
      const note = signal?.aborted ? '' : await finish(error, true);
      throw note ? new Error(paragraphs(textOf(error), note), { cause: error }) : error;
    }
    const note = await finish(output);
    if (isObject(input)) notes.set(input, note);
  }

  // The SDK reports each value of a stream as a preliminary result, so only streams may be streams.
  const streams = Object.prototype.toString.call(execute) === '[object AsyncGeneratorFunction]';
  return {
    ...tool,
    execute: streams ? guarded : (input, options) => lastOf(guarded(input, options)),
    async toModelOutput(options) {
      // Version 5 passes the bare output, and the model would be sent null for every result.
      if (!isObject(options) || !('toolCallId' in options)) {
        throw new Error('guardTools needs version 6 or later of the `ai` package.');
      }
      const output = (await tool.toModelOutput?.(options)) ?? plainOutput(options.output);
      const note = isObject(options.input) && notes.get(options.input);
      return note ? withNote(output, note) : output;
    },
  } as AnyTool;
}

const isStream = (value: unknown): value is AsyncIterable<unknown> =>
  isObject(value) && Symbol.asyncIterator in value;

async function lastOf(values: AsyncIterable<unknown>): Promise<unknown> {
  let last: unknown;
  for await (const value of values) last = value;
  return last;
}

/** What the SDK sends for a tool that has no `toModelOutput`. */
function plainOutput(value: unknown): ModelOutput {
  if (typeof value === 'string') return { type: 'text', value };
  return { type: 'json', value: (value ?? null) as JSONValue };
}

function withNote(output: ModelOutput, text: string): ModelOutput {
  switch (output.type) {
    case 'text':
    case 'error-text':
      return { ...output, value: paragraphs(output.value, text) };
    case 'json':
    case 'error-json': {
      const type = output.type === 'json' ? 'text' : 'error-text';
      return { ...output, type, value: paragraphs(JSON.stringify(output.value), text) };
    }
    case 'content':
      return { ...output, value: [...output.value, { type: 'text', text }] };
    default:
      return output;
  }
}
