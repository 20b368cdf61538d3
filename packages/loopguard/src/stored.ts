/** Gives a checked copy of one part of stored state. `path` names the part, for the error. */
export type Reader<T> = (value: unknown, path: readonly string[]) => T;

class Unreadable extends Error {
  constructor(readonly path: readonly string[]) {
    super();
  }
}

const accepting =
  <T>(test: (value: unknown) => boolean): Reader<T> =>
  (value, path) => {
    if (test(value)) return value as T;
    throw new Unreadable(path);
  };

export const text = accepting<string>((value) => typeof value === 'string');
export const flag = accepting<boolean>((value) => typeof value === 'boolean');
export const number = accepting<number>(Number.isFinite);
export const count = accepting<number>((value) => Number.isInteger(value) && Number(value) >= 0);
const anyList = accepting<unknown[]>(Array.isArray);
const anyObject = accepting<Record<string, unknown>>(
  (value) => typeof value === 'object' && value !== null && !Array.isArray(value),
);

export const oneOf = <const T>(...choices: T[]): Reader<T> =>
  accepting((value) => choices.includes(value as T));

export const orNull =
  <T>(read: Reader<T>): Reader<T | null> =>
  (value, path) =>
    value === null ? null : read(value, path);

export const withDefaults =
  <T>(defaults: Partial<T>, read: Reader<T>): Reader<T> =>
  (value, path) =>
    read({ ...defaults, ...anyObject(value, path) }, path);

export const list =
  <T>(read: Reader<T>): Reader<T[]> =>
  (value, path) =>
    anyList(value, path).map((item, index) => read(item, [...path, `${index}`]));

export const object =
  <T>(fields: { [Key in keyof T]-?: Reader<T[Key]> }): Reader<T> =>
  (value, path) => {
    const given = anyObject(value, path);
    const readers = Object.entries<Reader<unknown>>(fields);
    return Object.fromEntries(
      readers.map(([key, read]) => [key, read(given[key], [...path, key])]),
    ) as T;
  };

/** Checks stored state, and returns a copy of it. The error names the first thing that is wrong. */
export function parseStored<T>(read: Reader<T>, state: unknown, owner: string): T {
  try {
    return read(state, []);
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    const where = error.path.join('.');
    const cause = !where
      ? 'it is not an object'
      : where === 'version'
        ? 'it has no version that this release knows'
        : `${where} is missing or invalid`;
    throw new TypeError(`The state is not from ${owner}.toJSON(): ${cause}.`, { cause: error });
  }
}
