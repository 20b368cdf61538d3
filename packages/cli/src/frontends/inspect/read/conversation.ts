import type { JSONPath } from 'jsonc-parser';
import { plural } from '../../../base/format.js';
import { fieldsOf, isFields, type Fields } from '../../../base/json.js';
import { checkLength, plainText, Unreadable, type Entry, type Transcript } from '../transcript.js';
import type { Format, Saved } from './format.js';
import { chat } from './formats/chat.js';
import { FORMATS } from './formats/index.js';
import { refusedFormat } from './formats/refused.js';
import { documentsIn, lineAt, mistakeIn, type JsonDocument } from './json.js';
import { isTool, readMessage, show } from './message.js';

/** Where an object may hold its conversation. LangGraph's state is under `values`. */
const LISTS = [
  ['messages'],
  ['input'],
  ['steps'],
  ['values', 'messages'],
  ['contents'],
  ['conversations'],
];
const CALL_IN_TEXT = /<(?:function=|tool_call>|invoke )|^Action(?: Input)?: /m;
const NOT_READ =
  'inspect reads OpenAI, Anthropic, AI SDK and LangChain messages, ATIF, and the logs of Claude Code, Codex, pi, opencode, mini-swe-agent and Longhaul.';

interface Listing {
  head: Fields;
  values: unknown[];
  /** The line of an item, or of a field of the head. */
  lineOf(place: number | string): number | undefined;
}

/** Tells the format of some JSON, reads it, and checks what the reader gives. */
export function readConversation(text: string): Transcript {
  const documents = documentsIn(text);
  const damaged = documents.filter(({ value }) => value === undefined);
  const whole = documents.filter(({ value }) => value !== undefined);
  if (!whole[0]) throw damaged[0] ? mistakeIn(damaged[0]) : new Unreadable('it is empty.');

  const listing = listIn(whole[0], whole);
  const saved = { head: listing.head, items: listing.values.filter(isFields) };
  const refused = refusedFormat(saved);
  if (refused) throw new Unreadable(`it is ${refused}. ${NOT_READ}`);
  const format = FORMATS.find((it) => it.matches(saved)) ?? chat;
  if (damaged[0] && !(format.isLog && damaged.every(({ text }) => !text.includes('\n'))))
    throw mistakeIn(damaged[0]);
  const stray = listing.values.findIndex((value) => !isFields(value));
  if (stray >= 0) {
    throw new Unreadable(
      `message ${stray + 1} is ${show(listing.values[stray])}, not an object.`,
      listing.lineOf(stray),
    );
  }

  const { messages, tools, model, contextWindow, warnings = [] } = read(format, saved, listing);
  if (messages.length === 0) throw new Unreadable('it has no messages.', whole[0].line);
  checkLength(messages.length);
  if (tools != null && !(Array.isArray(tools) && tools.every(isTool))) {
    const problem = '"tools" is not a list of tools, each with a "function" that has a "name".';
    throw new Unreadable(problem, listing.lineOf('tools'));
  }
  return {
    format,
    messages,
    tools: tools ?? undefined,
    model: typeof model === 'string' && model !== '' ? model : undefined,
    contextWindow: Number(contextWindow) >= 1 ? Math.floor(Number(contextWindow)) : undefined,
    warnings: [
      ...passedOver(damaged.map(({ line }) => line)),
      ...warnings,
      ...hiddenCalls(messages),
    ],
  };
}

export const passedOver = (lines: number[]): string[] =>
  lines
    .slice(0, 1)
    .map((first) => `Passed over ${plural(lines.length, 'damaged line')}, from line ${first}.`);

/** The list is the file's one array, or is in its one object, or else has an item on each line. */
function listIn(first: JsonDocument, documents: JsonDocument[]): Listing {
  const head = fieldsOf(first.value);
  const at = (path: JSONPath) => path.reduce((value, key) => fieldsOf(value)[key], first.value);
  const isItem = 'role' in head || 'type' in head;
  const path = Array.isArray(first.value)
    ? []
    : LISTS.find((it) => (it[0] === 'messages' ? !head.role : !isItem) && at(it) !== undefined);
  if (!path) {
    const values = documents.map(({ value }) => value);
    return {
      head: documents.length === 1 && !isItem ? head : {},
      values,
      lineOf: (index) => documents[Number(index)]?.line,
    };
  }
  if (documents[1]) {
    throw new Unreadable(
      'more follows a whole conversation. If each line is one, pick a line: ' +
        'tail -n 1 FILE | longhaul inspect -',
      documents[1].line,
    );
  }
  const values = at(path);
  if (!Array.isArray(values))
    throw new Unreadable(`"${path.join('.')}" is not a list.`, first.line);
  return {
    head,
    values,
    lineOf: (place) => lineAt(first, typeof place === 'number' ? [...path, place] : [place]),
  };
}

/** If the reading fails, each item is read alone, to find the one that is at fault. */
function read(format: Format, saved: Saved, listing: Listing) {
  const attempt = (part: Saved) => {
    try {
      const reading = format.read(part);
      return { ...reading, messages: reading.messages.map(readMessage) };
    } catch (error) {
      if (error instanceof Unreadable) return error.message;
      if (error instanceof TypeError) return 'has a field that is missing or wrong.';
      throw error;
    }
  };
  const reading = attempt(saved);
  if (typeof reading !== 'string') return reading;

  const index = saved.items.findIndex((item) => attempt({ head: {}, items: [item] }) === reading);
  const isUnknown = format === chat && !saved.items.some(({ role }) => role);
  const note =
    format === chat
      ? isUnknown
        ? ` ${NOT_READ}`
        : ''
      : ` The format was taken as: ${format.name}.`;
  if (index < 0) throw new Unreadable(`it ${reading}${note}`);
  throw new Unreadable(
    `${format.isLog ? 'the record' : `message ${index + 1}`} ${reading}${note}`,
    listing.lineOf(index),
  );
}

/** Some agents have a model write its calls as text, in a form of their own. */
function hiddenCalls(messages: Entry[]): string[] {
  const hasOnlyText = messages.every(({ tool_calls }) => !tool_calls);
  const isHidden =
    hasOnlyText &&
    messages.some((it) => it.role === 'assistant' && CALL_IN_TEXT.test(plainText(it)));
  return isHidden ? ['Replies seem to have calls in their text. Those are not read as calls.'] : [];
}
