import type { AssistantMessage, ContentPart, Message, ToolCall } from '../../base/messages.js';
import { amountOf, fieldsOf, parseJson, type Fields } from '../../base/json.js';
import type { EffortLevel, ModelRequest } from '../model.js';
import { CACHE_REMEDIES, markLast, withCacheMarkers } from '../prompt/cache.js';
import { EFFORT_REMEDIES, levelFor, outputLimit } from '../prompt/effort.js';
import {
  IMAGE_REMEDIES,
  NEWEST_IMAGES,
  OLDER_IMAGES,
  partsOf,
  placeImages,
  type Turn,
} from '../prompt/images.js';
import { Prefix, VOID_REASONING } from '../prompt/prefix.js';
import { REFUSED_TOOL, wireFunction, wireId, wireTools, withUniqueIds } from '../prompt/tools.js';
import type { Dialect, Protocol } from '../protocol.js';
import type { Remedy } from '../quirks.js';
import { isThinking, MessagesDraft } from './draft.js';

interface WireMessage {
  role: 'user' | 'assistant';
  content: Fields[];
}

/** The protocol requires a limit, and few models that are in no table take a higher one. */
const USUAL_OUTPUT_LIMIT = 32_000;
const LEAST_BUDGET = 1024;
const BUDGETS: Partial<Record<EffortLevel, number>> = {
  low: 2048,
  high: 16_384,
  xhigh: 24_576,
  max: 30_720,
};
const MEDIUM_BUDGET = 8192;

const WANTS_THINKING = /must start with a thinking|expected .thinking|thinking.*passed back/is;
const REMEDIES: Remedy[] = [
  VOID_REASONING,
  REFUSED_TOOL,
  ...CACHE_REMEDIES,
  ...IMAGE_REMEDIES,
  { when: /eager_input_streaming/, add: ['no-eager_input_streaming'] },
  { when: /tool.choice/i, add: ['no-tool_choice'] },
  { when: WANTS_THINKING, add: ['unbound-reasoning'] },
  {
    when: WANTS_THINKING,
    add: ['thinking-opens-turn'],
    warning:
      'Reasoning is switched off until your next message: this model cannot begin to think in the middle of a turn.',
  },
  ...EFFORT_REMEDIES,
  { when: /\bdisplay\b/, add: ['no-reasoning-summary'] },
  { when: /adaptive/, add: ['thinking-budget'] },
  { when: /adaptive/, remove: 'thinking-budget' },
  { when: /output_config/, add: ['no-effort'] },
  { when: /max_tokens/, add: ['short-replies'] },
  {
    when: /thinking.{0,40}not (supported|permitted)|(not support|unsupported|unknown|unrecognized).{0,40}thinking/is,
    add: ['no-reasoning-option', 'no-effort'],
    warning: 'The server takes no reasoning settings for this model, so it may not reason.',
  },
  NEWEST_IMAGES,
  { ...VOID_REASONING, when: /thinking/i },
  OLDER_IMAGES,
];

/** Anthropic's Messages. */
export const messages: Protocol<Fields> = {
  remedies: REMEDIES,
  send: (client, body, signal) => client.post('/messages', { body, signal }),
  draft: (_, listeners) => new MessagesDraft(listeners),
  toolChoiceMissesCache: () => true,

  write(request, dialect) {
    const { model, extra, quirks } = dialect;
    const prefix = new Prefix('messages', dialect, request.messages);
    const system = prefix.add(
      request.messages.flatMap(({ role, content }) => (role === 'system' ? partsOf(content) : [])),
    );
    // Without eager streaming, a long call is held back until it is whole, and looks like silence.
    const eager = !quirks.has('no-eager_input_streaming') && { eager_input_streaming: true };
    const tools = prefix.add(
      wireTools(request.tools, quirks).map(({ parameters, ...tool }) => ({
        ...tool,
        input_schema: parameters,
        ...eager,
      })),
    );
    const wire = wireMessages(request.messages, dialect, prefix);
    const isMarked = !quirks.has('no-cache_control');
    const hasChoice = request.toolChoice && tools.length > 0 && !quirks.has('no-tool_choice');
    const body = {
      ...extra,
      ...thinkingAndLimit(request, dialect, wire),
      ...(system.length > 0 && { system: isMarked ? markLast(system) : system }),
      ...(tools.length > 0 && { tools }),
      ...(hasChoice && { tool_choice: { type: request.toolChoice } }),
      model,
      stream: true,
      messages: isMarked ? withCacheMarkers(wire) : wire,
    };
    return { body, prefix };
  },
};

