/** Judges what a history holds by how lately the agent has had a use for it. */
import { actionsOf, type Action, type Calls } from '../calls/actions.js';
import { fieldsOf, isSameFile, isText } from '../calls/effects.js';
import { isUsersWords } from '../history/sources.js';
import { at, indicesOf, type History, type Step } from '../history/steps.js';
import { fullTextOf, textOf } from '../history/text.js';
import type { Knowledge } from '../prompt/pieces.js';
import { wholeListOf } from '../summary/plans.js';

/** Something that can be kept: a step, with those of its messages that then stay whole. */
export interface Item {
  step: Step;
  ids: number[];
}

export interface Use extends Item {
  /** A `write` gives a file's whole text, and an `edit` a part. */
  kind: 'read' | 'write' | 'edit' | 'other';
  file?: FileUse;
  /** Steps since it was of use, weighted by how soon such things are done with. */
  age: number;
}

export interface FileUse {
  path: string;
  /** Steps since the agent last turned to it. */
  age: number;
  isChanged?: boolean;
  /** Of its later reads: their arguments, their lines, and whether one was of the whole file. */
  asked: Set<string>;
  lines: Set<string>;
  /** Texts that are not yet in `lines`. Most files are used once, and theirs are never needed. */
  texts: string[];
  isReread?: boolean;
  isRewritten?: boolean;
}

/** A file that was read and not yet changed is often still waiting for its turn. */
const UNCHANGED_AGEING = 0.5;
/** The more so if the user or the agent has named it in words. */
const NAMED_AGEING = 0.2;
/** An output that is no file's text is soon acted on. */
const OTHER_AGEING = 2;
/** To name a file counts as having used it this many steps before. */
const MENTION_AGE = 3;
const FILE_NAME = /(?<![\w.-])[\w.-]+\.[a-z]{1,5}\b/g;

/** What `steps` hold, newest first, without what a later read or write has replaced. */
export function usesIn(calls: Calls & Knowledge, steps: Step[]): Use[] {
  const { history, memo } = calls;
  const request = history.findLastIndex(isUsersWords);
  const mentions = new Map<string, number>();
  const actions = steps.map((step) => actionsOf(calls, step));
  const named = namedIn(history, steps, actions.flat());
  const files: FileUse[] = [];
  const fileAt = (path: string, age: number): FileUse => {
    const known = files.find((file) => isSameFile(file.path, path));
    if (known) return known;
    const mentioned = mentions.get(nameOf(path)) ?? age;
    const file: FileUse = {
      path,
      age: Math.min(age, mentioned),
      asked: new Set(),
      lines: new Set(),
      texts: [],
    };
    files.push(file);
    return file;
  };

  return steps.toReversed().flatMap((step, age): Use[] => {
    const message = at(history, step.start);
    const find = () => new Set(fullTextOf(message).match(FILE_NAME));
    for (const name of memo.of('mentions', message, [], find)) {
      if (!mentions.has(name)) mentions.set(name, age + MENTION_AGE);
    }
    if (!message.tool_calls?.length) {
      // The user's latest words often point at the reply before them.
      const weight = step.end === request ? NAMED_AGEING : OTHER_AGEING;
      return [{ step, ids: indicesOf(step), kind: 'other', age: weight * age }];
    }
    return (actions.at(-1 - age) ?? []).reverse().flatMap((action): Use[] => {
      // The summary has the latest to-do list, and an earlier one would mislead.
      if (wholeListOf(action) !== undefined) return [];
      const ids = action.result ? [step.start, action.result.id] : [step.start];
      const touched = [...action.changes, ...action.reads].map((path) => fileAt(path, age));
      if (touched.length === 0) return [{ step, ids, kind: 'other', age: OTHER_AGEING * age }];
      const [file] = touched.filter((each) => follow(each, action)).sort((a, b) => a.age - b.age);
      if (!file) return [];
      const kind = kindOf(action);
      const waiting = named.has(nameOf(file.path)) ? NAMED_AGEING : UNCHANGED_AGEING;
      const weight = file.isChanged ? 1 : waiting;
      // The result of a change only repeats its call.
      const shown = kind === 'read' ? ids : [step.start];
      // Its age is halfway between its own and its file's.
      return [{ step, ids: shown, kind, file, age: (weight * (age + file.age)) / 2 }];
    });
  });
}

const nameOf = (path: string): string => path.split(/[\\/]/).at(-1) ?? '';

/** The files that the user's latest words, the agent's own or its to-do lists speak of. */
function namedIn(history: History, steps: Step[], actions: Action[]): Set<string> {
  const request = history.findLast(isUsersWords);
  const words = [
    ...steps.map((step) => textOf(at(history, step.start))),
    ...actions.flatMap((action) => wholeListOf(action) ?? []),
  ];
  return new Set([request ? textOf(request) : '', ...words].join('\n').match(FILE_NAME));
}

function kindOf({ name, args, changes, isCommand }: Action): Use['kind'] {
  if (changes.length === 0) return 'read';
  const { command } = fieldsOf(args);
  const isWhole = isCommand
    ? /^\s*cat\s+(?:<<\S+\s+)?>(?!>)/.test(String(command))
    : /write|create/i.test(`${name} ${String(command)}`);
  return isWhole && changes.length === 1 ? 'write' : 'edit';
}

/** Takes in the next older use of a file. False if later ones have replaced what it shows. */
function follow(file: FileUse, action: Action): boolean {
  if (file.isRewritten) return false;
  const args = Object.values(fieldsOf(action.args));
  if (action.changes.some((path) => isSameFile(path, file.path))) {
    file.isChanged = true;
    file.isRewritten = kindOf(action) === 'write';
    return !file.isReread && !isCovered(args.findLast(isText) ?? '', file);
  }
  const asked = JSON.stringify(action.args);
  const text = action.result?.text ?? '';
  const isReplaced = file.asked.has(asked) || isCovered(text, file);
  file.asked.add(asked);
  if (!file.texts.includes(text)) file.texts.push(text);
  // Any argument beside the path may select a part.
  file.isReread ||= !action.isCommand && args.length === 1;
  return !isReplaced;
}

function isCovered(text: string, file: FileUse): boolean {
  for (const line of file.texts.splice(0).flatMap(linesOf)) file.lines.add(line);
  const lines = file.lines.size > 0 ? linesOf(text) : [];
  return lines.filter((line) => file.lines.has(line)).length > 0.8 * lines.length;
}

/** The lines that are long enough to be told apart, without their numbers. */
const linesOf = (text: string): string[] =>
  text
    .split('\n')
    .map((line) => line.replace(/^\s*\d+[→\t:|]/, '').trim())
    .filter((line) => line.length >= 12);
