import { Refusal } from './refusal.js';

const MAX_TOOLS = 128;

export const hasTopLevelUnion = (schema: object): boolean =>
  ['oneOf', 'anyOf', 'allOf'].some((keyword) => keyword in schema);

function lacksItems(schema: unknown): boolean {
  if (typeof schema !== 'object' || schema === null) return false;
  if ('type' in schema && schema.type === 'array' && !('items' in schema)) return true;
  return Object.values(schema).some(lacksItems);
}

/** OpenAI's rules for functions, on both of its protocols. */
export function checkOpenAiTools(tools: { name?: string; parameters?: object | null }[]): void {
  if (tools.length > MAX_TOOLS) {
    const message = `Invalid 'tools': array too long. Expected an array with maximum length ${MAX_TOOLS}, but got an array with length ${tools.length} instead.`;
    throw new Refusal(message, 'array_above_max_length');
  }
  for (const { name, parameters } of tools) {
    const invalid = (why: string) =>
      new Refusal(`Invalid schema for function '${name}': ${why}.`, 'invalid_function_parameters');
    if (lacksItems(parameters)) throw invalid('array schema missing items');
    if (hasTopLevelUnion(parameters ?? {})) {
      throw invalid("schema must not have 'oneOf'/'anyOf'/'allOf' at the top level");
    }
  }
}
