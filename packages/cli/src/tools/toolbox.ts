import { messageOf } from '../base/errors.js';
import { isFields } from '../base/json.js';
import type { ToolCall, ToolDefinition } from '../base/messages.js';
import { oneLine } from '../base/printable.js';
import { asArguments, conform, hasRequired, meantName, plainName } from './conform.js';
import { failure } from './define.js';
import { OTHER_TOOLS, SHAPES, TOOL_NAMES } from './habits.js';
import type { Tool, ToolOutcome } from './tool.js';

/** Far above any tool's needs, and far below what overflows the stack when a call is logged. */
const MAX_DEPTH = 100;
const NAME_GROUPS = Object.entries(TOOL_NAMES).map(([name, others]) => [name, ...others]);

/** A call as it was meant, with the tool to run it; or as it came, with what is wrong with it. */
export type Resolved = { name: string; args: unknown } & (
  { tool: Tool; mistake?: undefined } | { tool?: undefined; mistake: ToolOutcome }
);

/** A session's tools, by name. */
export class Toolbox {
  readonly #tools: Map<string, Tool>;
  #definitions: ToolDefinition[] = [];

  constructor(tools: Tool[]) {
    this.#tools = new Map(tools.map((tool) => [tool.definition.function.name, tool]));
  }

  /** The same array for as long as the same tools are offered, so that its count is cached. */
  get definitions(): ToolDefinition[] {
    const offered = [...this.#tools.values()].filter((tool) => tool.isOffered?.() ?? true);
    const [now, before] = [offered.map((tool) => tool.definition), this.#definitions];
    const isSame = now.length === before.length && now.every((it, index) => it === before[index]);
    return isSame ? before : (this.#definitions = now);
  }

  get names(): string[] {
    return [...this.#tools.keys()];
  }

  get(name: string): Tool | undefined {
    return this.#tools.get(name);
  }

  /** Works out what a call means. Permissions, the guard and the events all see only the result. */
  resolve({ name, arguments: json }: ToolCall['function']): Resolved {
    const refuse = (args: unknown, advice: string) => ({ name, args, mistake: failure(advice) });
    let args: unknown = json;
    try {
      // OpenAI's models also know a patch as free text.
      if (!json.trimStart().startsWith('*** Begin Patch')) args = JSON.parse(json.trim() || '{}');
    } catch (error) {
      const cause = messageOf(error);
      return refuse(json, `The arguments are not valid JSON (${cause}). Send one JSON object.`);
    }
    const tooDeep = () => refuse(json, `The arguments nest over ${MAX_DEPTH} levels deep.`);
    if (isDeeper(args, MAX_DEPTH)) return tooDeep();
    const meant = this.#understand(name, args);
    // JSON text within the arguments has been parsed by now.
    if (meant) return isDeeper(meant.args, MAX_DEPTH) ? tooDeep() : meant;
    const names = this.definitions.map((definition) => definition.function.name).join(', ');
    return refuse(args, `Unknown tool "${oneLine(name, 80)}". The tools are: ${names}.`);
  }

  #understand(given: string, givenArgs: unknown): Resolved | undefined {
    const bare = this.#tools.has(given) ? given : given.replace(/^(functions|default_api)[.:]/, '');
    const name = meantName(bare, this.names, NAME_GROUPS);
    const tool = name === undefined ? undefined : this.get(name);
    if (!name || !tool) {
      const translate = OTHER_TOOLS[meantName(bare, Object.keys(OTHER_TOOLS), []) ?? ''];
      const call = isFields(givenArgs) ? translate?.(givenArgs) : undefined;
      return call && this.#understand(call.name, call.args);
    }
    const schema = tool.accepts?.() ?? tool.definition.function.parameters;
    const named = conform(asArguments(givenArgs, schema), schema);
    const call = isFields(named) && Object.hasOwn(SHAPES, name) ? SHAPES[name]?.(named) : undefined;
    if (call && call.name !== name) return this.#understand(call.name, call.args);
    const args = call ? conform(call.args, schema) : named;
    // Another name with other arguments too is more likely another tool.
    if (plainName(name) !== plainName(bare) && !hasRequired(args, schema)) return undefined;
    return { name, tool, args: tool.mend?.(args) ?? args };
  }
}

function isDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeper(inner, levels - 1));
}
