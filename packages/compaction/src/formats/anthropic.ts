/** Anthropic's Messages. One user message holds all the results of a step, and may go on with text. */
import type { ContentPart, Message, MessageSource, Tool } from '../messages.js';
import {
  callView,
  jsonOf,
  mediaView,
  replyView,
  resultView,
  revisedInput,
  textView,
  type Format,
} from './format.js';
import { checkHistory, refuseForeignRequest, refuseForeignTool } from './shapes.js';

/** As much of a block as is read. The SDK's types, its beta ones too, are kept to the entry. */
interface Block {
  type: string;
  text?: string;
  thinking?: string;
  signature?: string;
  data?: string;
  source?: { type?: string; media_type?: string; data?: string; url?: string };
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
  is_error?: boolean;
  content?: string | Block[];
  cache_control?: object | null;
}

export interface AnthropicMessage {
  role: string;
  content: string | Block[];
  source?: MessageSource;
}

/** A result, or all of a message's other blocks. */
interface Unit {
  message: AnthropicMessage;
  blocks: Block[];
  isChanged?: boolean;
}

const isResult = (block?: Block): boolean => block?.type === 'tool_result';
const isCall = (block: Block): boolean => block.type === 'tool_use';
const isThinking = ({ type }: Block): boolean =>
  type === 'thinking' || type === 'redacted_thinking';
const text = (text: string): Block => ({ type: 'text', text });

const blocksOf = (content: Block['content']): Block[] =>
  typeof content === 'string' ? (content ? [text(content)] : []) : (content ?? []);

export const anthropic: Format<AnthropicMessage, Unit, Block> = {
  split: (messages) =>
    messages.flatMap((message) => {
      const blocks = blocksOf(message.content);
      const results = blocks.filter(isResult).map((block) => ({ message, blocks: [block] }));
      const isOnlyResults = results.length > 0 && results.length === blocks.length;
      const rest = { message, blocks: blocks.filter((block) => !isResult(block)) };
      return isOnlyResults ? results : [...results, rest];
    }),

  view({ message: { role, source }, blocks }, show) {
    const shown = (some: Block[]) => some.map((block) => show(block, blockView(block)));
    const [first] = blocks;
    if (first && isResult(first)) {
      const { tool_use_id: id, content, is_error: isError } = first;
      return resultView(id, Array.isArray(content) ? shown(content) : (content ?? ''), isError);
    }
    if (role !== 'assistant') return { role, content: shown(blocks), ...(source && { source }) };
    const thoughts = blocks.filter(isThinking);
    return replyView(
      shown(blocks.filter((block) => !isThinking(block) && !isCall(block))),
      blocks.filter(isCall).map(({ id = '', name = '', input }) => callView(id, name, input)),
      thoughts.map(({ thinking = '' }) => thinking),
      thoughts.map(({ signature, data }) => signature ?? data ?? ''),
    );
  },

  text,

  create({ role, tool_call_id: tool_use_id }, content) {
    const blocks = role === 'tool' ? [{ type: 'tool_result', tool_use_id, content }] : content;
    return { message: { role: role === 'tool' ? 'user' : role, content: blocks }, blocks };
  },

  revise: (unit, message, content) => ({
    ...unit,
    blocks: revisedBlocks(unit.blocks, message, content),
    isChanged: true,
  }),

  withoutReasoning: (unit) => ({
    ...unit,
    blocks: unit.blocks.filter((block) => !isThinking(block)),
    isChanged: true,
  }),

  join(units) {
    const turns: Unit[][] = [];
    for (const [index, unit] of units.entries()) {
      const last = units[index - 1];
      const goesOn =
        last &&
        isResult(last.blocks[0]) &&
        (isResult(unit.blocks[0]) || unit.message === last.message);
      if (goesOn) turns.at(-1)?.push(unit);
      else turns.push([unit]);
    }
    return turns.flatMap((turn) => {
      const [{ message }] = turn as [Unit];
      const content = turn.flatMap(({ blocks }) => blocks);
      const isOwn = turn.every((unit) => unit.message === message && !unit.isChanged);
      if (isOwn && content.length === blocksOf(message.content).length && !message.source)
        return [message];
      return content.length > 0 ? [{ role: message.role, content }] : [];
    });
  },
};