/** They go together, as thinking counts towards `max_tokens`. */
function thinkingAndLimit(request: ModelRequest, dialect: Dialect, wire: WireMessage[]): Fields {
  const { traits, quirks, extra } = dialect;
  const level = levelFor(request.effort, dialect);
  const cannotThink =
    traits.efforts?.length === 0 ||
    quirks.has('no-reasoning-option') ||
    (quirks.has('thinking-opens-turn') && isInTurnWithoutThinking(wire));
  const ceiling = amountOf(extra.max_tokens) ?? traits.maxOutputTokens ?? USUAL_OUTPUT_LIMIT;
  const limit = Math.min(ceiling, outputLimit(request, dialect, !cannotThink && level !== 'off'));
  if (cannotThink || (extra.thinking && !level)) return { max_tokens: limit };
  if (level === 'off') return { max_tokens: limit, thinking: { type: 'disabled' } };

  if (quirks.has('thinking-budget')) {
    // Another budget would miss the cache, so it is one that fits even a window that is nearly full.
    const wanted = Math.min(
      (level && BUDGETS[level]) ?? MEDIUM_BUDGET,
      (traits.contextWindow ?? Infinity) / 8,
    );
    const budget = Math.max(LEAST_BUDGET, Math.floor(Math.min(wanted, limit - LEAST_BUDGET)));
    return {
      max_tokens: Math.max(limit, budget + 1),
      thinking: { type: 'enabled', budget_tokens: budget },
    };
  }
  return {
    max_tokens: limit,
    thinking: {
      type: 'adaptive',
      ...(!quirks.has('no-reasoning-summary') && { display: 'summarized' }),
    },
    ...(level && { output_config: { ...fieldsOf(extra.output_config), effort: level } }),
  };
}

/** A turn runs from a message of the user's through all the calls and results that follow it. */
function isInTurnWithoutThinking(wire: WireMessage[]): boolean {
  const start = wire.findLastIndex(
    ({ role, content }) => role === 'user' && content[0]?.type !== 'tool_result',
  );
  const opening = wire[start + 1]?.content[0];
  return opening !== undefined && !isThinking(opening);
}

/** Roles alternate, so the results of a reply's calls and any words after them are one message. */
function wireMessages(
  history: readonly Message[],
  dialect: Dialect,
  prefix: Prefix,
): WireMessage[] {
  const wire: WireMessage[] = [];
  for (const turn of placeImages(withUniqueIds(history), dialect, true)) {
    if (turn.role === 'system') continue;
    const role = turn.role === 'assistant' ? 'assistant' : 'user';
    const blocks = prefix.add(
      turn.role === 'assistant' ? blocksOfReply(turn, dialect, prefix) : blocksOf(turn),
    );
    const last = wire.at(-1);
    if (last?.role === role) last.content.push(...blocks);
    else if (blocks.length > 0) wire.push({ role, content: [...blocks] });
  }
  return wire;
}

function blocksOf(turn: Turn): Fields[] {
  const parts = partsOf(turn.content).map(wirePart);
  const content = parts.length > 0 ? parts : [{ type: 'text', text: '(empty)' }];
  if (turn.role !== 'tool') return content;
  return [{ type: 'tool_result', tool_use_id: wireId(turn.tool_call_id), content }];
}

function wirePart(part: ContentPart): Fields {
  if (part.type === 'text') return part;
  const { url } = part.image_url;
  const data = url.slice(url.indexOf(',') + 1);
  return { type: 'image', source: { type: 'base64', media_type: part.facts.mediaType, data } };
}

function blocksOfReply(message: AssistantMessage, { quirks }: Dialect, prefix: Prefix): Fields[] {
  const { blocks, isValid } = prefix.nativeOf(message);
  const calls = (message.tool_calls ?? []).map(wireCall);
  if (isValid && blocks.length > 0) {
    return blocks.map((block) =>
      block.type === 'tool_use' ? { ...block, ...calls.shift() } : block,
    );
  }
  const isUnbound = ({ signature, data }: Fields) =>
    quirks.has('unbound-reasoning') || !(signature || data);
  return [...blocks.filter(isThinking).filter(isUnbound), ...partsOf(message.content), ...calls];
}

function wireCall({ id, function: call }: ToolCall): Fields {
  const { name, arguments: input } = wireFunction(call);
  return { type: 'tool_use', id: wireId(id), name, input: parseJson(input) };
}
