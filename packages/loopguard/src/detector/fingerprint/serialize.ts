import { hash } from './hash.js';

const MAX_DEPTH = 32;
/** Objects that refer to each other would otherwise be written out once for each way to reach them. */
const MAX_REVISITS = 1000;
/** Control and format characters, and any spacing but a single space. */
const UNPRINTABLE = /(?=[^ -~]| [^!-~])[\s\p{Cc}\p{Cf}]+/gu;

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

interface Walk {
  seen: Set<object>;
  revisits: number;
}

/** Any value as JSON-like text with sorted keys. Cycles, bytes and big integers are welcome. */
function serialize(value: unknown, walk: Walk, parents: readonly object[] = []): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value !== 'object' || value === null) return String(value);
  if (parents.includes(value) || parents.length > MAX_DEPTH) return '"…"';
  if (walk.seen.has(value) && ++walk.revisits > MAX_REVISITS) return '"…"';
  walk.seen.add(value);
  if (ArrayBuffer.isView(value)) {
    const bytes = new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
    return `${hash(new TextDecoder('latin1').decode(bytes))}`;
  }

  const inner = (item: unknown) => serialize(item, walk, [...parents, value]);
  if (Symbol.iterator in value && (Array.isArray(value) || 'size' in value)) {
    return `[${Array.from(value as Iterable<unknown>, inner).join(',')}]`;
  }
  const record = value as Record<string, unknown>;
  if (typeof record.toJSON === 'function') return inner((record.toJSON as () => unknown)());
  const keys = Object.keys(record).filter((key) => record[key] !== undefined);
  const fields = keys.sort().map((key) => `${JSON.stringify(key)}:${inner(record[key])}`);
  return `{${fields.join(',')}}`;
}

/** What a model would read of a tool's output. */
export function textOf(output: unknown): string {
  if (typeof output === 'string') return output;
  if (output === undefined || output === null) return '';
  // By its tag, because an error from another realm is not `instanceof Error`.
  if (Object.prototype.toString.call(output) === '[object Error]') return String(output);
  return serialize(output, { seen: new Set(), revisits: 0 });
}

/** The start of a text as one line that is safe to print. */
export function excerpt(text: string, length: number): string {
  const line = text
    .slice(0, length * 2)
    .replace(UNPRINTABLE, ' ')
    .trim();
  if (line.length <= length && text.length <= length * 2) return line;
  return `${line.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}
