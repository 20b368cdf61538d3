import type { JSONValue, Tool, ToolExecutionOptions } from 'ai';
import { textOf } from '../../detector/fingerprint/serialize.js';
import { paragraphs } from '../run.js';
import { isObject, type Runs } from './runs.js';
import { failureText } from './transcript.js';

type AnyTool = Tool<unknown, unknown>;
type Execute = NonNullable<AnyTool['execute']>;
type ModelOutput = Awaited<ReturnType<NonNullable<AnyTool['toModelOutput']>>>;

const UNAPPROVED =
  'This call was not run, because it seemed to continue a loop and nobody approved it.';

/**
 * The same tool behind the guard. Its output keeps its type: a note is added only to what the
 * model sees, and a call that may not run ends as a tool error.
 */
export function guardTool(name: string, tool: AnyTool, execute: Execute, runs: Runs): AnyTool {
  const notes = new WeakMap<object, string>();
  const unapproved = new WeakSet<object>();

  async function* guarded(input: unknown, options: ToolExecutionOptions) {
    const signal = options.abortSignal;
    const { run, step } = runs.ofCall(input, options);
    const call = { tool: name, args: input, step };
    const { go, message } = await run.before(call, signal);
    if (!go) throw new Error(message);
    if (isObject(input) && unapproved.has(input)) throw new Error(UNAPPROVED);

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
      const note = signal?.aborted ? '' : await finish(failureText(error), true);
      throw note ? new Error(paragraphs(textOf(error), note), { cause: error }) : error;
    }
    const note = await finish(output);
    if (isObject(input)) notes.set(input, note);
  }

  // Nobody is asked to approve a call that is then skipped, and the run goes on to where it can stop.
  const needsApproval: AnyTool['needsApproval'] = async (input, options) => {
    const own = tool.needsApproval;
    if (!(typeof own === 'function' ? await own(input, options) : own)) return false;
    const { run, step } = runs.ofCall(input, options);
    if (!isObject(input) || !run.objectsTo({ tool: name, args: input, step })) return true;
    unapproved.add(input);
    return false;
  };

  // The SDK reports each value of a stream as a preliminary result, so only streams may be streams.
  const streams = Object.prototype.toString.call(execute) === '[object AsyncGeneratorFunction]';
  return {
    ...tool,
    ...(tool.needsApproval && { needsApproval }),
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
