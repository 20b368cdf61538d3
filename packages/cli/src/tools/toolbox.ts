import type { ToolDefinition } from '../base/messages.js';
import type { Tool } from './tool.js';

/** A session's tools, by name. The definitions never change, so that a provider's cache holds. */
export class Toolbox {
  readonly definitions: ToolDefinition[];
  readonly #tools: Map<string, Tool>;

  constructor(tools: Tool[]) {
    this.definitions = tools.map((tool) => tool.definition);
    this.#tools = new Map(tools.map((tool) => [tool.definition.function.name, tool]));
  }

  get names(): string[] {
    return [...this.#tools.keys()];
  }

  get(name: string): Tool | undefined {
    return this.#tools.get(name);
  }
}
