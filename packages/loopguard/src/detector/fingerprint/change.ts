import {
  normalizePath,
  readArguments,
  textField,
  type Arguments,
  type Fields,
} from './arguments.js';
import { hash, type Hash } from './hash.js';
import { isRecord } from './serialize.js';

/** Hashes of the text that an edit takes out and puts in. With no `from`, `to` is the whole call. */
export interface Edit {
  from: Hash | null;
  to: Hash;
}

/** What a call sets out to change. */
export interface Change {
  /** The file or files, in one spelling. Empty if a command does not show which. */
  target: string;
  /** Null for a command, which may do much else besides. */
  edit: Edit | null;
  /** The call spells out the text that it puts in, so making it again cannot get further. */
  literal: boolean;
  /** The text of a whole file that is written. */
  content?: string;
}

type Replacement = [from: string, to: string];

const OLD = /^(?:old(?:str|string|text|content)?|search|find)$/;
const NEW = /^(?:new(?:str|string|text|content|source)?|replace|replacement)$/;
const CONTENT = /^(?:file|insert)?(?:contents?|text)$/;
const PATCH = /^(?:input|patch|diff|patchtext|command|cmd)$/;
const PATCHED_FILE = /^(?:\*{3} (?:Add|Update|Delete) File: |\+{3} (?:b\/)?)(.+)/gm;

/**
 * Knows a change by the shape of the arguments, whatever the tool is called. `declared` is what
 * the caller says that the call edits, and `action` the hash of all its arguments but the path.
 */
export function changeOf(
  args: Arguments,
  action: Hash,
  declared: readonly string[] | undefined,
): Change | undefined {
  if (declared?.length === 0) return undefined;
  const { fields } = args;
  const patch = patchIn(fields);
  const paths = declared ?? patch?.paths;
  const target = paths ? paths.map(normalizePath).sort().join('\n') : args.path;
  if (!target) return commandChange(args.command);

  const replacements = patch?.replacements ?? replacementsIn(fields);
  if (replacements.length > 0) {
    // Sums, since what undoes a list of edits may list them in any order.
    const sum = (side: 0 | 1) =>
      replacements.reduce((total, pair) => total + (hash(pair[side]) % 2 ** 32), 0);
    const literal = replacements.every(([from, to]) => to.includes(from));
    return { target, edit: { from: sum(0), to: sum(1) }, literal };
  }
  const content = textField(fields, CONTENT) ?? textField(fields, NEW);
  if (content === undefined && !declared) return commandChange(args.command);
  return { target, edit: { from: null, to: action }, literal: Boolean(content), content };
}

/** One replacement among the arguments, or a list of them. */
function replacementsIn(fields: Fields): Replacement[] {
  const [from, to] = [textField(fields, OLD), textField(fields, NEW)];
  if (from !== undefined && to !== undefined) return [[from, to]];
  const edits = fields.get('edits');
  if (!Array.isArray(edits)) return [];
  return edits.filter(isRecord).flatMap((edit) => {
    const inner = new Map(readArguments(edit).fields);
    inner.delete('edits');
    return replacementsIn(inner);
  });
}

/** A unified diff or a `*** Begin Patch`, as one replacement of all its `-` lines by its `+` lines. */
function patchIn(fields: Fields) {
  const patch = textField(fields, PATCH);
  if (!patch || !/^(?:\*{3} Begin Patch|@@ -\d)/m.test(patch)) return undefined;
  const paths = [...patch.matchAll(PATCHED_FILE)].map(([, path = '']) => path.trim());
  const lines = (sign: RegExp) => (patch.match(sign) ?? []).map((line) => line.slice(1)).join('\n');
  const both: Replacement = [lines(/^-(?!-- ).*/gm), lines(/^\+(?!\+\+ ).*/gm)];
  return paths.length > 0 ? { paths, replacements: both.join('') ? [both] : [] } : undefined;
}

const REDIRECT = /(?:\s>>?|\btee(?: -a)?) ?(?!\/dev\/)["']?([\w/.~][^\s;&|"']*)/;
const IN_PLACE = /\b(?:sed|perl) (?:-\w+ )*?-\w?i\b.*\s["']?([\w/~-]*\.[\w./-]+)/;
const CHANGES_FILES =
  /(?:^|[;&|] ?|-exec(?:dir)? |xargs )(?:sudo )?(?:mv|cp|rm|ln|mkdir|touch|chmod|chown|patch|sed -i|edit|insert|create|git (?:apply|checkout|restore|stash|reset|mv|rm))\s|\s-delete\b/;
/** Appending or inserting given text, by the shell or by an agent's own `edit` command. */
const ADDS_TEXT =
  /\b(?:echo|printf) [^$`|;&]*>>|\bcat (?:>>.*<<|<<.*>>)|\bsed -i\S* ["'](?:\d+|\$|\/.*\/) ?[ai][\\ ]|^(?:edit \d+:\d+|(?:\w+_editor )?insert)\s/;

/** Only the first line is read: what follows is most often the text of a here-document. */
function commandChange(command: string): Change | undefined {
  const [line = ''] = command.slice(0, 600).split('\n', 1);
  const target = (IN_PLACE.exec(line) ?? REDIRECT.exec(line))?.[1];
  const literal = ADDS_TEXT.test(`${line}\n`);
  if (target === undefined && !literal && !CHANGES_FILES.test(line)) return undefined;
  return { target: target === undefined ? '' : normalizePath(target), edit: null, literal };
}
