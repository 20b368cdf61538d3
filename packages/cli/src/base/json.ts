// Servers and models send what they like, so their JSON is read through these, not trusted to a type.

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
}

/** The objects in a list. */
export function itemsOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isFields) : [];
}

export function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function amountOf(value: unknown): number | undefined {
  return typeof value === 'number' && Number.isFinite(value) && value >= 0 ? value : undefined;
}

/** Undefined if the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The value of JSON text. Anything else stays as it is. */
export function parseIfJson(value: unknown): unknown {
  const parsed = typeof value === 'string' ? parseJson(value) : undefined;
  return parsed === undefined ? value : parsed;
}

/** What a part of a JSON Schema stands for: itself, or what its `$ref` names in the `root`. */
export function referredTo(schema: unknown, root: unknown): Fields {
  const [start, ...path] = textOf(fieldsOf(schema).$ref).split('/');
  return fieldsOf(
    start === '#' ? path.reduce((within, key) => fieldsOf(within)[key], root) : schema,
  );
}

/** Puts U+FFFD for half a surrogate pair, which `JSON.stringify` escapes only if it stands alone. */
export function wellFormedJson(json: string): string {
  if (!json.includes('\\ud')) return json;
  return json.replace(/\\(?:\\|ud[89a-f]..)/g, (escape) => (escape === '\\\\' ? escape : '\uFFFD'));
}

/** Leaves out the fields that are undefined, so that the result can be spread over defaults. */
export function defined<T extends object>(fields: T): Partial<T> {
  const entries = Object.entries(fields).filter(([, value]) => value !== undefined);
  return Object.fromEntries(entries) as Partial<T>;
}
