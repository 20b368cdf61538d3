/** The part of a summary that code writes, so that it does not depend on a model's care. */
import { actionsOf, lineOf, type Calls } from '../calls/actions.js';
import { isSameFile } from '../calls/effects.js';
import { sourceOf } from '../history/sources.js';
import { at, stepsBetween } from '../history/steps.js';
import { oneLine, textOf } from '../history/text.js';
import { RECALL_TOOL_NAME } from '../recall/search.js';
import type { Meter } from '../window/meter.js';
import type { Name } from './names.js';
import { followPlans, type Plans } from './plans.js';

/** A file or a command, the id of its latest message, and how often it came up. */
export type Entry = [text: string, id: number, times: number];

const LISTS = ['changed', 'read', 'commands'] as const;
type List = (typeof LISTS)[number];

/** Each list is oldest first, but `names` is best first. */
export interface WorkRecord extends Record<List, Entry[]> {
  /** It covers the messages before this, whether or not they are still sent. */
  end: number;
  /** Of the messages from the fold to `end`, which the caller may still change. */
  digest?: string;
  /** The lists that have lost their oldest entries for want of room. */
  cut: List[];
  plans: Plans;
  names: Name[];
}

export const EMPTY_RECORD: WorkRecord = {
  end: 0,
  changed: [],
  read: [],
  commands: [],
  cut: [],
  plans: {},
  names: [],
};

/** Brings a record up to date. It reads only what is new, so its cost does not grow with the history. */
export function extendRecord(record: WorkRecord, calls: Calls): WorkRecord {
  const { history } = calls;
  const [changed, read, commands] = [[...record.changed], [...record.read], [...record.commands]];
  let { plans } = record;

  for (const step of stepsBetween(history, record.end, history.length)) {
    const message = at(history, step.start);
    if (sourceOf(message) === 'swarm') {
      add(commands, `(another agent wrote) ${oneLine(textOf(message), 90)}`, step.start);
    }
    if (message.role !== 'assistant') continue;
    const actions = actionsOf(calls, step);
    plans = followPlans(plans, step.start, textOf(message), actions);
    for (const action of actions.filter(({ name }) => name !== RECALL_TOOL_NAME)) {
      const id = action.result?.id ?? step.start;
      for (const path of action.changes) add(changed, path, step.start, isSameFile);
      for (const path of action.reads) add(read, path, id, isSameFile);
      const isListed =
        action.reads.length + action.changes.length > 0 || plans.todo?.id === step.start;
      if (action.isCommand || !isListed) add(commands, lineOf(action), id);
    }
  }
  return { ...record, end: history.length, changed, read, commands, plans };
}

function add(entries: Entry[], text: string, id: number, isSame = Object.is): void {
  const found = entries.findLastIndex(([other]) => isSame(other, text));
  const [earlier] = found < 0 ? [] : entries.splice(found, 1);
  entries.push([text, id, (earlier?.[2] ?? 0) + 1]);
}

/** The share of what is left that each list may take, in the order in which they are served. */
const SHARES: [List, number][] = [
  ['changed', 0.9],
  ['commands', 0.35],
  ['read', 0.25],
];

/** Cuts the lists to their newest entries, within about `tokens`. */
export function trimRecord(record: WorkRecord, tokens: number, meter: Meter): WorkRecord {
  const trimmed = { ...record };
  for (const [list, share] of SHARES) {
    const textFor = (entries: Entry[]) => listText(list, entries, entries !== record[list]);
    let entries = record[list];
    for (let size; (size = meter.text(textFor(entries))) > share * tokens && entries.length > 0;) {
      const excess = 1 - (share * tokens) / size;
      entries = entries.slice(Math.ceil((excess * entries.length) / 2));
    }
    if (entries !== record[list]) trimmed.cut = [...new Set([...trimmed.cut, list])];
    trimmed[list] = entries;
    tokens -= meter.text(textFor(entries));
  }
  return trimmed;
}

export function recordText(record: WorkRecord): string {
  const lists = LISTS.map((list) => listText(list, record[list], record.cut.includes(list)));
  return lists.filter(Boolean).join('\n');
}

function listText(list: List, entries: Entry[], isCut: boolean): string {
  if (entries.length === 0) return '';
  if (list === 'commands') {
    const line = ([text, id, times]: Entry) =>
      `${id}: ${text}${times > 1 ? ` (${times} times)` : ''}`;
    return ['Latest commands:', ...entries.map(line)].join('\n');
  }
  const folder = sharedFolder(entries.map(([path]) => path));
  const files = entries.map(([path, id]) => `${path.replace(folder, folder && '…/')} (${id})`);
  const notes = [isCut && 'only the latest', folder && `…/ is ${folder}`]
    .filter(Boolean)
    .join('; ');
  return `Files ${list}${notes && ` (${notes})`}: ${files.join(', ')}`;
}

/** The folder that saves the most by being named once, if that is worth the reader's trouble. */
function sharedFolder(paths: string[]): string {
  const savings = new Map<string, number>();
  for (const path of paths) {
    for (const { index } of path.matchAll(/\//g)) {
      const folder = path.slice(0, index + 1);
      savings.set(folder, (savings.get(folder) ?? -index) + index);
    }
  }
  const [folder = '', saved = 0] = [...savings].sort((a, b) => b[1] - a[1])[0] ?? [];
  return folder.length > 20 && saved > 80 ? folder : '';
}
