import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse, stringify, TomlError } from 'smol-toml';
import { decodeSaved } from '../base/decode.js';
import { codeOf, messageOf, UsageError } from '../base/errors.js';
import { withLineEndsOf } from '../workspace/text-file.js';
import type { Settings } from './schema.js';
import { validate } from './validate.js';

const MAX_BYTES = 1 << 20;

export interface ConfigFile {
  path: string;
  text: string;
  settings: Settings;
}

/** Undefined if there is no such file. */
export function readConfigFile(path: string): ConfigFile | undefined {
  const text = readText(path);
  if (text === undefined) return undefined;
  return { path, text, settings: validate(parseToml(text, path), (key) => `${path}: ${key}`) };
}

/** Sets top-level keys, or removes those given as undefined, and keeps the file's comments. */
export function saveSettings(path: string, values: Record<string, string | undefined>): void {
  const old = readText(path) ?? '';
  const lines = old.split('\n');
  const firstTable = lines.findIndex((line) => line.trimStart().startsWith('['));
  const isReplaced = (line: string, i: number) =>
    (firstTable < 0 || i < firstTable) &&
    (/^\s*["']?(\w+)["']?\s*=/.exec(line)?.[1] ?? '') in values;
  const kept = lines.filter((line, i) => !isReplaced(line, i)).join('\n');
  const text = `${stringify(values).trimEnd()}\n${kept}`;

  parseToml(text, path);
  mkdirSync(dirname(path), { recursive: true });
  writeText(path, text, 0o600);
}

/** Adds to `permissions.allow`, and keeps the rest of the file as it is. */
export function addAllowRules(path: string, rules: string[]): void {
  const old = readText(path) ?? '';
  const { permissions = {}, ...rest } = parseToml(old, path) as Settings;
  const wanted = {
    ...rest,
    permissions: { ...permissions, allow: [...rules, ...(permissions.allow ?? [])] },
  };
  const items = rules.map((rule) => JSON.stringify(rule)).join(', ');
  // Each is a way in which the file may be written, and the parser says which one fits.
  const text = [
    old.replace(/^[^#\n]*\ballow\s*=\s*\[(\s*\])?/m, (start, empty?: string) =>
      empty ? `${start.slice(0, -empty.length)}${items}]` : `${start}${items}, `,
    ),
    old.replace(/^\s*\[permissions\].*/m, (heading) => `${heading}\nallow = [${items}]`),
    `${old && `${old.trimEnd()}\n\n`}[permissions]\nallow = [${items}]\n`,
  ].find((candidate) => says(candidate, wanted));
  if (!text) throw new UsageError(`Add ${items} to permissions.allow in ${path} yourself.`);
  writeText(path, text);
}

function writeText(path: string, text: string, mode?: number): void {
  const old = existsSync(path) ? readFileSync(path, 'utf8') : '';
  writeFileSync(path, withLineEndsOf(old, text), { mode });
}

function says(text: string, settings: object): boolean {
  try {
    return isDeepStrictEqual(structuredClone(parse(text)), structuredClone(settings));
  } catch {
    return false;
  }
}

function readText(path: string): string | undefined {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error('it is not a regular file');
    if (stats.size > MAX_BYTES) throw new Error('it is larger than 1 MB');
    return decodeSaved(readFileSync(path));
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw new UsageError(`Cannot read ${path}: ${messageOf(error)}.`);
  }
}

function parseToml(text: string, path: string): unknown {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The parser's own message quotes the file, which may hold a token in a header.
    const cause = error.message.split('\n')[0]?.replace('Invalid TOML document: ', '');
    const line = text.split('\n')[error.line - 1] ?? '';
    throw new UsageError(`${path}:${error.line}:${error.column}: ${cause}.${syntaxHint(line)}`);
  }
}

function syntaxHint(line: string): string {
  if (/[“”‘’]/.test(line)) return ' Use straight quotes, not typographic ones.';
  if (line.includes('\u00a0')) return ' The line holds a no-break space.';
  if (/"[^"]*\\/.test(line)) return ' Put text with backslashes in single quotes.';
  const key = /^\s*([\w.-]+)\s*=\s*[^\s"'[{]/.exec(line)?.[1];
  return key ? ` If ${key} is text, put it in quotes.` : '';
}
