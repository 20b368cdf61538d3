import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { countMessage, countOverhead, countRequest } from '../../src/count/request.js';
import { renderTools } from '../../src/count/preamble.js';
import { countTokens } from '../../src/count/tokens.js';

const model = 'gpt-4o';
const user = (content) => ({ role: 'user', content });
const tool = (parameters, description) => ({
  type: 'function',
  function: { name: 'f', description, parameters },
});
const call = (args) => ({ id: 'c', type: 'function', function: { name: 'read', arguments: args } });
const calling = (...calls) => ({ role: 'assistant', content: null, tool_calls: calls });
const declaration = (parameters, description) =>
  renderTools([tool(parameters, description)]).split('\n\n')[3];

describe('messages', () => {
  test('take four tokens each beside their text, and the reply three', () => {
    const messages = [{ role: 'system', content: 'Be brief.' }, user('hello')];
    expect(countRequest({ model, messages })).toBe(4 + 3 + 4 + 1 + 3);
    expect(countRequest({ model: 'o3', messages })).toBe(4 + 3 + 4 + 1 + 2);
  });

  test('count the same as a string and as a text part', () => {
    expect(countMessage(user([{ type: 'text', text: '<|endoftext|> 你好' }]), model)).toBe(
      4 + countTokens('<|endoftext|> 你好'),
    );
  });

  test("count an author's name, but not the name on a result", () => {
    expect(countMessage({ ...user('hello'), name: 'ada' }, model)).toBe(7);
    expect(countMessage({ role: 'tool', name: 'read', content: 'hello' }, model)).toBe(5);
  });

  test('count reasoning only for providers that read it', () => {
    const message = { role: 'assistant', content: 'hello', reasoning_content: 'one two three' };
    expect([model, 'deepseek-chat'].map((name) => countMessage(message, name))).toEqual([5, 8]);
  });

  test('that are not messages are refused by name', () => {
    expect(() => countRequest({ model })).toThrow('countRequest takes a request');
    expect(() => countRequest({ model, messages: [null] })).toThrow('one is null');
  });
});

describe('calls', () => {
  test('are counted without the spacing of their arguments', () => {
    const count = (args) => countMessage(calling(call(args)), model);
    expect(count('{\n  "path": "a b.txt"\n}')).toBe(count('{"path":"a b.txt"}'));
  });

  test('are counted whatever their form: cut off, custom, legacy or parallel', () => {
    const text = 'word '.repeat(100);
    const json = JSON.stringify({ text });
    const forms = [
      calling(call(json.slice(0, -2))),
      calling({ id: 'c', type: 'custom', custom: { name: 'patch', input: text } }),
      { role: 'assistant', function_call: call(json).function },
      calling(call('{}'), call(json)),
    ];
    for (const message of forms) {
      expect(countMessage(message, model)).toBeGreaterThan(105);
      expect(countMessage(message, model)).toBeLessThan(150);
    }
  });
});

describe('tools', () => {
  test('are declared on one line when there is nothing to comment', () => {
    const properties = { a: { type: 'integer' }, b: { type: 'array', items: { enum: ['x', 1] } } };
    expect(declaration({ type: 'object', properties, required: ['a'] })).toBe(
      'type f = (_: { a: number, b?: Array<"x" | 1> }) => any;',
    );
    expect(declaration({ type: 'object', properties: {} })).toBe('type f = () => any;');
  });

  test('carry titles, descriptions and defaults as comments', () => {
    const depth = { title: 'Depth', description: 'How far.', type: ['number', 'null'], default: 2 };
    expect(declaration({ properties: { depth } }, 'Lists.\n\n  Twice.')).toBe(
      '// Lists.\n// Twice.\ntype f = (_: {\n// Depth\n//\n// How far.\ndepth?: number | null, // default: 2\n}) => any;',
    );
  });

  test('follow references, but not round a cycle', () => {
    const node = { properties: { next: { $ref: '#/$defs/node' } } };
    expect(declaration({ ...node, $defs: { node } })).toBe(
      'type f = (_: { next?: { next?: any } }) => any;',
    );
  });

  test('whose references double at every level are still counted', () => {
    const level = (n) => ({
      properties: { a: { $ref: `#/$defs/${n}` }, b: { $ref: `#/$defs/${n}` } },
    });
    const $defs = Array.from({ length: 60 }, (_, n) => level(n + 1));
    const tools = [tool({ ...level(0), $defs })];
    expect(countRequest({ model, messages: [], tools })).toBeLessThan(50_000);
  });

  test('are counted whatever JSON stands for a schema', () => {
    const keyword = fc.constantFrom(
      'type',
      'properties',
      'items',
      'anyOf',
      'enum',
      '$ref',
      'required',
      'title',
    );
    const { schema } = fc.letrec((tie) => ({
      schema: fc.dictionary(
        keyword,
        fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constant('array'), tie('schema')),
        { maxKeys: 2 },
      ),
    }));
    const counted = (parameters) =>
      countRequest({ model, messages: [], tools: [tool(parameters)] }) > 20;
    fc.assert(fc.property(schema, counted), { seed: 1, numRuns: 500 });
  });

  test('cost more when one is forced', () => {
    const count = (tool_choice) =>
      countRequest({ model, messages: [], tools: [tool()], tool_choice });
    expect(count('none') - count('auto')).toBe(1);
    expect(count({ type: 'function', function: { name: 'f' } }) - count('auto')).toBe(8);
  });
});

test('a response schema is counted, and a plain format is not', () => {
  const count = (response_format) => countRequest({ model, messages: [], response_format });
  const schema = { type: 'object', description: 'word '.repeat(100) };
  expect(count({ type: 'json_object' })).toBe(3);
  expect(count({ type: 'json_schema', json_schema: { name: 'answer', schema } })).toBeGreaterThan(
    115,
  );
});

test.each(['Be brief', 'Be brief.', 'Be brief.\n'])(
  'tools join the system message %j',
  (content) => {
    const [system, tools] = [{ role: 'system', content }, [tool()]];
    const total = countRequest({ model, messages: [system], tools });
    expect(total).toBe(
      countRequest({ model, messages: [user(`${content}\n\n${renderTools(tools)}`)] }) - 1,
    );
    expect(total).toBe(countOverhead({ model, tools, system }) + countMessage(system, model));
  },
);
