import { expect, test } from '@jest/globals';
import { ChatAnthropic } from '@langchain/anthropic';
import {
  mapChatMessagesToStoredMessages,
  mapStoredMessagesToChatMessages,
} from '@langchain/core/messages';
import {
  ChatOpenAI,
  convertMessagesToResponsesInput,
  convertResponsesMessageToAIMessage,
} from '@langchain/openai';
import { CANNED_SUMMARY } from '@longhaul/testkit';
import {
  AIMessage,
  createAgent,
  createMiddleware,
  HumanMessage,
  tool,
  ToolMessage,
} from 'langchain';
import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { compactionMiddleware } from '../../src/adapters/langchain/index.js';
import {
  expectCompactedRun,
  expectSoundReasoning,
  page,
  PIXEL,
  reader,
  serve,
  summariesOf,
  SYSTEM,
  TASK,
  textOf,
  turnsOf,
  WINDOW,
} from './scenario.js';

const modelOf = (server, model = 'gpt-4o') =>
  new ChatOpenAI({
    model,
    apiKey: 'test',
    configuration: { baseURL: server.url },
  });
const read = tool(({ n }) => page(n), { name: 'read', schema: z.object({ n: z.number() }) });
const config = { recursionLimit: 200 };
const ask = (content) => ({ messages: [{ role: 'user', content }] });

function agentOf(server, options = {}, { after = [], ...settings } = {}) {
  const middleware = [compactionMiddleware({ contextWindow: WINDOW, ...options }), ...after];
  return createAgent({
    model: modelOf(server),
    systemPrompt: SYSTEM,
    tools: [read],
    middleware,
    ...settings,
  });
}

/** The messages that the middleware passes on for `messages`. */
async function passedOn(messages, options = {}) {
  let seen;
  const wrapModelCall = (request) => ((seen = request.messages), new AIMessage('Done.'));
  const after = [createMiddleware({ name: 'Spy', wrapModelCall })];
  await agentOf(await serve(reader(0)), options, { after }).invoke({ messages });
  return seen;
}

test('a long run fits, can recall its first page, and keeps every message in its state', async () => {
  const server = await serve(reader(30, { calls: [{ name: 'recall', args: { id: 3 } }] }));
  const { messages } = await agentOf(server).invoke(ask(TASK), config);

  expectCompactedRun(server);
  expect(textOf(turnsOf(server).at(-2))).not.toContain('The total is 7000.');
  expect(messages.at(-2).text).toContain(page(0));
  expect(messages).toHaveLength(64);
  expect(messages[2].text).toBe(page(0));
});

test('summaries stay out of the stream of messages', async () => {
  const server = await serve(reader(20));
  let streamed = '';
  const stream = await agentOf(server).stream(ask(TASK), { ...config, streamMode: 'messages' });
  for await (const [message] of stream) streamed += message.text;

  expectCompactedRun(server);
  expect(streamed).toContain('Done.');
  expect(streamed).not.toContain(CANNED_SUMMARY);
});

test('an agent with no system prompt sends none, and recalls by the same ids', async () => {
  const server = await serve(reader(20, { calls: [{ name: 'recall', args: { id: 3 } }] }));
  const { messages } = await agentOf(server, {}, { systemPrompt: undefined }).invoke(
    ask(TASK),
    config,
  );
  expect(new Set(server.requests.map((request) => request.messages[0].role))).toEqual(
    new Set(['user']),
  );
  expect(messages.at(-2).text).toContain(page(0));
});

test('a wrongly told window overflows once', async () => {
  let script;
  const server = await serve(() => script());
  const agent = agentOf(server, { contextWindow: 200_000 });
  for (const task of [TASK, 'Another conversation.']) {
    script = reader(12);
    expect((await agent.invoke(ask(task), config)).messages.at(-1).text).toBe('Done.');
  }
  expect(server.refused).toHaveLength(1);
});

test('a server that counts double is heeded', async () => {
  const script = reader(12);
  const server = await serve(({ promptTokens }) => {
    const turn = script();
    return typeof turn === 'string'
      ? turn
      : { ...turn, usage: { prompt_tokens: 2 * promptTokens } };
  });
  await agentOf(server).invoke(ask(TASK), config);
  expect(Math.max(...turnsOf(server).map(({ promptTokens }) => 2 * promptTokens))).toBeLessThan(
    WINDOW,
  );
});

