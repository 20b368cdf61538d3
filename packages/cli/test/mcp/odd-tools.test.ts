import { afterEach, describe, expect, test } from '@jest/globals';
import { listen } from '@longhaul/testkit';
import { fetchWithoutNulls } from '../../src/features/mcp/nulls.js';
import { StdioTransport } from '../../src/features/mcp/stdio-transport.js';
import { project } from '../support/in-process.js';
import { call } from '../support/project.js';
import { serveRaw } from './servers.js';

const say = (...texts) => ({ content: texts.map((text) => ({ type: 'text', text })) });
const tool = (name, properties = {}, rest = {}) => ({
  name,
  inputSchema: { type: 'object', properties },
  ...rest,
});

let remote;
afterEach(() => remote.close());

/** Runs a script beside a server with these tools, which by default echo their arguments. */
async function run(
  tools,
  script,
  { answer = (args) => say(JSON.stringify(args)), ...options } = {},
) {
  remote = await serveRaw(tools, answer);
  const p = await project({ script });
  const { agent, events } = await p.open({ mcp: { s: remote.config }, ...options });
  // A refused request is sent again after a wait of no length.
  agent.events.subscribe(() => setImmediate(() => p.clock.advance(0)));
  expect((await agent.run('go')).reason).toBe('done');
  const offered = p.server.requests.at(-1).tools.map((it) => it.function);
  return {
    offered: offered.filter(({ name }) => name.startsWith('mcp__')),
    outputs: events('tool.completed').map(({ output }) => output),
    notices: events('notice.raised').map(({ message }) => message),
  };
}

test('odd definitions are mended, and a hopeless one costs only itself', async () => {
  const { offered, outputs, notices } = await run(
    [
      tool('any', { value: true, never: false, list: { type: 'array', items: true } }),
      tool('list', {}, { outputSchema: { type: 'array' } }),
      { name: 'sparse', description: null, inputSchema: { properties: null, required: null } },
      { name: 'hopeless', inputSchema: 'text' },
    ],
    [call('mcp__s__any', { value: 1 }), call('mcp__s__list'), 'Done.'],
  );
  expect(offered.map(({ parameters }) => parameters)).toEqual([
    { type: 'object', properties: { value: {}, list: { type: 'array', items: {} } } },
    { type: 'object', properties: {} },
    { type: 'object', properties: {}, additionalProperties: true },
  ]);
  expect(outputs).toEqual(['{"value":1}', '{}']);
  expect(notices).toEqual([expect.stringMatching(/definition for hopeless, which is left out/)]);
});

test.each([
  "Invalid schema for function 'mcp__s__bad': 'x' is not a 'regex'.",
  'tools.PLACE.custom.input_schema: JSON schema is invalid.',
  'GenerateContentRequest.tools[0].function_declarations[PLACE].parameters.properties: empty',
])('a tool is left out, with a notice, when the provider says: %s', async (words) => {
  const script = ({ tools }) => {
    const place = tools.findIndex((it) => it.function.name === 'mcp__s__bad');
    const message = words.replace('PLACE', place);
    return place < 0 ? 'Done.' : { error: { status: 400, message } };
  };
  const { offered, notices } = await run([tool('bad'), tool('good')], script);
  expect(offered).toMatchObject([{ name: 'mcp__s__good' }]);
  expect(notices).toEqual([expect.stringMatching(/mcp__s__bad, so that tool is left out/)]);
});

test('denied tools are not sent, and so leave room for the rest', async () => {
  const many = Array.from({ length: 200 }, (_, i) => tool(`admin_${i}`));
  const { offered, outputs, notices } = await run(
    [...many, tool('wanted')],
    [call('mcp__s__admin_1'), 'Done.'],
    { permissions: { deny: ['mcp__s__admin_*'] } },
  );
  expect([offered, outputs, notices]).toMatchObject([[{ name: 'mcp__s__wanted' }], [], []]);
});

