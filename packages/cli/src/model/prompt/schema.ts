import { isDeepStrictEqual } from 'node:util';
import { fieldsOf, isFields, itemsOf, referredTo, type Fields } from '../../base/json.js';

const SCHEMAS_BY_NAME = ['properties', '$defs', 'definitions'];
const SCHEMAS = ['items', 'prefixItems', 'additionalProperties', 'anyOf', 'oneOf', 'allOf'];

/** A tool's schema as every provider takes it: an object at the top, with no choice of shapes there. */
export function plainSchema(given: Fields): Fields {
  const schema = mended(given);
  const { $schema, oneOf, anyOf, allOf, ...rest } = schema;
  const shapes = (list: unknown) => itemsOf(list).map((shape) => referredTo(shape, schema));
  const binding = [rest, ...shapes(allOf)];
  const offered = [...shapes(oneOf), ...shapes(anyOf), ...binding];
  const required = new Set(binding.flatMap((shape) => shape.required ?? []));
  return {
    // OpenAI insists on `properties`, and llama.cpp then allows no others unless it is told to.
    ...(!offered.some(({ properties }) => properties) && { additionalProperties: true }),
    ...rest,
    type: 'object',
    properties: mergeProperties(offered),
    ...(required.size > 0 && { required: [...required] }),
  };
}

/** At every depth: no `true` for a schema, no null for a list, and `items` in every array. */
function mended(schema: Fields): Fields {
  const mend = (inner: unknown): unknown => {
    if (Array.isArray(inner)) return inner.map(mend);
    return inner === true ? {} : isFields(inner) ? mended(inner) : inner;
  };
  const mendAll = (named: Fields) =>
    Object.fromEntries(
      Object.entries(named).flatMap(([name, inner]) => (inner ? [[name, mend(inner)]] : [])),
    );
  const entries = Object.entries(schema).flatMap(([key, value]): [string, unknown][] => {
    if (SCHEMAS_BY_NAME.includes(key)) return isFields(value) ? [[key, mendAll(value)]] : [];
    if (key === 'required' && !Array.isArray(value)) return [];
    if (key === 'additionalProperties' && value === true) return [[key, value]];
    return [[key, SCHEMAS.includes(key) ? mend(value) : value]];
  });
  const lacksItems = [schema.type].flat().includes('array') && schema.items == null;
  return { ...Object.fromEntries(entries), ...(lacksItems && { items: {} }) };
}

/** A property that the shapes define differently, such as the one that tells them apart, is any of those. */
function mergeProperties(shapes: Fields[]): Fields {
  const forms = new Map<string, unknown[]>();
  for (const [name, form] of shapes.flatMap(({ properties }) =>
    Object.entries(fieldsOf(properties)),
  )) {
    const known = forms.get(name) ?? [];
    if (!known.some((other) => isDeepStrictEqual(other, form))) forms.set(name, [...known, form]);
  }
  return Object.fromEntries(
    [...forms].map(([name, anyOf]) => [name, anyOf.length > 1 ? { anyOf } : anyOf[0]]),
  );
}
