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

/** Arguments under another name would pass every rule unread, and make all calls look alike. */
export function assertCall(call: unknown): void {
  const { tool } = (call ?? {}) as Partial<ToolCall>;
  if (typeof tool !== 'string') {
    throw new TypeError('A call is { tool, args }, and its "tool" must be the name of the tool.');
  }
  const keys = Object.keys(call as object);
  const stray = !keys.includes('args') && keys.find((key) => ARGUMENTS.test(key));
  if (stray) throw new TypeError(`A call is { tool, args }: pass "${stray}" as "args".`);
}

/** Output under another name would make all results look alike. */
export function assertResult(result: unknown): void {
  // An error, a promise or a response has no fields of its own to give it away.
  const isRecord = Object.prototype.toString.call(result) === '[object Object]';
  if (typeof result !== 'object' || result === null || !(isRecord || 'output' in result)) {
    throw new TypeError('A result is { output }: pass what the tool gave back as "output".');
  }
  const stray =
    !('output' in result) && Object.keys(result).find((key) => !RESULT_FIELDS.includes(key));
  if (stray)
    throw new TypeError(`A result is { output }: this one has "${stray}" and no "output".`);
  if (typeof ((result as ToolResult).world ?? '') !== 'string') {
    throw new TypeError('The "world" of a result must be a string.');
  }
}
