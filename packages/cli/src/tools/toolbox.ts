import { messageOf } from '../base/errors.js';
import type { ToolCall, ToolDefinition } from '../base/messages.js';
import { oneLine } from '../base/printable.js';
import type { Tool, ToolOutcome } from './tool.js';

/** Far above any tool's needs, and far below what overflows the stack when a call is logged. */
const MAX_DEPTH = 100;

type Resolved = { args: unknown } & (
  { tool: Tool; mistake?: undefined } | { tool?: undefined; mistake: ToolOutcome }
);

/** A session's tools, by name. The definitions never change, so that a provider's cache holds. */
export class Toolbox {
  readonly definitions: ToolDefinition[];
  readonly #tools: Map<string, Tool>;

  constructor(tools: Tool[]) {
    this.definitions = tools.map((tool) => tool.definition);
    this.#tools = new Map(tools.map((tool) => [tool.definition.function.name, tool]));
  }

  get(name: string): Tool | undefined {
    return this.#tools.get(name);
  }

  /** The tool and the arguments of a call, or else what to tell the model. */
  resolve({ name, arguments: json }: ToolCall['function']): Resolved {
    const mistake = (output: string) => ({ output, summary: output, isError: true });
    let args: unknown;
    try {
      args = JSON.parse(json.trim() || '{}');
    } catch (error) {
      const advice = `The arguments are not valid JSON (${messageOf(error)}). Send one JSON object.`;
      return { args: json, mistake: mistake(advice) };
    }
    if (isDeeper(args, MAX_DEPTH)) {
      return { args: json, mistake: mistake(`The arguments nest over ${MAX_DEPTH} levels deep.`) };
    }
    const tool = this.get(name);
    if (tool) return { args, tool };
    const names = [...this.#tools.keys()].join(', ');
    return {
      args,
      mistake: mistake(`Unknown tool "${oneLine(name, 80)}". The tools are: ${names}.`),
    };
  }
}

function isDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeper(inner, levels - 1));
}
