/**
 * Tells the formats of messages apart. Their types are so alike that one often passes for another,
 * and would then be counted at a fraction of its size and lose its results.
 */

type Fields = Record<string, unknown>;

/** How an error names each format, and what it advises. */
const FORMATS = {
  chat: ['chat completions', 'Use @longhaul/compaction itself.'],
  anthropic: ["Anthropic's Messages", 'Use @longhaul/compaction/anthropic.'],
  responses: ["OpenAI's Responses", 'Use @longhaul/compaction/responses.'],
  'ai-sdk': ['the AI SDK', 'Use @longhaul/compaction/ai-sdk.'],
  langchain: ['LangChain', 'Use @longhaul/compaction/langchain.'],
  gemini: [
    'Gemini',
    "No entry reads it: use Gemini's chat completions, or @longhaul/compaction/ai-sdk.",
  ],
  converse: [
    "Bedrock's Converse",
    'No entry reads it: use @longhaul/compaction/anthropic or /ai-sdk.',
  ],
} as const;

export type FormatName = keyof typeof FORMATS;

const ITEM = /_call(_output|_result)?$|^(reasoning|item_reference|mcp_\w+)$/;

/** Undefined for what several formats share, such as a message of plain text. */
function formatOfMessage(message: Fields): FormatName | undefined {
  const { role, type, content, parts, toolInvocations } = message;
  if (role === undefined) {
    if ('lc' in message || 'lc_kwargs' in message) return 'langchain';
    if (type === 'human' || type === 'ai') return 'langchain';
    if (ITEM.test(String(type))) return 'responses';
  }
  if (message.tool_calls || message.tool_call_id || message.function_call) return 'chat';
  if (Array.isArray(toolInvocations) && toolInvocations.length > 0) return 'ai-sdk';
  if (Array.isArray(parts)) {
    // Beside content, `parts` is a field of the caller's own, unless it holds the only copy of a call.
    const types = parts.map((part?: Fields) => part?.type);
    if (types.some((type) => String(type).startsWith('tool-'))) return 'ai-sdk';
    if (!content && parts.length > 0) return types.some(Boolean) ? 'ai-sdk' : 'gemini';
  }
  return Array.isArray(content) ? content.map(formatOfPart).find(Boolean) : undefined;
}

function formatOfPart(part: Fields | null): FormatName | undefined {
  if (part?.toolUse || part?.toolResult) return 'converse';
  const type = String(part?.type);
  if (type === 'image_url') return 'chat';
  if (type === 'tool_use' || type === 'tool_result') return 'anthropic';
  if (type.startsWith('tool-') || (type === 'image' && part?.image)) return 'ai-sdk';
  return /^(input_(text|image|file)|output_text)$/.test(type) ? 'responses' : undefined;
}

function formatOfTool(tool: Fields): FormatName | undefined {
  if (tool.function || tool.custom) return 'chat';
  if (tool.input_schema) return 'anthropic';
  if (tool.inputSchema) return 'ai-sdk';
  if (tool.functionDeclarations) return 'gemini';
  return tool.type === 'function' && tool.name ? 'responses' : undefined;
}

/** By the field that holds its history or its system prompt. */
function formatOfRequest(request: Fields): FormatName | undefined {
  if (request.contents) return 'gemini';
  if (request.input || request.instructions) return 'responses';
  return request.system ? 'anthropic' : undefined;
}

const refusing =
  (formatOf: (value: Fields) => FormatName | undefined) =>
  (value: unknown, own: FormatName, place: string | number): void => {
    const format = typeof value === 'object' && value ? formatOf(value as Fields) : undefined;
    if (format === undefined || format === own) return;
    const [name, advice] = FORMATS[format];
    const subject = typeof place === 'number' ? `history[${place}]` : place;
    throw new TypeError(
      `${subject} is in the format of ${name}, not of ${FORMATS[own][0]}. ${advice}`,
    );
  };

/** Each throws a `TypeError` that names the right entry, if the value is of another format. */
export const refuseForeignMessage = refusing(formatOfMessage);
export const refuseForeignTool = refusing(formatOfTool);
export const refuseForeignRequest = refusing(formatOfRequest);

/** For the entries whose messages the compactor sees only after they were translated. */
export function checkHistory(history: unknown, own: 'anthropic' | 'responses'): void {
  if (!Array.isArray(history)) throw new TypeError('history must be an array.');
  for (const [index, item] of (history as (Fields | null)[]).entries()) {
    refuseForeignMessage(item, own, index);
    const { role, content, type, id } = item ?? {};
    const hasContent =
      typeof content === 'string' || (Array.isArray(content) && content.every(Boolean));
    const isValid = role === undefined ? own === 'responses' && (type ?? id) : hasContent;
    if (!isValid)
      throw new TypeError(`history[${index}] is not in the format of ${FORMATS[own][0]}.`);
  }
}
