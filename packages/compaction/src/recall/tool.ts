import { sourceOf, speakerOf } from '../history/sources.js';
import type { History } from '../history/steps.js';
import { fullTextOf, oneLine, safeCut } from '../history/text.js';
import type { Message } from '../messages.js';
import { checkNumber } from '../options.js';
import { indexOf } from './recall.js';
import { RECALL_TOOL_NAME, searchHistory } from './search.js';

/** A tool definition that lets the model read what was set aside. `runRecallTool` answers its calls. */
export const recallTool = {
  type: 'function' as const,
  function: {
    name: RECALL_TOOL_NAME,
    description: 'Read an earlier message that was set aside, by id, or search them all by query.',
    parameters: {
      type: 'object',
      properties: {
        id: { type: 'integer' },
        query: { type: 'string' },
        offset: { type: 'integer' },
      },
    },
  },
};

/** Room for the first and last lines of an answer. */
const FRAME = 160;
const USAGE = 'Give the id of a message, or a query to search for.';

/**
 * Answers a call of `recallTool` with at most `maxCharacters` of text, which says how to get the
 * next page. `args` are the call's arguments, parsed or as JSON. Bad ones get an explanation.
 */
export function runRecallTool(
  history: readonly Message[],
  args: unknown,
  { maxCharacters = 6000 }: { maxCharacters?: number } = {},
): string {
  checkNumber('maxCharacters', maxCharacters, 500);
  const { id, query, offset } = fieldsOf(args);
  const from = Math.max(0, Math.floor(Number(offset)) || 0);
  const room = Math.floor(maxCharacters) - FRAME;
  const hasQuery = typeof query === 'string' && query.trim() !== '';
  // Some models fill every field, and put a zero or an empty string in those that they do not mean.
  const hasId =
    (typeof id === 'number' || typeof id === 'string') && (id || (id === 0 && !hasQuery));
  if (hasId) return read(history, id, from, room);
  return hasQuery ? search(history, query, from, room) : USAGE;
}

function fieldsOf(args: unknown): Record<string, unknown> {
  try {
    return { ...((typeof args === 'string' ? JSON.parse(args) : args) as object) };
  } catch {
    return {};
  }
}

function read(history: History, id: number | string, from: number, room: number): string {
  const index = indexOf(history, id);
  const message = history[index];
  if (!message) {
    return `No message has the id ${oneLine(String(id), 40)}. Ids run from 0 to ${history.length - 1}.`;
  }
  const text = fullTextOf(message);
  if (from > 0 && from >= text.length)
    return `Message ${index} has only ${text.length} characters.`;
  const end = safeCut(text, from + room);
  const more = end < text.length ? `\n[${text.length - end} more characters: offset ${end}]` : '';
  const speaker = speakerOf(message.role, sourceOf(message));
  return `[id ${index}, ${speaker}]\n${text.slice(safeCut(text, from), end)}${more}`;
}

function search(history: History, query: string, from: number, room: number): string {
  const hits = searchHistory(history, query);
  if (hits.length === 0) return 'No message matches. Try fewer or other words.';
  if (from >= hits.length) return `There are only ${hits.length} matches.`;
  const lines: string[] = [];
  for (const { id, role, source, offset, excerpt } of hits.slice(from, from + 20)) {
    const line = `[id ${id}, ${speakerOf(role, source)}, offset ${offset}] ${excerpt}`;
    room -= line.length + 1;
    if (room < 0) break;
    lines.push(line);
  }
  const next = from + lines.length;
  if (next < hits.length)
    lines.push(`[${hits.length - next} more matches: same query, offset ${next}]`);
  return lines.join('\n');
}
