/** Finds the paths and identifiers in messages, and ranks them by how likely they are to be needed. */
import { at, isResult, type History } from '../history/steps.js';
import { fullTextOf } from '../history/text.js';
import type { Message } from '../messages.js';
import type { Meter } from '../window/meter.js';

/** A name, the id of a message that has it, and its rank. */
export type Name = [name: string, id: number, score: number];

const WORD = /[\w][\w./-]{3,}/g;
/** Unlike a word of prose: joined by a mark or a change of case, or a mix of letters and digits. */
const IS_NAME = /[a-z\d][_/][a-z\d_]|^_+[a-z]|\w\.[a-z]{1,4}$|[a-z]-\d|[a-z]\d+[a-z]|\d[a-z]+\d/i;
const IS_CAMEL_CASE = /[a-z][A-Z]/;
const IS_FILE =
  /\/|\.(?:[cm]?[jt]sx?|py|r[sb]|go|java|kt|[ch](?:pp)?|cs|php|sh|md|rst|txt|json|ya?ml|toml|cfg|ini|xml|html|css|sql|csv|log)$/;
const DEFINES = /(?:def|class|function|interface|type|struct|enum|fn|func|const) $/;
const MAX_LENGTH = 100;
/** A longer message is read at its two ends, which is all that the model saw of it. */
const MAX_SCANNED = 60_000;

/** The names in a message, each with a weight for the way that it appears. */
function namesIn(message: Message): Map<string, number> {
  let text = fullTextOf(message);
  if (text.length > MAX_SCANNED) {
    text = `${text.slice(0, MAX_SCANNED / 2)} ${text.slice(-MAX_SCANNED / 2)}`;
  }
  // In arguments, a line break is spelt out and would stick to the next word.
  text = text.replace(/\\[nrt]/g, ' ');

  const names = new Map<string, number>();
  for (const { 0: word, index } of text.matchAll(WORD)) {
    if (!/[_./\dA-Z]/.test(word) || word.length > MAX_LENGTH) continue;
    const trimmed = word.replace(/[./-]+$/, '');
    const isDefined = DEFINES.test(text.slice(Math.max(0, index - 10), index));
    for (const name of IS_FILE.test(trimmed) ? [trimmed] : trimmed.split('.')) {
      if (name.length < 6 || !(IS_NAME.test(name) || IS_CAMEL_CASE.test(name))) continue;
      names.set(name, (names.get(name) ?? 0) + (isDefined ? 3 : 1));
    }
  }
  return names;
}

/**
 * Ranks the names in the messages `ids`, best first, together with those `carried` from earlier.
 * A name ranks higher for each message that has it: most if the agent wrote it, and more in a short
 * output than in a long one.
 */
export function rankNames(history: History, ids: number[], carried: Name[] = []): Name[] {
  const ranked = new Map(carried.map(([name, id, score]) => [name, { id, score: score * 0.7 }]));
  ids.forEach((id, position) => {
    const message = at(history, id);
    const names = namesIn(message);
    const recency = 0.5 + (0.5 * (position + 1)) / ids.length;
    const weight = isResult(message) ? 3 / Math.sqrt(9 + names.size) : 3;
    for (const [name, mentions] of names) {
      const known = ranked.get(name);
      const score = (known?.score ?? 0) + recency * weight * Math.sqrt(mentions);
      // An output says more about a name than a call that only uses it.
      ranked.set(name, { id: known && !isResult(message) ? known.id : id, score });
    }
  });
  return [...ranked]
    .map(([name, { id, score }]): Name => [name, id, Math.round(score * 100) / 100])
    .sort((a, b) => b[2] / (b[0].length + 20) - a[2] / (a[0].length + 20));
}

/** The best of the `ranked` names that are not `visible` already, within `budget` tokens. */
export function pickNames(
  ranked: Name[],
  visible: Set<string>,
  budget: number,
  meter: Meter,
): Name[] {
  const picked: Name[] = [];
  for (const entry of ranked) {
    if (visible.has(entry[0])) continue;
    budget -= meter.text(` ${entry[0]}`);
    if (budget < 0) break;
    picked.push(entry);
  }
  return picked;
}

export function visibleNames(messages: Message[]): Set<string> {
  return new Set(messages.flatMap((message) => [...namesIn(message).keys()]));
}

/** The names of each message as one line, by its id. */
export function namesById(names: Name[]): Record<string, string> {
  const lines: Record<string, string> = {};
  for (const [name, id] of names) lines[id] = id in lines ? `${lines[id]} ${name}` : name;
  return lines;
}
