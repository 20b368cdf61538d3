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
  durationMs?: number | undefined;
}
