/** Reads what a call did from its arguments and its result, by the conventions that tools share. */
import { inputOf, nameOf, oneLine, safeCut } from '../history/text.js';
import type { ToolCall } from '../messages.js';

export interface Action {
  read: string[];
  changed: string[];
  /** The call and how it ended, unless the files say it all. */
  line?: string;
}

const PATH_KEY = /^(?:(?:target|absolute|relative)_?)?(?:path|file|file_?path|file_?name)$/i;
const CHANGES = /write|edit(?!or)|patch|create|replace|insert|append|delete|remove|move|rename/i;
const READS = /read|view|open|cat\b/i;

const FILE = String.raw`["']?([\w@~./-]*\w\.[A-Za-z]\w{0,7})["']?`;
const SHELL_CHANGES = new RegExp(
  String.raw`(?:\s>>?\s*|\btee (?:-a )?|\bsed -i.{0,400}\s)${FILE}(?=\s*(?:$|[;&|<]))`,
  'g',
);
const SHELL_READS = new RegExp(
  String.raw`\b(?:cat|head|tail|nl|sed -n)\s(?:[^|;&<>]{0,60}?\s)?${FILE}(?=\s*(?:$|[;&|]))`,
  'g',
);
const PATCHED = /^(?:\*\*\* (?:Add|Update|Delete) File: |\+\+\+ b\/)(\S+)/gm;

const EXIT =
  /(?:\bexit(?:ed)?(?: with)?[ _]?(?:code|status)?|return[ _]?code)\W{1,3}?(-?\d{1,3})\b/i;
const FAILURE = /^\W{0,3}(?:\w*error|failed|failure|denied|refused|skipped|cannot)\b/i;

export function actionOf(call: ToolCall, output: string | undefined): Action {
  const args = argumentsOf(call);
  const command = args.get('command') ?? args.get('cmd');
  const path = [...args].find(([key]) => PATH_KEY.test(key))?.[1];
  const { text, failed } = outcomeOf(output);

  if (path && !failed) {
    // Some editors are one tool, with the verb as an argument.
    const verb = command && /^\w+$/.test(command) ? command : nameOf(call);
    if (CHANGES.test(verb)) return { read: [], changed: [oneLine(path, 200)] };
    if (READS.test(verb)) return { read: [oneLine(path, 200)], changed: [] };
  }
  const isShell = command !== undefined && path === undefined;
  const input = [...args.values()].join(' ') || inputOf(call);
  const line = `${oneLine(isShell ? command : `${nameOf(call)} ${input}`, 90)} → ${text}`;
  if (failed) return { read: [], changed: [], line };
  // Later lines are usually a document's text, not commands.
  const script = isShell ? (command.trim().slice(0, 2000).split('\n', 1)[0] ?? '') : '';
  const changed = [...matches(script, SHELL_CHANGES), ...matches(input, PATCHED)];
  return { read: matches(script, SHELL_READS), changed, line };
}

const matches = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].map((match) => oneLine(match[1] ?? '', 200));

/** A call's top-level arguments that are strings or numbers. */
function argumentsOf(call: ToolCall): Map<string, string> {
  try {
    const entries = Object.entries(JSON.parse(inputOf(call)) as Record<string, unknown>);
    const plain = entries.filter(([, value]) => typeof value !== 'object');
    return new Map(plain.map(([key, value]) => [key, String(value)]));
  } catch {
    return new Map();
  }
}

function outcomeOf(output: string | undefined): { text: string; failed: boolean } {
  if (output === undefined) return { text: 'no result', failed: true };
  const ends = [output.slice(0, 60), output.slice(-120)];
  const code = ends.map((end) => EXIT.exec(end)?.[1]).find(Boolean);
  if (code === '0') return { text: 'exit 0', failed: false };
  if (code === undefined && FAILURE.test(output)) {
    return { text: oneLine(output, 80), failed: true };
  }
  const lines = output.slice(safeCut(output, Math.max(0, output.length - 2000))).split('\n');
  const last = lines.findLast(
    (line) => /[\p{L}\p{N}]/u.test(line.replace(/<\/?\w+>/g, '')) && !EXIT.test(line),
  );
  const words = last ? oneLine(last, code ? 80 : 50) : 'no output';
  return { text: code ? `exit ${code}: ${words}` : words, failed: code !== undefined };
}