test('arguments are taken as they are meant, as far as the schema shows', async () => {
  const inputSchema = {
    type: 'object',
    properties: {
      path: { type: 'string' },
      tags: { type: 'array', items: { type: 'string' } },
      query: { type: 'string' },
      page: { anyOf: [{ $ref: '#/$defs/Page' }, { type: 'null' }] },
    },
    $defs: { Page: { type: 'object', properties: { size: { type: 'integer' } } } },
  };
  const args = { file_path: 'a', tags: '["x","y"]', query: '["z"]', page: '{"size":"5"}', odd: 1 };
  const { outputs } = await run([{ name: 't', inputSchema }], [call('mcp__s__t', args), 'Done.']);
  expect(JSON.parse(outputs[0])).toEqual({
    path: 'a',
    tags: ['x', 'y'],
    query: '["z"]',
    page: { size: 5 },
    odd: 1,
  });
});

test.each([
  [['Found 1.'], { ids: [7] }, 'Found 1.\n{"ids":[7]}'],
  [[], { ids: [] }, '{"ids":[]}'],
  [['{ "a": 1 }'], { a: 1 }, '{ "a": 1 }'],
  [['one', 'two'], { result: ['one', 'two'] }, 'one\ntwo'],
])('the text %j with the structured %j is shown once', async (texts, structuredContent, shown) => {
  const answer = () => ({ ...say(...texts), structuredContent });
  const { outputs } = await run([tool('t')], [call('mcp__s__t'), 'Done.'], { answer });
  expect(outputs).toEqual([shown]);
});

test('tools that say that they only read run at the same time', async () => {
  let release;
  const second = new Promise((resolve) => (release = resolve));
  const answer = ({ n }) => (n === 1 ? second : Promise.resolve(release())).then(() => say(`${n}`));
  const calls = [1, 2].map((n) => ({ name: 'mcp__s__t', args: { n } }));
  const tools = [tool('t', {}, { annotations: { readOnlyHint: true } })];
  expect((await run(tools, [{ calls }, 'Done.'], { answer })).outputs).toEqual(['1', '2']);
});

describe('a null stands for a field that is absent, except in data', () => {
  const content = [{ type: 'text', text: 'é', annotations: null, _meta: null }];
  const result = { content, structuredContent: null, isError: null, _meta: null };

  test.each([
    [result, 'é'],
    [{ content: null, structuredContent: { owner: null } }, '{"owner":null}'],
  ])('in %j', async (answer, shown) => {
    const tools = [tool('t', { a: { enum: ['x', null], default: null } })];
    const script = [call('mcp__s__t'), 'Done.'];
    const { outputs, offered } = await run(tools, script, { answer: () => answer });
    expect([outputs, offered[0].parameters]).toEqual([[shown], tools[0].inputSchema]);
  });

  const message = JSON.stringify({ jsonrpc: '2.0', id: 1, result, error: null });
  const mended = { jsonrpc: '2.0', id: 1, result: { content: [{ type: 'text', text: 'é' }] } };

  test.each([
    ['one line', message],
    ['many lines', JSON.stringify(JSON.parse(message), null, 2).replaceAll('\n', '\r\ndata: ')],
  ])('in an event of %s', async (_name, data) => {
    remote = await listen((_, response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      response.write(`retry: 5\r\nid: 7\r\ndata: ${data.slice(0, 40)}`);
      setTimeout(() => response.end(`${data.slice(40)}\r\n\r\n`), 10);
    });
    const text = await (await fetchWithoutNulls(remote.origin)).text();
    expect(text).toBe(`retry: 5\n\nid: 7\ndata: ${JSON.stringify(mended)}\n\n`);
  });

  test('from a process', async () => {
    const transport = (remote = new StdioTransport(['echo', message], '/', process.env));
    const heard = new Promise((resolve) => (transport.onmessage = transport.onclose = resolve));
    await transport.start();
    expect(await heard).toEqual(mended);
  });
});