function blockView({ cache_control, ...block }: Block): ContentPart {
  const { type, text, source } = block;
  if (type === 'text') return textView(text ?? '');
  if (source?.type === 'text') return textView(source.data ?? '');
  const isMedia = (type === 'image' || type === 'document') && source?.type !== 'content';
  return isMedia
    ? mediaView(source?.media_type ?? type, source?.data ?? source?.url)
    : textView(jsonOf(block));
}

function revisedBlocks(blocks: Block[], message: Message, content: Block[] | undefined): Block[] {
  const [first] = blocks;
  if (first && isResult(first)) {
    const output = content?.length === 1 && content[0]?.type === 'text' ? content[0].text : content;
    const marker = first.cache_control ?? lastMarker(blocksOf(first.content));
    const isLost = output !== undefined && marker && !lastMarker(blocksOf(output));
    return [
      {
        ...first,
        tool_use_id: message.tool_call_id,
        content: output ?? first.content,
        ...(isLost && { cache_control: marker }),
      },
    ];
  }
  const calls = blocks.filter(isCall);
  const revised = (block: Block): Block => {
    const call = message.tool_calls?.[calls.indexOf(block)];
    return call ? { ...block, id: call.id, input: revisedInput(block.input, call) } : block;
  };
  if (!content) return blocks.map(revised);
  const marker = lastMarker(blocks.filter((block) => !isCall(block)));
  const said = marker && !lastMarker(content) ? markingLast(content, marker) : content;
  return [...blocks.filter(isThinking), ...said, ...calls.map(revised)];
}

const lastMarker = (blocks: Block[]) =>
  blocks.findLast((block) => block.cache_control)?.cache_control;

const markingLast = (blocks: Block[], cache_control: object): Block[] =>
  blocks.map((block, at) => (at === blocks.length - 1 ? { ...block, cache_control } : block));

/**
 * A cache is found only from a marker, and `request` may stop short of the history's last one.
 * That marker then moves to its end, so there are never more than the caller set.
 */
export function withLastMarker(
  request: AnthropicMessage[],
  history: readonly AnthropicMessage[],
): AnthropicMessage[] {
  const markersIn = (messages: readonly AnthropicMessage[]) =>
    messages.flatMap(({ content }) =>
      blocksOf(content).flatMap((block) => block.cache_control ?? []),
    );
  const [own, all, last] = [markersIn(request), markersIn(history), request.at(-1)];
  const marker = all.at(-1);
  if (!marker || !last || own.length >= all.length) return request;
  return request.with(-1, { ...last, content: markingLast(blocksOf(last.content), marker) });
}

/** The system prompt always has id 0, even if there is none, so that `recall` needs only the rest. */
export function withSystem(
  history: readonly object[],
  request: { system?: string | readonly object[] },
): AnthropicMessage[] {
  refuseForeignRequest(request, 'anthropic', 'The request');
  checkHistory(history, 'anthropic');
  return [{ role: 'system', content: request.system ?? '' }, ...history] as AnthropicMessage[];
}

interface AnthropicTool {
  name?: string;
  description?: string;
  input_schema?: Record<string, unknown>;
  defer_loading?: boolean;
  cache_control?: unknown;
}

/** A deferred tool is not in the prompt. One of Anthropic's own counts as its settings. */
export function toolViews(tools: readonly object[] = []): Tool[] {
  return tools.flatMap((tool: AnthropicTool) => {
    refuseForeignTool(tool, 'anthropic', 'A tool');
    const { name = '', description, input_schema: parameters, cache_control, ...settings } = tool;
    const own = parameters ? description : jsonOf(settings);
    return tool.defer_loading
      ? []
      : [{ type: 'function', function: { name, description: own, parameters } }];
  });
}
