/** The part of a summary that code writes, so that it does not depend on a model's care. */
import { sourceOf } from '../history/sources.js';
import { at, indicesOf, resultsOf, type History, type Step } from '../history/steps.js';
import { oneLine, textOf } from '../history/text.js';
import type { Meter } from '../window/meter.js';
import { actionOf } from './actions.js';
import { namesById, pickNames, rankNames, type Name } from './names.js';

/** A file or a command, the id of its latest message, and how often it came up. */
export type Entry = [text: string, id: number, times: number];

/** Each list is oldest first, but `names` is best first. */
export interface WorkRecord {
  changed: Entry[];
  read: Entry[];
  commands: Entry[];
  names: Name[];
}

export const EMPTY_RECORD: WorkRecord = { changed: [], read: [], commands: [], names: [] };

/** The most that each list may take of the budget. The names have the rest. */
const SHARES = { changed: 0.15, read: 0.08, commands: 0.2 };

/** Adds `steps` to a record. It reads nothing else, so its cost does not grow with the history. */
export function extendRecord(record: WorkRecord, history: History, steps: Step[]): WorkRecord {
  const byText = (entries: Entry[]) => new Map(entries.map((entry) => [entry[0], entry]));
  const [changed, read, commands] = [
    byText(record.changed),
    byText(record.read),
    byText(record.commands),
  ];

  for (const step of steps) {
    const message = at(history, step.start);
    if (sourceOf(message) === 'swarm') {
      add(commands, `(another agent wrote) ${oneLine(textOf(message), 90)}`, step.start);
    }
    const results = resultsOf(history, step);
    message.tool_calls?.forEach((call, i) => {
      const result = results[i];
      const action = actionOf(call, result === undefined ? undefined : textOf(at(history, result)));
      for (const path of action.changed) add(changed, path, step.start);
      for (const path of action.read) add(read, path, result ?? step.start);
      if (action.line) add(commands, action.line, result ?? step.start);
    });
  }
  const ids = steps.flatMap(indicesOf).filter((id) => sourceOf(at(history, id)) !== 'nudge');
  return {
    changed: [...changed.values()],
    read: [...read.values()],
    commands: [...commands.values()],
    names: rankNames(history, ids, record.names),
  };
}

function add(entries: Map<string, Entry>, text: string, id: number): void {
  const times = (entries.get(text)?.[2] ?? 0) + 1;
  entries.delete(text);
  entries.set(text, [text, id, times]);
}

/** Cuts a record to `budget` tokens: the newest entries, and the best names not `visible` elsewhere. */
export function trimRecord(
  record: WorkRecord,
  budget: number,
  visible: Set<string>,
  meter: Meter,
): WorkRecord {
  const newest = (list: keyof typeof SHARES): Entry[] => {
    let left = budget * SHARES[list];
    const tooOld = record[list].findLastIndex(([text]) => (left -= meter.text(text) + 3) < 0);
    return record[list].slice(tooOld + 1);
  };
  const lists = { changed: newest('changed'), read: newest('read'), commands: newest('commands') };
  const listed = [...lists.changed, ...lists.read].map(([path]) => path);
  let names = pickNames(record.names, new Set([...visible, ...listed]), budget, meter);

  for (;;) {
    const excess = meter.text(recordText({ ...lists, names })) - budget;
    if (excess <= 0) return { ...lists, names };
    if (names.length === 0) return EMPTY_RECORD;
    names = names.slice(0, -Math.ceil(excess / 8));
  }
}

export function recordText({ changed, read, commands, names }: WorkRecord): string {
  const files = (entries: Entry[]) => entries.map(([path, id]) => ` ${path} (${id})`).join(',');
  const command = ([text, id, times]: Entry) =>
    `\n${id}: ${text}${times > 1 ? ` (${times} times)` : ''}`;
  const index = Object.entries(namesById(names)).map(([id, line]) => `\n${id}: ${line}`);
  const sections = {
    'Files changed': files(changed),
    'Files read': files(read),
    'Latest commands': commands.map(command).join(''),
    'Names, by the message that has them': index.join(''),
  };
  return Object.entries(sections)
    .filter(([, body]) => body)
    .map(([title, body]) => `${title}:${body}`)
    .join('\n');
}
