/** Arguments under names that ignore spelling: `file_path` and `filePath` are both `filepath`. */
export type Fields = ReadonlyMap<string, unknown>;

const PATH = /^(?:(?:target|absolute|relative)?(?:file|dir|directory)?(?:path)?|filename)$/;
const ACTION = /^(?:command|cmd|script|code|query|sql|pattern|url|prompt)$/;
const COMMAND = /^(?:command|cmd)$/;
/** What is typed into a terminal that stays open. */
const KEYS = /^(?:keys|keystrokes|chars|stdin)$/;
const CAPTION =
  /^(?:description|explanation|justification|reason|reasoning|rationale|thought|intent)$/;
const TIMING = /^(?:timeout|duration|yield|wait|block|sleep)/;
/** `bash -lc '…'`, as some agents wrap every command. */
const SHELL = /^(?:\S*\/)?(?:ba|z|da)?sh(?: -\w+)*? -\w*c /;
const QUOTED = /^(['"])(.*)\1$/s;

export interface Arguments {
  /** The file or folder that the call is about, in one spelling. Empty if there is none. */
  path: string;
  /** Whatever else decides what the call does. */
  fields: Fields;
  /** How long to wait, or to let the call run. */
  timing: Fields;
  /** The shell command that is run or typed. Empty if there is none. */
  command: string;
  /** The keys that are sent to an open terminal, if the call is of that kind. */
  keys: string | undefined;
}

/** Reads arguments by the names that agents commonly use, and drops those that change nothing. */
export function readArguments(args: unknown): Arguments {
  const value = typeof args === 'string' ? parseObject(args) : args;
  const entries = isPlain(value) ? Object.entries(value) : [['command', value] as const];
  const fields = new Map<string, unknown>();
  for (const [key, field] of entries.sort(([a], [b]) => (a < b ? -1 : 1))) {
    if (field === undefined || field === null) continue;
    const plain = key.toLowerCase().replace(/[_-]/g, '');
    const name = fields.has(plain) ? `${key}'` : plain;
    fields.set(name, COMMAND.test(name) ? bare(field) : field);
  }

  const names = [...fields.keys()];
  const pathName = names.find((name) => PATH.test(name) && typeof fields.get(name) === 'string');
  const path = pathName ? normalizePath(fields.get(pathName) as string) : '';
  if (pathName) fields.delete(pathName);
  const keys = keysOf(fields);
  const timing = new Map([...fields].filter(([name]) => TIMING.test(name)));
  // Beside a command, a description is a caption. In `add_todo` it is the content.
  if (pathName || keys !== undefined || names.some((name) => ACTION.test(name))) {
    for (const name of names) if (CAPTION.test(name) || timing.has(name)) fields.delete(name);
  }
  return { path, fields, timing, command: keys ?? commandOf(fields), keys };
}

/** Bytes, a date or a map are one value, and have no named arguments. */
const isPlain = (value: unknown): value is Record<string, unknown> =>
  Object.prototype.toString.call(value) === '[object Object]';

/** A command without the shell that wraps it, and the comments in which a model thinks aloud. */
function bare(command: unknown): unknown {
  if (Array.isArray(command)) {
    const words: unknown[] = command;
    const wrapper = words.slice(0, -1).filter((word) => typeof word === 'string');
    return SHELL.test(`${wrapper.join(' ')} `) ? bare(words.at(-1)) : command;
  }
  if (typeof command !== 'string') return command;
  const text = command.trim();
  const wrapped = SHELL.test(text) ? QUOTED.exec(text.replace(SHELL, ''))?.[2] : undefined;
  return (wrapped ?? text).trim().replace(/^(?:#.*\n\s*){1,50}(?=[^#\s])/, '');
}

/** Some shell tools take a command as input to the running one, and an empty command as a wait. */
function keysOf(fields: Fields): string | undefined {
  const command = fields.get('command');
  const isInput = command === '' || [true, 'true'].includes(fields.get('isinput') as string);
  if (isInput && typeof command === 'string') return command;
  return textField(fields, fields.get('action') === 'input' ? /^(?:input|text)$/ : KEYS);
}

/** The first text argument with a matching name. */
export function textField(fields: Fields, name: RegExp): string | undefined {
  for (const [key, value] of fields) if (typeof value === 'string' && name.test(key)) return value;
  return undefined;
}

/** The shell command of a call, whether it is given as text or as a list of words. */
function commandOf(fields: Fields): string {
  const command = fields.get('command') ?? fields.get('cmd') ?? fields.get('script');
  const words: unknown[] = Array.isArray(command) ? command : [command];
  return words.filter((word) => typeof word === 'string').join(' ');
}

/** Whether an absolute and a relative path may name one file. The root is not known here. */
export function maySpellSamePath(a: string, b: string): boolean {
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  return /^(?:[a-z]:)?\//i.test(long) && long.endsWith(`/${short}`);
}

export function normalizePath(path: string): string {
  const parts: string[] = [];
  for (const part of path.split(/[\\/]/)) {
    if (part === '..' && parts.length > 0 && parts.at(-1) !== '..') parts.pop();
    else if (part !== '' && part !== '.') parts.push(part);
  }
  return (path.startsWith('/') ? '/' : '') + parts.join('/') || '.';
}

/** Callers often hand over the model's JSON unparsed. */
function parseObject(text: string): unknown {
  if (!text.trimStart().startsWith('{')) return text;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
