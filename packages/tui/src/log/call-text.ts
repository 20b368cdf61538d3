import { muted, span, type Line } from '../text/line.js';
import { theme, type Style } from '../text/theme.js';

/** The arguments that say most about a call, best first. */
const SUBJECTS = ['command', 'pattern', 'path', 'query', 'url', 'message', 'text', 'reason', 'id'];
/** A patch names its files inside its text. */
const PATCHED_FILE = /^\*\*\* (?:Add|Update|Delete) File: (.+)/gm;
const PATCH_START = '*** Begin Patch';

const show = (value: unknown): string =>
  typeof value === 'string' ? value : (JSON.stringify(value) ?? '');

function fields(args: unknown): [string, unknown][] | undefined {
  const isRecord = typeof args === 'object' && args !== null && !Array.isArray(args);
  return isRecord ? Object.entries(args).filter(([, value]) => value != null) : undefined;
}

/** What a call is about, in a few words. Arguments may be any JSON, from any agent's tools. */
export function callSubject(args: unknown): string {
  const entries = fields(args);
  if (!entries) return show(args ?? '');
  const values = new Map(entries);
  const name = SUBJECTS.find((subject) => values.has(subject));
  if (!name) {
    const text = entries.map(([, value]) => show(value)).join('\n');
    const files = patchedFiles(text);
    if (files || text.startsWith(PATCH_START)) return files;
    return entries.map(([key, value]) => `${key}=${show(value)}`).join(' ');
  }
  if (name === 'id' && values.has('action'))
    return `${show(values.get('action'))} #${show(values.get(name))}`;
  const place = name === 'pattern' && values.has('path') ? ` in ${show(values.get('path'))}` : '';
  return show(values.get(name)) + place;
}

/** The argument of this name, if it is a text. */
export function textArgument(args: unknown, name: string): string | undefined {
  const value = fields(args)?.find(([key]) => key === name)?.[1];
  return typeof value === 'string' ? value : undefined;
}

/** The subject of arguments that are cut off, as far as it has come. */
export function partialSubject(json: string): string {
  const found = SUBJECTS.map((name) =>
    RegExp(`"(?:\\w+_)?${name}"\\s*:\\s*"((?:[^"\\\\]|\\\\.)*)`).exec(json),
  );
  return unescapeJson(found.find(Boolean)?.[1] ?? '') || patchedFiles(unescapeJson(json));
}

function patchedFiles(text: string): string {
  return [...text.matchAll(PATCHED_FILE)].map(([, path]) => path).join(', ');
}

/** Reads the escapes in a piece of JSON that may begin and end anywhere. */
export function unescapeJson(piece: string): string {
  const whole = piece.replace(/(?<!\\)\\(u[\da-fA-F]{0,3})?$/, '');
  return whole.replace(
    /\\(u[\da-fA-F]{4}|["\\/bfnrt])/g,
    (escape) => JSON.parse(`"${escape}"`) as string,
  );
}

/** Every argument in full, as a name and a text. */
export function callArguments(args: unknown): [name: string, text: string][] {
  const entries = fields(args) ?? (args == null ? [] : [['arguments', args]]);
  return entries.map(([name, value]) => [name, show(value)]);
}

/** A loop's evidence, with each run of equal lines given once, after its count. */
export function evidenceLines(evidence: readonly string[], style: Style = theme.plain): Line[] {
  const runs: { text: string; count: number }[] = [];
  for (const text of evidence) {
    const last = runs.at(-1);
    if (last?.text === text) last.count++;
    else runs.push({ text, count: 1 });
  }
  return runs.map(({ text, count }) => [muted(count > 1 ? `${count}× ` : ''), span(text, style)]);
}
