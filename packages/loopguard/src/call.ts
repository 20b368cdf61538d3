/** One request of the model to run a tool. */
export interface ToolCall {
  tool: string;
  /** As the model gave them: usually a JSON object, but any value is accepted. */
  args: unknown;
  /** The model call that asked for it. Calls that share a step are parallel. */
  step?: number | undefined;
}

/** What a tool gave back. */
export interface ToolResult {
  /** Text, or any value that the caller would turn into JSON for the model. */
  output: unknown;
  /** Leave it out if the tool does not say: failure is then judged from the output. */
  isError?: boolean | undefined;
  /** How long the call took. One that took long is judged by the time, as a wait is. */
  durationMs?: number | undefined;
  /**
   * A fingerprint of what the agent works on, as the call left it, such as a hash of its files.
   * Equal states must give equal text. Leave it out whenever it is not known.
   */
  world?: string | undefined;
}

const ARGUMENTS = /input|arg|param|payload|command|cmd|path/i;
const RESULT_FIELDS = ['isError', 'durationMs', 'world'];

/** The names of the fields that hold something. */
const filled = (value: object): string[] =>
  Object.entries(value as Record<string, unknown>)
    .filter(([, field]) => field !== undefined && field !== null && !isEmptyObject(field))
    .map(([key]) => key);

const isEmptyObject = (value: object) =>
  Object.prototype.toString.call(value) === '[object Object]' && Object.keys(value).length === 0;

/** Arguments under another name would pass every rule unread, and make all calls look alike. */
export function assertCall(call: unknown): void {
  const { tool } = (call ?? {}) as Partial<ToolCall>;
  if (typeof tool !== 'string') {
    throw new TypeError('A call is { tool, args }, and its "tool" must be the name of the tool.');
  }
  const keys = Object.keys(call as object);
  const stray = !keys.includes('args') && filled(call as object).find((key) => ARGUMENTS.test(key));
  if (stray) throw new TypeError(`A call is { tool, args }: pass "${stray}" as "args".`);
}

/** Output under another name would make all results look alike. A failure may have it as `error`. */
export function readResult(result: unknown): ToolResult {
  // An error, a promise or a response has no fields of its own to give it away.
  const isRecord = Object.prototype.toString.call(result) === '[object Object]';
  if (typeof result !== 'object' || result === null || !(isRecord || 'output' in result)) {
    throw new TypeError('A result is { output }: pass what the tool gave back as "output".');
  }
  const given = result as ToolResult;
  const read =
    'output' in result || !given.isError || !('error' in result)
      ? given
      : { ...given, output: result.error };
  const stray = !('output' in read) && filled(read).find((key) => !RESULT_FIELDS.includes(key));
  if (stray)
    throw new TypeError(`A result is { output }: this one has "${stray}" and no "output".`);
  if (typeof (read.world ?? '') !== 'string') {
    throw new TypeError('The "world" of a result must be a string.');
  }
  return read;
}
