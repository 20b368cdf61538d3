/** What a tool call reads and changes: as its caller declares it, or by the conventions that agents share. */

export interface CallInfo {
  /** The tool's name. */
  name: string;
  /** Parsed if they are JSON, and otherwise the text as it is. */
  args: unknown;
  /** The result's text and its index in the history. Absent if the call has none. */
  result?: { text: string; id: number };
}

export interface CallEffects {
  /** The files whose text the result shows. */
  reads?: readonly string[];
  /** The files that the call writes or deletes. */
  changes?: readonly string[];
  /** The agent's whole plan or to-do list, if the call states it. */
  plan?: string;
  /** True if the call was refused or went wrong. */
  failed?: boolean;
}

/** Each field that it leaves out is found by convention. */
export type EffectsOf = (call: CallInfo) => CallEffects | undefined;

const PATH_KEY =
  /^(?:(?:target|absolute|relative|notebook)_?)?(?:path|file|file_?path|file_?name)$/i;
const CHANGES = /write|edit(?!or)|patch|create|replace|insert|append|delete|remove|move|rename/i;
const READS = /read|view|open|cat\b/i;
const FOLDERS = /dir|folder/i;

const FILE = String.raw`["']?([\w@~./-]*\w\.[A-Za-z]\w{0,7})["']?`;
const SHELL_CHANGES = new RegExp(
  String.raw`(?:\s>>?\s*|\btee (?:-a )?|\bsed -i.{0,400}\s)${FILE}(?=\s*(?:$|[;&|<]))`,
  'g',
);
const SHELL_READS = new RegExp(
  String.raw`\b(?:cat|head|tail|nl|sed -n)\s(?:[^|;&<>]{0,60}?\s)?${FILE}(?=\s*(?:$|[;&]|\|\s*(?:head|tail|sed|nl)\b))`,
  'g',
);
const PATCHED = /^(?:\*\*\* (?:(?:Add|Update|Delete) File|Move to): |\+\+\+ b\/)([^\t\r\n]+)/gm;

export const fieldsOf = (value: unknown): Record<string, unknown> =>
  typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {};

export const isText = (value: unknown): value is string =>
  typeof value === 'string' && value !== '';

export const pathOf = (args: unknown): string | undefined =>
  Object.entries(fieldsOf(args))
    .flatMap(([key, value]) => (PATH_KEY.test(key) && isText(value) ? value : []))
    .at(0);

/** The shell command that a call runs, if it runs one. */
export function commandOf(args: unknown): string | undefined {
  const { command, cmd } = fieldsOf(args);
  const given = command ?? cmd;
  if (pathOf(args)) return undefined;
  if (Array.isArray(given)) return given.slice(/^-l?c$/.test(String(given[1])) ? 2 : 0).join(' ');
  return isText(given) ? given : undefined;
}

export function conventionalFiles({ name, args }: CallInfo): Record<'reads' | 'changes', string[]> {
  const path = pathOf(args);
  if (path) {
    // Some editors are one tool, with the verb as an argument.
    const { command } = fieldsOf(args);
    const verb = isText(command) && /^\w+$/.test(command) ? command : name;
    if (FOLDERS.test(verb)) return { reads: [], changes: [] };
    if (CHANGES.test(verb)) return { reads: [], changes: [path] };
    return { reads: READS.test(verb) ? [path] : [], changes: [] };
  }
  const command = commandOf(args);
  // Later lines are usually a document's text, not commands.
  const script = command?.trim().slice(0, 2000).split('\n', 1)[0] ?? '';
  const texts = command ? [command] : [args, ...Object.values(fieldsOf(args))].filter(isText);
  const isPatch = /patch|apply/i.test(`${name} ${script}`);
  return {
    reads: matches(script, SHELL_READS),
    changes: [
      ...matches(script, SHELL_CHANGES),
      ...matches(isPatch ? texts.join('\n') : '', PATCHED),
    ],
  };
}

const matches = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].map(([, path = '']) => path.trim());

/** A relative path stands for any absolute one that ends with it, as the working folder is not known. */
export function isSameFile(a: string, b: string): boolean {
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  if (!long.endsWith(short)) return false;
  return a === b || (/^(?:\/|\w:)/.test(long) && /[\\/]/.test(long.at(-short.length - 1) ?? ''));
}
