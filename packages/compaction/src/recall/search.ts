import { sourceOf } from '../history/sources.js';
import { at, resultsOf, stepsBetween, type History } from '../history/steps.js';
import { fullTextOf, nameOf, oneLine, safeCut } from '../history/text.js';
import type { Message, MessageSource } from '../messages.js';

export interface SearchHit {
  /** For `recall`: the message's index in the history. */
  id: number;
  role: string;
  /** Who a user-role message is from. */
  source?: MessageSource;
  /** Where the match starts in the text that `recall` gives. */
  offset: number;
  /** The match and its surroundings, on one line. */
  excerpt: string;
}

export const RECALL_TOOL_NAME = 'recall';
const MAX_TERM = 200;
const MAX_TERMS = 16;

/**
 * The messages that have the query as a phrase, then those that have all of its words; if there are
 * none, those that have the most. Newest first within each group. Case is ignored, and the query is
 * plain text. Earlier uses of the recall tool are left out, as they only repeat other messages.
 */
export function searchHistory(history: readonly Message[], query: string): SearchHit[] {
  if (typeof query !== 'string') throw new TypeError('query must be a string.');
  const words = [...new Set(query.split(/\s+/).filter(Boolean))].slice(0, MAX_TERMS).map(pattern);
  if (words.length === 0) return [];
  const phrase = pattern(query.trim());
  const echoes = recallMessages(history);

  const found: { rank: number; hit: SearchHit }[] = [];
  for (let id = history.length - 1; id >= 0; id--) {
    if (echoes.has(id)) continue;
    const message = at(history, id);
    const text = fullTextOf(message);
    const offsets = words.map((word) => text.search(word)).filter((offset) => offset >= 0);
    if (offsets.length === 0) continue;
    const exact = offsets.length === words.length ? text.search(phrase) : -1;
    const offset = exact >= 0 ? exact : (offsets[0] ?? 0);
    const source = sourceOf(message);
    const hit = {
      id,
      role: message.role,
      ...(source && { source }),
      offset,
      excerpt: excerptOf(text, offset),
    };
    found.push({ rank: offsets.length + (exact >= 0 ? 1 : 0), hit });
  }
  found.sort((a, b) => b.rank - a.rank);
  const least = Math.max(Math.min(words.length, found[0]?.rank ?? 0), words.length / 2);
  return found.filter(({ rank }) => rank >= least).map(({ hit }) => hit);
}

function pattern(text: string): RegExp {
  return new RegExp(text.slice(0, MAX_TERM).replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'), 'i');
}

function excerptOf(text: string, offset: number): string {
  const start = safeCut(text, Math.max(0, offset - 60));
  return (start > 0 ? '…' : '') + oneLine(text.slice(start), 220);
}

function recallMessages(history: History): Set<number | undefined> {
  const ids = new Set<number | undefined>();
  for (const step of stepsBetween(history, 0, history.length)) {
    const message = at(history, step.start);
    const isRecall = (message.tool_calls ?? []).map((call) => nameOf(call) === RECALL_TOOL_NAME);
    if (!isRecall.includes(true)) continue;
    if (!isRecall.includes(false) && !message.content) ids.add(step.start);
    for (const id of resultsOf(history, step).filter((_, i) => isRecall[i])) ids.add(id);
  }
  return ids;
}
