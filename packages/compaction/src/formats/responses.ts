/**
 * OpenAI's Responses, also as the Agents SDK spells its items. A reply is a run of items: reasoning,
 * messages, calls, and the work of OpenAI's own tools.
 */
import type { ContentPart, Message, MessageSource, Tool, ToolCall } from '../messages.js';
import {
  callView,
  jsonOf,
  mediaView,
  replyView,
  resultView,
  revisedInput,
  textView,
  type Format,
  type Show,
  type View,
} from './format.js';
import { checkHistory, refuseForeignRequest, refuseForeignTool } from './shapes.js';

/** As much of an item, or of a part of one, as is read. */
export interface Item {
  type?: string;
  id?: string;
  role?: string;
  source?: MessageSource;
  content?: string | Item[];
  text?: string;
  refusal?: string;
  phase?: string;
  summary?: Item[];
  encrypted_content?: string | null;
  call_id?: string;
  callId?: string;
  name?: string;
  arguments?: string;
  input?: string;
  output?: string | Item | Item[];
  [field: string]: unknown;
}

/** A reply, or any other item alone. */
interface Unit {
  items: Item[];
  /** The reasoning without which the ids of these items are refused. */
  needs?: Item | undefined;
}

const CALL = /^(function|custom_tool|computer|shell|local_shell|apply_patch)_call$/;
/** Where the calls of built-in tools have their input. */
const PAYLOADS = ['operation', 'action', 'actions'];
/** A screenshot can give way only to another. */
const BLANK_SCREEN =
  'data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAQAAAC1HAwCAAAAC0lEQVR42mNkYAAAAAYAAjCB0C8AAAAASUVORK5CYII=';

const isCall = ({ type = '' }: Item): boolean => CALL.test(type);
const isOutput = ({ type = '' }: Item): boolean => /_call_(output|result)$/.test(type);
const isReasoning = ({ type }: Item): boolean => type === 'reasoning';
const isOfReply = (item: Item): boolean =>
  item.role ? item.role === 'assistant' : !isOutput(item);
const mayLoseId = ({ role, type = '' }: Item): boolean =>
  Boolean(role) || /^(function|custom_tool|apply_patch|shell)_call$/.test(type);
const idFieldOf = (item: Item) =>
  'callId' in item ? 'callId' : 'call_id' in item ? 'call_id' : 'id';
const text = (text: string): Item => ({ type: 'input_text', text });

export const responses: Format<Item, Unit, Item> = {
  split(items) {
    const units: Unit[] = [];
    let reasoning: Item | undefined;
    for (const [index, item] of items.entries()) {
      const before = items[index - 1];
      // A call after an output may be one of several, each of which was answered as it came.
      if (isReasoning(item) || (item.role && !(before && isOfReply(before)))) {
        reasoning = isReasoning(item) ? item : undefined;
      }
      if (!(before && isOfReply(before) && isOfReply(item))) units.push({ items: [] });
      const unit = units.at(-1) as Unit;
      unit.items.push(item);
      if (isOfReply(item)) unit.needs = reasoning;
    }
    return units;
  },

  view({ items }, show) {
    const [first = {}] = items;
    if (isOfReply(first)) return viewOfReply(items, show);
    const { role = 'tool', source, content, output = '' } = first;
    if (role !== 'tool') return { role, content: shown(content, show), ...(source && { source }) };
    const answer = typeof output === 'string' ? output : shown(output, show);
    return resultView(first[idFieldOf(first)], answer, first.status === 'failed');
  },

  text,

  create({ role, tool_call_id: call_id }, content) {
    if (role === 'assistant') return { items: [spoken(content)] };
    const item = role === 'tool' ? { call_id, output: textIn(content) } : { role, content };
    return { items: [item] };
  },

  revise(unit, message, content) {
    const [first = {}] = unit.items;
    if (isOfReply(first)) return { ...unit, items: revisedReply(unit.items, message, content) };
    const { source, ...item } = first;
    if (item.role) return { items: [{ ...item, content: content ?? item.content }] };
    const output = content ? revisedOutput(item, content) : item.output;
    return { items: [{ ...item, [idFieldOf(item)]: message.tool_call_id, output }] };
  },

  withoutReasoning(unit) {
    const items = unit.items.filter((item) => !isReasoning(item));
    // OpenAI ignores voided reasoning, but refuses an id that comes without it.
    return items.some((item) => item.id && !mayLoseId(item)) ? unit : { ...unit, items };
  },

  join(units) {
    const all = units.flatMap(({ items }) => items);
    const sent = new Set(all.filter(isReasoning));
    const callOf = (id?: string) =>
      all.find((item) => isCall(item) && item[idFieldOf(item)] === id);
    return units.flatMap(({ items, needs }) =>
      items.map((item) => {
        // Only a result that the compactor wrote has neither.
        if (!item.type && !item.role) return answerTo(callOf(item.call_id) ?? {}, item);
        const { id, ...anonymous } = item;
        return id && needs && !sent.has(needs) && mayLoseId(item) ? anonymous : item;
      }),
    );
  },
};

const partsOf = (content: Item['output']): Item[] =>
  typeof content === 'string' ? (content ? [text(content)] : []) : [content ?? []].flat();

const shown = (content: Item['output'], show: Show<Item>): ContentPart[] =>
  partsOf(content).map((part) => show(part, partView(part)));

