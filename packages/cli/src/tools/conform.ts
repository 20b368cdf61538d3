// Fits a model's arguments to a tool's JSON Schema, by the table in habits.ts. It changes only what
// has one plain reading. The rest is left as it came, for the tool to refuse.
import { isDeepStrictEqual } from 'node:util';
import { fieldsOf, isFields, parseIfJson, referredTo, type Fields } from '../base/json.js';
import { ARGUMENT_NAMES, DEFAULTS, REMARKS, VALUE_NAMES } from './habits.js';

/** Where an object stands for the JSON text of a file or a message. */
const TAKES_JSON = /^(contents?|text|body)$/;

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** A name without its case and separators. A flag such as `-C` is not `-c`. */
export const plainName = (name: string) =>
  name.startsWith('-') ? name : name.toLowerCase().replace(/[-_. ]/g, '');

/** The one of `names` that `given` is, in another spelling or by the table. */
export function meantName(given: string, names: string[], groups: string[][]): string | undefined {
  if (names.includes(given)) return given;
  const among = (spellings: string[]) =>
    names.filter((name) => spellings.map(plainName).includes(plainName(name)));
  // Two other names for one of ours, such as `file` and `folder`, need not mean the same.
  const isGiven = (name: string) => plainName(name) === plainName(given);
  const synonyms = groups.flatMap(([ours = '', ...others]) =>
    isGiven(ours) ? others : others.some(isGiven) ? ours : [],
  );
  return [among([given]), among(synonyms)].find((found) => found.length === 1)?.[0];
}

/** The arguments as one object: they may come as JSON text, or as the one value that is needed. */
export function asArguments(args: unknown, schema: unknown): unknown {
  const parsed = parseIfJson(args ?? {});
  const [only, ...others] = listOf(fieldsOf(schema).required);
  if (isFields(parsed)) return parsed;
  return typeof only === 'string' && others.length === 0 ? { [only]: args } : args;
}

export const hasRequired = (args: unknown, schema: unknown) =>
  listOf(fieldsOf(schema).required).every(
    (name) => typeof name !== 'string' || name in fieldsOf(args),
  );

/** `root` is the whole schema, in which a `$ref` is looked up. */
export function conform(value: unknown, given: unknown, key = '', root = given): unknown {
  const schema = soleForm(given, root);
  const types = [schema.type].flat();
  if (typeof value === 'string' && Array.isArray(schema.enum)) {
    const choices = schema.enum.filter((choice) => typeof choice === 'string');
    if (choices.length > 0) return meantName(value, choices, VALUE_NAMES) ?? value;
  }
  const takes = (it: unknown) =>
    types.includes(Array.isArray(it) ? 'array' : it === null ? 'null' : typeof it) ||
    (types.includes('integer') && Number.isInteger(it));
  const typed = takes(value) ? value : (readingsOf(value, key).find(takes) ?? value);
  if (Array.isArray(typed)) return typed.map((item) => conform(item, schema.items, '', root));
  return isFields(typed) && isFields(schema.properties)
    ? conformObject(typed, schema, root)
    : typed;
}

/** What a value of the wrong type may stand for, the likeliest first. */
function readingsOf(value: unknown, key: string): unknown[] {
  if (typeof value === 'string') {
    const parsed = parseIfJson(/^(True|False)$/.test(value) ? value.toLowerCase() : value);
    // A long id would lose digits, and text that only begins like a list is no item of one.
    if (typeof parsed === 'number' && Math.abs(parsed) > Number.MAX_SAFE_INTEGER) return [[value]];
    return value.trimStart().startsWith('[')
      ? [parsed]
      : [parsed, [isFields(parsed) ? parsed : value]];
  }
  if (value === null) return [];
  // Parsing may have lost digits of it, as of a long id or of the version 3.10.
  if (typeof value === 'number' && !Number.isSafeInteger(value)) return [[value]];
  if (typeof value !== 'object') return [String(value), [value]];
  // A list of strings may as well be a file's lines.
  const isLines = Array.isArray(value) && value.some((item) => typeof item === 'string');
  return [
    [value],
    ...(TAKES_JSON.test(key) && !isLines ? [`${JSON.stringify(value, null, 2)}\n`] : []),
  ];
}

function conformObject(given: Fields, schema: Fields, root: unknown): Fields {
  const properties = fieldsOf(schema.properties);
  const names = Object.keys(properties);
  // Such a schema gives a meaning to names that it does not list.
  const isOpen = Boolean(schema.additionalProperties || schema.patternProperties) || !names.length;
  const isLeftOut = ([key, value]: [string, unknown]) =>
    value === null && (names.includes(key) ? !takesNull(properties[key]) : !isOpen);
  const args = new Map(Object.entries(given).filter((entry) => !isLeftOut(entry)));
  const unknown = () => (isOpen ? [] : [...args.keys()].filter((key) => !names.includes(key)));

  for (const key of unknown()) {
    const [name, value] = [meantName(key, names, ARGUMENT_NAMES), args.get(key)];
    if (name && !args.has(name)) args.set(name, value);
    // Only a schema that refuses other names shows that a remark means nothing to its tool.
    const canGo = schema.additionalProperties === false && isIdle(key, value);
    if (name ? isDeepStrictEqual(args.get(name), value) : canGo) args.delete(key);
  }
  // One item of a list, given at the top level.
  for (const name of names.filter((it) => !args.has(it) && listOf(schema.required).includes(it))) {
    const item = soleForm(soleForm(properties[name], root).items, root);
    const fields = Object.keys(fieldsOf(item.properties));
    const keys = unknown().filter((key) => meantName(key, fields, ARGUMENT_NAMES));
    if (keys.length > 0) args.set(name, [Object.fromEntries(keys.map((it) => [it, args.get(it)]))]);
    for (const key of keys) args.delete(key);
  }
  return Object.fromEntries(
    [...args].map(([key, value]) => [key, conform(value, properties[key], key, root)]),
  );
}

function isIdle(key: string, value: unknown): boolean {
  if (meantName(key, REMARKS, [])) return true;
  const name = meantName(key, Object.keys(DEFAULTS), []);
  return name !== undefined && plainName(String(value)) === plainName(String(DEFAULTS[name]));
}

const formsOf = (schema: Fields): Fields[] => listOf(schema.anyOf ?? schema.oneOf).map(fieldsOf);

/** "This or null", as Python's servers write an optional value, is just this. */
function soleForm(given: unknown, root: unknown): Fields {
  const schema = referredTo(given, root);
  const forms = formsOf(schema).filter(({ type }) => type !== 'null');
  return forms.length === 1 ? referredTo(forms[0], root) : schema;
}

function takesNull(given: unknown): boolean {
  const schema = fieldsOf(given);
  const forms = formsOf(schema);
  if (schema.nullable === true) return true;
  if (forms.length > 0) return forms.some(takesNull);
  return schema.type === undefined || [schema.type].flat().includes('null');
}
