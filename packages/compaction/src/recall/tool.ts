import type { Calls } from '../calls/actions.js';
import { isText, type EffectsOf } from '../calls/effects.js';
import { sourceOf, speakerOf } from '../history/sources.js';
import { fullTextOf, oneLine, safeCut } from '../history/text.js';
import type { Message } from '../messages.js';
import { checkNumber } from '../options.js';
import { originsIn } from './origins.js';
import { indexOf } from './recall.js';
import { RECALL_TOOL_NAME, searchHistory, type SearchHit } from './search.js';

/** A tool definition that lets the model read what was set aside. `runRecallTool` answers its calls. */
export const recallTool = {
  type: 'function' as const,
  function: {
    name: RECALL_TOOL_NAME,
    description: 'Read an earlier message by id, or search them by query, tool or path.',
    parameters: {
      type: 'object',
      properties: {
        id: { type: 'integer' },
        query: { type: 'string' },
        tool: { type: 'string' },
        path: { type: 'string' },
        offset: { type: 'integer' },
      },
    },
  },
};

/** Room for the first and last lines of an answer. */
const FRAME = 120;
const USAGE = 'Give the id of a message, or a query, tool or path to search for.';

/**
 * Answers a call of `recallTool` with at most `maxCharacters` of text, which says how to get the
 * next page. `args` are the call's arguments, parsed or as JSON. Bad ones get an explanation.
 */
export function runRecallTool(
  history: readonly Message[],
  args: unknown,
  { maxCharacters = 6000, effectsOf }: { maxCharacters?: number; effectsOf?: EffectsOf } = {},
): string {
  checkNumber('maxCharacters', maxCharacters, 500);
  const { id, query, tool, path, offset } = fieldsOf(args);
  const from = Math.max(0, Math.floor(Number(offset)) || 0);
  const room = Math.floor(maxCharacters) - FRAME;
  const [words = '', ...filters] = [query, tool, path].map((value) => (isText(value) ? value : ''));
  const isSearch = [words, ...filters].join('').trim() !== '';
  // Some models fill every field, and put a zero or an empty string in those that they do not mean.
  const hasId =
    (typeof id === 'number' || typeof id === 'string') && (id || (id === 0 && !isSearch));
  const calls = { history, effectsOf };
  if (hasId) return read(calls, id, from, room);
  if (!isSearch) return USAGE;
  const hits = searchHistory(history, words, { tool: filters[0], path: filters[1], effectsOf });
  return list(calls, hits, from, room);
}

function fieldsOf(args: unknown): Record<string, unknown> {
  try {
    return { ...((typeof args === 'string' ? JSON.parse(args) : args) as object) };
  } catch {
    return {};
  }
}

function read(calls: Calls, id: number | string, from: number, room: number): string {
  const { history } = calls;
  const index = indexOf(history, id);
  const message = history[index];
  if (!message) {
    return `No message has the id ${oneLine(String(id), 40)}. Ids run from 0 to ${history.length - 1}.`;
  }
  const text = fullTextOf(message);
  if (from > 0 && from >= text.length)
    return `Message ${index} has only ${text.length} characters.`;
  const origin = originsIn(calls)(index);
  const end = safeCut(text, from + room - origin.length);
  const more = end < text.length ? `\n[${text.length - end} more characters: offset ${end}]` : '';
  const speaker = speakerOf(message.role, sourceOf(message));
  return `[id ${index}, ${speaker}${origin && `: ${origin}`}]\n${text.slice(safeCut(text, from), end)}${more}`;
}

function list(calls: Calls, hits: SearchHit[], from: number, room: number): string {
  if (hits.length === 0) return 'No message matches. Try other words, or no tool or path.';
  if (from >= hits.length) return `There are only ${hits.length} matches.`;
  const originOf = originsIn(calls);
  const lines: string[] = [];
  for (const { id, role, source, offset, excerpt } of hits.slice(from, from + 20)) {
    const origin = originOf(id);
    const line = `[id ${id}, ${speakerOf(role, source)}, offset ${offset}] ${origin && `(${origin}) `}${excerpt}`;
    room -= line.length + 1;
    if (room < 0 && lines.length > 0) break;
    lines.push(room < 0 ? line.slice(0, safeCut(line, line.length + room)) : line);
  }
  const next = from + lines.length;
  if (next < hits.length)
    lines.push(`[${hits.length - next} more matches: same query, offset ${next}]`);
  return lines.join('\n');
}
