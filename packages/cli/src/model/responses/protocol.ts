import type OpenAI from 'openai';
import type { AssistantMessage, ContentPart, ToolCall } from '../../base/messages.js';
import { fieldsOf, type Fields } from '../../base/json.js';
import type { ModelRequest } from '../model.js';
import { CACHE_REMEDIES } from '../prompt/cache.js';
import { EFFORT_REMEDIES, levelFor, outputLimit } from '../prompt/effort.js';
import {
  IMAGE_REMEDIES,
  NEWEST_IMAGES,
  OLDER_IMAGES,
  placeImages,
  type Turn,
} from '../prompt/images.js';
import { Prefix, VOID_REASONING } from '../prompt/prefix.js';
import {
  REFUSED_TOOL,
  TOO_MANY_TOOLS,
  wireFunction,
  wireId,
  wireTools,
  withUniqueIds,
} from '../prompt/tools.js';
import type { Dialect, Protocol } from '../protocol.js';
import type { Remedy } from '../quirks.js';
import { ResponsesDraft } from './draft.js';

type Item = OpenAI.Responses.ResponseInputItem;
type Body = OpenAI.Responses.ResponseCreateParamsStreaming;

const LEAST_OUTPUT_LIMIT = 16;

const REMEDIES: Remedy[] = [
  VOID_REASONING,
  REFUSED_TOOL,
  TOO_MANY_TOOLS,
  ...CACHE_REMEDIES,
  {
    when: /output of tool call|image.*(tool|function).*output|\.output\b/is,
    add: ['no-images-in-results'],
  },
  ...IMAGE_REMEDIES,
  { when: /max_output_tokens/, add: ['no-output-limit'] },
  { when: /tool.choice/i, add: ['no-tool_choice'] },
  // OpenAI gives summaries only to organisations that it has verified.
  { when: /summar/i, add: ['no-reasoning-summary'] },
  ...EFFORT_REMEDIES,
  { when: /encrypted.content|\binclude\b/i, add: ['no-include'] },
  {
    when: /(unsupported|unknown|unrecognized).*\breasoning\b|\breasoning\b.*not (supported|permitted)/is,
    add: ['no-reasoning-option', 'no-effort'],
    warning: 'The server takes no reasoning settings for this model, so it may not reason.',
  },
  NEWEST_IMAGES,
  { ...VOID_REASONING, when: /reasoning/i },
  OLDER_IMAGES,
];

/** OpenAI's Responses, with nothing stored on the server: the history holds it all. */
export const responses: Protocol<Body> = {
  remedies: REMEDIES,
  send: (client, body, signal) => client.responses.create(body, { signal }),
  draft: (body, listeners) => new ResponsesDraft(listeners, body.max_output_tokens ?? undefined),
  toolChoiceMissesCache: () => true,

  write(request, dialect) {
    const { model, extra, quirks } = dialect;
    const { messages, toolChoice, maxTokens, cacheKey } = request;
    const prefix = new Prefix('responses', dialect, messages);
    const system = messages.flatMap(({ role, content }) => (role === 'system' ? content : []));
    const instructions = prefix.add(system.join('\n\n'));
    // Unless told that they are not strict, models fill in every optional argument.
    const tools = prefix.add(
      wireTools(request.tools, quirks).map((tool) => ({
        type: 'function' as const,
        ...tool,
        strict: false,
      })),
    );
    const turns = placeImages(
      withUniqueIds(messages),
      dialect,
      !quirks.has('no-images-in-results'),
    );
    const input = turns.flatMap((turn) => prefix.add(itemsFor(turn, prefix)));

    const reasoning = reasoningFor(request, dialect);
    const body: Body = {
      ...(reasoning && !quirks.has('no-include') && { include: ['reasoning.encrypted_content'] }),
      ...(!quirks.has('no-prompt_cache_key') && { prompt_cache_key: cacheKey?.slice(-64) }),
      store: false,
      ...extra,
      ...(reasoning && { reasoning }),
      ...(tools.length > 0 && { tools }),
      model,
      stream: true,
      instructions: instructions || undefined,
      input,
    };
    if (toolChoice && tools.length > 0 && !quirks.has('no-tool_choice'))
      body.tool_choice = toolChoice;
    if (maxTokens !== undefined && !quirks.has('no-output-limit')) {
      const reasons = reasoning !== undefined && reasoning.effort !== 'none';
      body.max_output_tokens = Math.max(LEAST_OUTPUT_LIMIT, outputLimit(request, dialect, reasons));
    }
    return { body, prefix };
  },
};

function reasoningFor({ effort }: ModelRequest, dialect: Dialect): OpenAI.Reasoning | undefined {
  const { traits, quirks, extra } = dialect;
  if (traits.efforts?.length === 0 || quirks.has('no-reasoning-option')) return undefined;
  const own = fieldsOf(extra.reasoning);
  // Some of the models that can do without reasoning do so unless they are told otherwise.
  const usual = traits.efforts?.includes('off') && !own.effort ? 'medium' : undefined;
  const level = levelFor(effort ?? usual, dialect);
  return {
    ...(level !== 'off' && !quirks.has('no-reasoning-summary') && { summary: 'auto' }),
    ...own,
    ...(level && { effort: level === 'off' ? 'none' : level }),
  };
}

function itemsFor(turn: Turn, prefix: Prefix): Item[] {
  if (turn.role === 'system') return [];
  if (turn.role === 'assistant') return itemsOfReply(turn, prefix);
  const content = typeof turn.content === 'string' ? turn.content : turn.content.map(wirePart);
  if (turn.role === 'user') return [{ type: 'message', role: 'user', content }];
  return [{ type: 'function_call_output', call_id: wireId(turn.tool_call_id), output: content }];
}

function wirePart(part: ContentPart) {
  return part.type === 'text'
    ? ({ type: 'input_text', text: part.text } as const)
    : ({ type: 'input_image', image_url: part.image_url.url, detail: 'auto' } as const);
}

function itemsOfReply(message: AssistantMessage, prefix: Prefix): Item[] {
  const { blocks, isValid } = prefix.nativeOf(message);
  const calls = (message.tool_calls ?? []).map(wireCall);
  if (isValid && blocks.length > 0) {
    return asItems(
      blocks.map((item) => (item.type === 'function_call' ? { ...item, ...calls.shift() } : item)),
    );
  }

  // An item's id ties it to the reasoning before it, so these have none. Plain reasoning is not bound.
  const plain = blocks.filter(
    ({ type, encrypted_content }) => type === 'reasoning' && !encrypted_content,
  );
  const { phase } = blocks.findLast(({ type }) => type === 'message') ?? {};
  const { content } = message;
  const said = content?.trim() ? [{ type: 'message', role: 'assistant', content, phase }] : [];
  return asItems([...plain, ...said, ...calls]);
}

/** The server's own items go back whatever fields they have. */
const asItems = (items: Fields[]) => items as unknown as Item[];

function wireCall({ id, function: call }: ToolCall) {
  return { type: 'function_call', call_id: wireId(id), ...wireFunction(call) };
}