test('messages that fit are passed on as the same objects', async () => {
  const messages = [
    new HumanMessage({ content: [{ type: 'image', data: PIXEL, mimeType: 'image/png' }] }),
    new HumanMessage(TASK),
    new AIMessage({
      content: [
        { type: 'reasoning', reasoning: 'Hm.' },
        { type: 'text', text: 'One moment.' },
      ],
    }),
    new AIMessage({ content: '', tool_calls: [{ id: 'a', name: 'read', args: { n: 1 } }] }),
    new ToolMessage({ content: page(1), tool_call_id: 'a' }),
  ];
  const seen = await passedOn(messages);
  expect(seen.map((message) => messages.indexOf(message))).toEqual([0, 1, 2, 3, 4]);
});

test('a clipped step keeps its thinking, metadata and status, and the task keeps its image', async () => {
  const long = page(1).repeat(20);
  const image = { type: 'image_url', image_url: { url: `data:image/png;base64,${PIXEL}` } };
  const thinking = { type: 'thinking', thinking: 'A long one.', signature: 'abc' };
  const reply = (text) => ({
    content: [thinking, { type: 'tool_use', id: 'a', name: 'read', input: { text } }],
    tool_calls: [{ id: 'a', name: 'read', args: { text } }],
    additional_kwargs: { signature: 'def' },
  });
  const result = (content) => ({ content, tool_call_id: 'a', status: 'error', artifact: [1] });
  const task = { content: [{ type: 'text', text: TASK }, image] };

  const seen = await passedOn([
    new HumanMessage(task),
    new AIMessage(reply(long)),
    new ToolMessage(result(long)),
  ]);
  const clipped = expect.stringContaining('clipped');
  expect(seen).toMatchObject([task, reply(clipped), result(clipped)]);
});

test('conversations that share an agent at once stay apart', async () => {
  const nameOf = (request) => /I am (\w+)/.exec(textOf(request))[1];
  const scripts = { Ada: reader(20), Bob: reader(20) };
  const summary = (request) => `Notes for ${nameOf(request)}.`;
  const server = await serve((request) => scripts[nameOf(request)](), { summary });
  const agent = agentOf(server);
  await Promise.all(['Ada', 'Bob'].map((name) => agent.invoke(ask(`I am ${name}.`), config)));

  expect(
    server.requests.filter((request) => /Ada/.test(textOf(request)) && /Bob/.test(textOf(request))),
  ).toEqual([]);
  for (const name of ['Ada', 'Bob']) {
    const last = turnsOf(server).findLast((request) => nameOf(request) === name);
    expect(textOf(last)).toContain(`Notes for ${name}.`);
  }
});

test('a stored conversation goes on in another agent with no new summary', async () => {
  const server = await serve(reader(20));
  const first = await agentOf(server).invoke(ask(TASK), config);
  const stored = JSON.stringify(mapChatMessagesToStoredMessages(first.messages));
  const before = server.requests.length;

  const messages = [
    ...mapStoredMessagesToChatMessages(JSON.parse(stored)),
    new HumanMessage('Sure?'),
  ];
  await agentOf(server, { warningAt: 0.9 }).invoke({ messages });
  expect(server.requests.slice(before).map(textOf)).toEqual([
    expect.stringContaining(CANNED_SUMMARY),
  ]);
});

test('a conversation that version 0.1.0 stored goes on with its summary', async () => {
  const stored = readFileSync(new URL('langchain-0.1.0.json', import.meta.url), 'utf8');
  let messages = mapStoredMessagesToChatMessages(JSON.parse(stored));
  const server = await serve(reader(0));
  for (const question of ['Sure?', 'Quite sure?']) {
    const agent = agentOf(server, { warningAt: 0.9 });
    ({ messages } = await agent.invoke({ messages: [...messages, new HumanMessage(question)] }));
  }
  expect(server.requests.map(textOf)).toEqual(
    Array(2).fill(expect.stringContaining('Notes of 0.1.0')),
  );
});

