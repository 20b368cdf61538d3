/**
 * OpenAI shows a model its tools as TypeScript-like declarations, and bills that text rather than
 * the JSON that was sent. The layout is not documented: this one is fitted to reported usage.
 */
import type { Tool } from '../messages.js';

export interface ResponseFormat {
  type: string;
  json_schema?: { name: string; description?: string; schema?: unknown };
}

type Schema = Readonly<Record<string, unknown>>;

interface Scope {
  root: Schema;
  /** The schemas that are being written, outermost first. A reference to one of them is a cycle. */
  open: Set<Schema>;
  /** References can multiply a small schema without limit, so only so many are followed. */
  referencesLeft: number;
}

const MAX_DEPTH = 100;
const MAX_REFERENCES = 2000;

export function renderTools(tools: readonly Tool[]): string {
  const declarations = tools.map(declare).join('');
  return `# Tools\n\n## functions\n\nnamespace functions {\n\n${declarations}} // namespace functions`;
}

/** A response schema stays JSON, less two keywords that only constrain the decoder. */
export function renderResponseFormat(format: NonNullable<ResponseFormat['json_schema']>): string {
  const isHidden = (key: string, value: unknown) =>
    (key === 'required' && Array.isArray(value)) ||
    (key === 'additionalProperties' && value === false);
  const schema = JSON.stringify(format.schema ?? {}, (key, value: unknown) =>
    isHidden(key, value) ? undefined : value,
  );
  return `# Response Formats\n\n## ${format.name}\n\n${comment(format.description)}${schema}`;
}

function declare(tool: Tool): string {
  if (!tool.function) return `${JSON.stringify(tool.custom ?? tool)}\n\n`;
  const { name, description, parameters } = tool.function;
  const root = asSchema(parameters);
  const type = typeOf(root, { root, open: new Set(), referencesLeft: MAX_REFERENCES });
  const argument = type === 'object' || type === 'any' ? '' : `_: ${type}`;
  return `${comment(description)}type ${name} = (${argument}) => any;\n\n`;
}

function typeOf(schema: Schema, scope: Scope): string {
  if (scope.open.has(schema) || scope.open.size > MAX_DEPTH) return 'any';
  scope.open.add(schema);
  const type = alternatives(schema, scope).join(' | ');
  scope.open.delete(schema);
  return type;
}

function alternatives(schema: Schema, scope: Scope): string[] {
  if (typeof schema.$ref === 'string') return [typeOf(follow(schema.$ref, scope), scope)];
  if (Array.isArray(schema.enum)) return schema.enum.map((value) => JSON.stringify(value));
  if ('const' in schema) return [JSON.stringify(schema.const)];
  const members = schema.anyOf ?? schema.oneOf ?? schema.allOf;
  if (Array.isArray(members) && !schema.properties) {
    return members.map((member) => typeOf(asSchema(member), scope));
  }
  return [schema.type ?? (schema.properties ? 'object' : 'any')].flat().map((type) => {
    if (type === 'object') return objectType(schema, scope);
    if (type === 'integer') return 'number';
    if (type !== 'array') return typeof type === 'string' ? type : 'any';
    const item = typeOf(asSchema(schema.items), scope);
    return /[{|]/.test(item) ? `Array<${item}>` : `${item}[]`;
  });
}

/** On one line, unless a property has something to say in a comment. */
function objectType(schema: Schema, scope: Scope): string {
  const required = new Set(Array.isArray(schema.required) ? schema.required : []);
  const fields = Object.entries(asSchema(schema.properties)).map(([name, value]) => {
    const property = asSchema(value);
    return {
      above: [property.title, property.description].map(comment).filter(Boolean).join('//\n'),
      code: `${name}${required.has(name) ? '' : '?'}: ${typeOf(property, scope)}`,
      beside: 'default' in property ? ` // default: ${JSON.stringify(property.default)}` : '',
    };
  });
  if (fields.length === 0) return 'object';
  const body = fields.some(({ above, beside }) => above || beside)
    ? `{\n${fields.map(({ above, code, beside }) => `${above}${code},${beside}\n`).join('')}}`
    : `{ ${fields.map(({ code }) => code).join(', ')} }`;
  return comment(schema.title) + body;
}

function follow(reference: string, scope: Scope): Schema {
  if (scope.referencesLeft-- <= 0) return {};
  const path = reference.split('/').slice(1);
  return path.reduce((schema, key) => asSchema(schema[key]), scope.root);
}

function comment(text: unknown): string {
  if (typeof text !== 'string') return '';
  const lines = text.split('\n').map((line) => line.trim());
  return lines.map((line) => line && `// ${line}\n`).join('');
}

function asSchema(value: unknown): Schema {
  return typeof value === 'object' && value !== null ? (value as Schema) : {};
}
