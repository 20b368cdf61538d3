import type { StopCondition, Tool, ToolSet } from 'ai';
import type { AdapterOptions } from '../run.js';
import { guardTool } from './guard-tool.js';
import { Runs } from './runs.js';

/** The context is `experimental_context` in `ai` 6, and the called tool's `toolsContext` in 7. */
export type GuardToolsOptions = AdapterOptions<unknown>;

export interface GuardedTools<Tools extends ToolSet> {
  tools: Tools;
  /** True only when the guard ends the run. List a step limit beside it. */
  stopWhen: StopCondition<Tools>;
}

/** Puts tools behind a guard, for `generateText`, `streamText` or a `ToolLoopAgent`. */
export function guardTools<Tools extends ToolSet>(
  tools: Tools,
  options: GuardToolsOptions = {},
): GuardedTools<Tools> {
  const runs = new Runs(options);
  const entries = Object.entries(tools as Record<string, Tool<unknown, unknown>>);
  const guarded = entries.map(([name, tool]) => [
    name,
    tool.execute ? guardTool(name, tool, tool.execute, runs) : tool,
  ]);

  const stopWhen: StopCondition<Tools> = async ({ steps }) => {
    const last = steps.at(-1);
    if (!last) return false;
    const { run, step } = runs.ofResult(last, steps.at(-2));
    // A call to an unknown tool, or with bad arguments, never reaches `execute`, and loops as well.
    for (const call of last.toolCalls) {
      if (!call.invalid) continue;
      const result = { output: call.error, isError: true };
      await run.after({ tool: call.toolName, args: call.input, step }, result);
    }
    return run.takeStop() !== undefined;
  };
  return { tools: Object.fromEntries(guarded) as Tools, stopWhen };
}