const SIGNERS = {
  Anthropic: (server) =>
    new ChatAnthropic({
      model: 'claude-opus-5-5',
      apiKey: 'test',
      anthropicApiUrl: server.origin,
      maxTokens: 400,
      thinking: { type: 'adaptive' },
      invocationKwargs: { cache_control: { type: 'ephemeral' } },
    }),
  Responses: (server) =>
    new ChatOpenAI({
      model: 'gpt-6.2',
      apiKey: 'test',
      configuration: { baseURL: server.url },
      useResponsesApi: true,
      zdrEnabled: true,
      modelKwargs: { include: ['reasoning.encrypted_content'] },
    }),
};

test.each(Object.keys(SIGNERS))('%s is sent the valid reasoning, and no other', async (name) => {
  const server = await serve(reader(25));
  await agentOf(server, {}, { model: SIGNERS[name](server) }).invoke(ask(TASK), config);
  expectCompactedRun(server);
  expectSoundReasoning(server);
});

test.each(Object.keys(SIGNERS))(
  'from %s, a reply that calls a tool is no summary',
  async (name) => {
    const summary = () => ({ text: 'Let me look.', calls: [{ name: 'read', args: { n: 1 } }] });
    const server = await serve(reader(15), { summary });
    const narratives = [];
    const onCompaction = ({ narrative }) => narratives.push(narrative);
    await agentOf(server, { onCompaction }, { model: SIGNERS[name](server) }).invoke(
      ask(TASK),
      config,
    );
    expect(narratives).toContain('failed');
    expect(turnsOf(server).map(textOf).join()).not.toContain('Let me look.');
  },
);

const thought = (id) => ({ type: 'reasoning', id, summary: [], encrypted_content: 'x' });
const hosted = { type: 'code_interpreter_call', id: 'ci_1', code: '1 + 1' };
const callOf = (text) => ({
  type: 'function_call',
  id: 'fc_1',
  call_id: 'a',
  name: 'read',
  arguments: JSON.stringify({ text }),
});

/** The ids that OpenAI is sent for a reply with this output, whose reasoning an edit has voided. */
async function idsSentFor(output) {
  const model = 'gpt-6.2';
  const seen = await passedOn(
    [
      new HumanMessage(TASK),
      new ToolMessage({ content: 'A result with no call is left out.', tool_call_id: 'lost' }),
      convertResponsesMessageToAIMessage({ output }),
      new ToolMessage({ content: 'Read.', tool_call_id: 'a' }),
    ],
    { model },
  );
  const input = convertMessagesToResponsesInput({ messages: seen, model, zdrEnabled: false });
  return input.flatMap(({ id }) => id ?? []);
}

test.each([
  ['a function call', [callOf('')], []],
  ['hosted work', [hosted, thought('rs_2'), callOf('')], ['rs_1', 'ci_1', 'rs_2', 'fc_1']],
  ['clipped hosted work', [hosted, thought('rs_2'), callOf(page(1).repeat(20))], []],
  [
    'a custom call',
    [{ type: 'custom_tool_call', id: 'ctc_1', call_id: 'a', name: 'read', input: '' }],
    ['rs_1', 'ctc_1'],
  ],
  [
    'a computer call',
    [{ type: 'computer_call', id: 'cu_1', call_id: 'a', action: {} }],
    ['rs_1', 'cu_1'],
  ],
])('OpenAI is sent no id of %s without its reasoning', async (_, items, ids) => {
  expect(await idsSentFor([thought('rs_1'), ...items])).toEqual(ids);
});

test('a structured response comes through', async () => {
  const call = (n) => ({ calls: [{ name: 'read', args: { n } }] });
  const server = await serve((_, n) => (n < 10 ? call(n) : '{"sound":true}'));
  const responseFormat = z.object({ sound: z.boolean() });
  const result = await agentOf(server, {}, { responseFormat }).invoke(ask(TASK), config);
  expect(result.structuredResponse).toEqual({ sound: true });
  expect(result.messages.at(-1).response_metadata).toHaveProperty('longhaulCompaction');
  expect(server.refused).toEqual([]);
});

test('summaryModel writes the summaries', async () => {
  const server = await serve(reader(20));
  await agentOf(server, { summaryModel: modelOf(server, 'cheap') }).invoke(ask(TASK), config);
  expect(new Set(summariesOf(server).map(({ model }) => model))).toEqual(new Set(['cheap']));
});