function partView(part: Item): ContentPart {
  const { type = '', id, status, providerData, ...rest } = part;
  const words = part.text ?? part.refusal;
  if (typeof words === 'string') return textView(words);
  const data = [part.image_url, part.image, part.file_data, part.file, part.data, part.result];
  const url = data.find((value) => typeof value === 'string');
  if (/image|screenshot/.test(type)) return mediaView('image', url);
  return /(^|_)(file|audio)$/.test(type)
    ? mediaView('file', url)
    : textView(jsonOf({ type: part.type, ...rest }));
}

function viewOfReply(items: Item[], show: Show<Item>): View {
  const said = items.filter((item) => !isReasoning(item) && !isCall(item));
  const thoughts = items.filter(isReasoning);
  return replyView(
    said.flatMap((item) => shown(item.role ? item.content : item, show)),
    items.filter(isCall).map(viewOfCall),
    thoughts.map(({ summary = [], content }) => textIn([...summary, ...partsOf(content)])),
    thoughts.map((item) => item.encrypted_content ?? jsonOf(item.providerData ?? item.id)),
  );
}

function viewOfCall(call: Item): ToolCall & { isBuiltIn?: true } {
  const { type = '', name = type.replace(/_call$/, ''), arguments: json, input } = call;
  const id = call[idFieldOf(call)] ?? '';
  if (json !== undefined) return { id, type: 'function', function: { name, arguments: json } };
  if (input !== undefined) return { id, type: 'custom', custom: { name, input } };
  return { ...callView(id, name, call[payloadFieldOf(call)]), isBuiltIn: true };
}

const payloadFieldOf = (call: Item): string => PAYLOADS.find((field) => call[field]) ?? 'action';

const isWords = (part: Item): boolean => typeof (part.text ?? part.refusal) === 'string';
const textIn = (parts: Item[]): string =>
  parts.flatMap((part) => part.text ?? part.refusal ?? []).join('\n');

/** The one form of an assistant's message that both the API and the Agents SDK take. */
const spoken = (parts: Item[], phase?: string): Item => ({
  type: 'message',
  role: 'assistant',
  status: 'completed',
  ...(phase && { phase }),
  content: [{ type: 'output_text', text: textIn(parts), annotations: [] }],
});

function revisedReply(items: Item[], message: Message, content: Item[] | undefined): Item[] {
  const calls = items.filter(isCall);
  const revised = (item: Item): Item => {
    const call = message.tool_calls?.[calls.indexOf(item)];
    if (!call) return item;
    const renamed = { ...item, [idFieldOf(item)]: call.id };
    if (call.custom) return { ...renamed, input: call.custom.input };
    if (item.arguments !== undefined) return { ...renamed, arguments: call.function?.arguments };
    const field = payloadFieldOf(item);
    return { ...renamed, [field]: revisedInput(item[field], call) };
  };
  if (!content) return items.map(revised);
  const phase = items.findLast((item) => item.phase)?.phase;
  const hosted = content.filter((part) => !isWords(part));
  return [...items.filter(isReasoning), ...hosted, spoken(content, phase), ...calls.map(revised)];
}

function revisedOutput({ type = '', output }: Item, content: Item[]): Item['output'] {
  if (type === 'computer_call_output')
    return { type: 'computer_screenshot', image_url: BLANK_SCREEN };
  if (type === 'computer_call_result') return { type: 'computer_screenshot', data: BLANK_SCREEN };
  if (type !== 'shell_call_output') return content.every(isWords) ? textIn(content) : content;
  const { outcome = { type: 'timeout' } } = partsOf(output).at(-1) ?? {};
  return [{ stdout: textIn(content), stderr: '', outcome }];
}

/** A result that was missing, in the form that its call asks for. */
function answerTo(call: Item, { call_id: id, output }: Item): Item {
  const isAgents = 'callId' in call;
  const hasResult = isAgents && /^(function|computer)_call$/.test(call.type ?? '');
  const type = `${call.type}_${hasResult ? 'result' : 'output'}`;
  const status = call.type === 'apply_patch_call' ? 'failed' : 'completed';
  return {
    type,
    [call.type === 'local_shell_call' ? 'id' : idFieldOf(call)]: id,
    output: revisedOutput({ type }, partsOf(output)),
    ...(hasResult && { name: call.name }),
    ...((isAgents || status === 'failed') && { status }),
  };
}

/** The instructions always have id 0, even if there are none, so that `recall` needs only the rest. */
export function withInstructions(
  history: readonly object[],
  request: { instructions?: string | null; previous_response_id?: unknown; conversation?: unknown },
): Item[] {
  refuseForeignRequest(request, 'responses', 'The request');
  checkHistory(history, 'responses');
  if (request.previous_response_id || request.conversation) {
    throw new TypeError(
      'What previous_response_id or conversation stands for cannot be counted. Give all items instead.',
    );
  }
  const items = history as readonly Item[];
  const index = items.findIndex(({ type, role }) => (type ? type === 'item_reference' : !role));
  if (index >= 0) {
    throw new TypeError(
      `history[${index}] refers to a stored item, which cannot be counted. Give the item itself.`,
    );
  }
  return [{ role: 'system', content: request.instructions ?? '' }, ...items];
}

/** One of OpenAI's own tools counts as its settings. */
export function toolViews(tools: readonly object[] = []): Tool[] {
  return (tools as Item[]).map((tool) => {
    refuseForeignTool(tool, 'responses', 'A tool');
    const { type = '', name = type, description, parameters, strict, format } = tool;
    if (type === 'custom') return { type, custom: { name, description, format } } as Tool;
    const own =
      type === 'function'
        ? { description, parameters: parameters ?? undefined, strict }
        : { description: jsonOf(tool) };
    return { type: 'function', function: { name, ...own } } as Tool;
  });
}
