import { isObject, type Args } from '../../tools/habits.js';

const SCHEMAS_BY_NAME = ['properties', '$defs', 'definitions'];
const SCHEMAS = ['items', 'anyOf', 'oneOf', 'allOf'];

/** Some providers refuse `$schema`, others an object with no `properties`, or `true` for a schema. */
export function plainSchema({ $schema, ...schema }: Args): Args {
  return { type: 'object', properties: {}, ...withoutBooleans(schema) };
}

function withoutBooleans(schema: Args): Args {
  const mend = (inner: unknown): unknown => {
    if (Array.isArray(inner)) return inner.map(mend);
    return inner === true ? {} : isObject(inner) ? withoutBooleans(inner) : inner;
  };
  const mendAll = (named: Args) =>
    Object.fromEntries(
      Object.entries(named).flatMap(([name, inner]) => (inner ? [[name, mend(inner)]] : [])),
    );
  const entries = Object.entries(schema).flatMap(([key, value]): [string, unknown][] => {
    if (SCHEMAS_BY_NAME.includes(key)) return isObject(value) ? [[key, mendAll(value)]] : [];
    // Go's servers write an empty list as null.
    if (key === 'required' && !Array.isArray(value)) return [];
    return [[key, SCHEMAS.includes(key) ? mend(value) : value]];
  });
  return Object.fromEntries(entries);
}
