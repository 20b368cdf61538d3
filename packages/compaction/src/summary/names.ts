/** An index of where things are to be found: the definitions, settings and files in folded messages. */
import { at, isResult, type History } from '../history/steps.js';
import { fullTextOf } from '../history/text.js';
import type { Message } from '../messages.js';
import type { Meter } from '../window/meter.js';

/** A name, the id of the message that defines or lists it, and its rank. */
export type Name = [name: string, id: number, score: number];

/** Six characters or more, less the marks at its end. */
const WORD = /\w(?=[\w./-]{5})[\w./-]{0,99}(?<=\w)/g;
const DEFINITION =
  /\b(?:def|class|function|interface|type|struct|enum|trait|fn|func(?: \([^)\n]{1,60}\))?|export const) +(\w{6,80})/g;
const SETTING = /\b([A-Z][A-Z\d]*(?:_[A-Z\d]+){1,8}) ?[=:][^=]/g;
const EXTENSION = String.raw`\.(?:[cm]?[jt]sx?|py|r[sb]|go|java|kt|[ch](?:pp)?|cs|php|sh|md|rst|txt|json|ya?ml|toml|cfg|ini|xml|html|css|sql|csv)(?![\w(-])`;
/** It starts at an extension and looks back: to try a path at every word takes many times as long. */
const AROUND_EXTENSION = new RegExp(String.raw`${EXTENSION}(?<=([\w./-]*))([\w./-]*\(?)`, 'g');
const FILE = new RegExp(String.raw`^\/?(?:[\w.-]{1,60}\/){0,12}[\w-][\w.-]{0,60}${EXTENSION}`);
/** Unlike a word of prose: joined by a mark or a change of case. */
const IS_NAME = /[_./]|[a-z][A-Z]/;
const IS_FOREIGN = /node_modules|site-packages|^\/?usr\/|^\.\./;
/** A longer message is read at its two ends. */
const MAX_SCANNED = 60_000;
/** For one message. More would only copy out a listing. */
const MAX_NAMES = 10;

function scannedText(message: Message): string {
  const text = fullTextOf(message);
  const half = MAX_SCANNED / 2;
  const ends = text.length > MAX_SCANNED ? `${text.slice(0, half)} ${text.slice(-half)}` : text;
  // In arguments, a line break is spelt out and would stick to the next word.
  return ends.replace(/\\[nrt]/g, ' ');
}

/** Every word that could be a name, whole and in its parts. */
function wordsIn(text: string): Set<string> {
  const words = new Set(text.match(WORD));
  for (const word of [...words]) {
    if (word.includes('/')) for (const part of word.split('/')) words.add(part);
    if (word.includes('.')) for (const part of word.split('.')) words.add(part);
  }
  return words;
}

/** A name that a message merely uses, such as a library's, leads nowhere. */
function namesIn(text: string): Set<string> {
  const defined = [...text.matchAll(DEFINITION), ...text.matchAll(SETTING)].map(([, name]) => name);
  const files = [...text.matchAll(AROUND_EXTENSION)]
    .flatMap(([, head, tail]) => FILE.exec(`${head}${tail}`) ?? [])
    .filter((path) => !IS_FOREIGN.test(path));
  const names = [...defined, ...files.map((path) => path.split('/').slice(-2).join('/'))];
  return new Set(names.filter((name): name is string => IS_NAME.test(name ?? '')));
}

/**
 * Ranks the names in the messages `ids`, best first, together with those `carried` from earlier.
 * A name ranks higher for each message that uses it: most if the agent wrote it, and more in a short
 * output than in a long one.
 */
export function rankNames(history: History, ids: number[], carried: Name[]): Name[] {
  const uses = new Map<string, number>();
  const places = new Map(carried.map(([name, id]) => [name, id]));
  ids.forEach((id, position) => {
    const message = at(history, id);
    const text = scannedText(message);
    // An output says more about a name than a call does.
    for (const name of namesIn(text))
      if (isResult(message) || !places.has(name)) places.set(name, id);
    const words = wordsIn(text);
    const recency = 0.5 + (0.5 * (position + 1)) / ids.length;
    const weight = recency * (isResult(message) ? 3 / Math.sqrt(9 + words.size) : 3);
    for (const word of words) uses.set(word, (uses.get(word) ?? 0) + weight);
  });
  const earlier = new Map(carried.map(([name, , score]) => [name, 0.7 * score]));
  return [...places]
    .map(([name, id]): Name => {
      const score = (uses.get(lastPart(name)) ?? 0) + (earlier.get(name) ?? 0);
      return [name, id, Math.round(score * 100) / 100];
    })
    .sort((a, b) => b[2] - a[2]);
}

const lastPart = (name: string): string => name.slice(name.lastIndexOf('/') + 1);

/** The best of the `ranked` names that `prompt` does not have, as many as make an index of `tokens`. */
export function pickNames(ranked: Name[], prompt: Message[], tokens: number, meter: Meter): Name[] {
  const visible = new Set(prompt.flatMap((message) => [...wordsIn(scannedText(message))]));
  const picked: Name[] = [];
  const counts = new Map<number, number>();
  tokens -= meter.text(TITLE);
  for (const entry of ranked.filter(([name]) => !visible.has(lastPart(name)))) {
    const [name, id] = entry;
    const count = counts.get(id) ?? 0;
    if (count === MAX_NAMES) continue;
    tokens -= meter.text(count > 0 ? ` ${name}` : `\n${id}: ${name}`);
    if (tokens < 0) break;
    counts.set(id, count + 1);
    picked.push(entry);
  }
  return picked;
}

const TITLE = 'Names, by the message that has them:';

export function indexText(names: Name[]): string {
  const lines: Record<number, string> = {};
  for (const [name, id] of names) lines[id] = `${lines[id] ?? `${id}:`} ${name}`;
  return names.length > 0 ? [TITLE, ...Object.values(lines)].join('\n') : '';
}
