import { describe, expect, test } from '@jest/globals';
import { chunk, DONE, textStream } from './streams.js';
import { clientOf, hello, KEY, rawServer, strictServer, tools } from './support.js';

const call = { id: 'functions.ls:0', type: 'function', function: { name: 'ls', arguments: '{}' } };
const result = { role: 'tool', tool_call_id: call.id, content: 'a.txt' };
const historyWith = (fields) => [
  hello,
  { role: 'assistant', content: null, tool_calls: [call], ...fields },
  result,
];
const signature = { google: { thought_signature: 'abc' } };
const foreign = historyWith({
  reasoning_content: 'Hm.',
  reasoning_details: [{ type: 'reasoning.summary', summary: 'Hm.' }],
  tool_calls: [{ ...call, extra_content: signature }],
});

/** A server that refuses a request for the reason that `objection` gives, if it gives one. */
const fussyServer = (objection) =>
  rawServer((response, { body }) => {
    const message = objection(body);
    if (message) response.writeHead(400).end(JSON.stringify({ message }));
    else response.end(textStream('Fine.'));
  });

async function sentTo(provider, request, settings = {}) {
  const server = await fussyServer(() => undefined);
  await clientOf(server, {
    settings: { provider, apiKeyEnv: 'KEY', ...settings },
    env: { KEY },
  }).ask(request);
  return server.seen[0].body;
}

test.each([
  { reasoning_content: 'Hm.' },
  { reasoning_content: '' },
  { reasoning: 'Hm.' },
  {
    reasoning: 'Hm.',
    reasoning_details: [{ type: 'reasoning.text', text: 'Hm.', signature: 's' }],
  },
  { content: [{ type: 'thinking', thinking: [{ type: 'text', text: 'Hm.' }] }] },
  { tool_calls: [{ ...call, extra_content: signature }] },
])('%j goes back as it came, also from a saved history', async (fields) => {
  const stream = chunk({ tool_calls: [call], ...fields }, 'tool_calls') + DONE;
  const server = await rawServer((response) => response.end(stream));
  const { ask } = clientOf(server);
  const saved = JSON.parse(JSON.stringify((await ask()).reply.message));
  await ask({ messages: [hello, saved, result] });
  expect(server.seen[1].body.messages).toEqual(historyWith(fields));
});

describe('presets', () => {
  test('OpenAI gets max_completion_tokens, and the others max_tokens', async () => {
    const [openai, ollama] = [
      await sentTo('openai', { maxTokens: 9 }),
      await sentTo('ollama', { maxTokens: 9 }),
    ];
    expect([openai.max_completion_tokens, openai.max_tokens]).toEqual([9, undefined]);
    expect([ollama.max_completion_tokens, ollama.max_tokens]).toEqual([undefined, 9]);
  });

  test("DeepSeek gets reasoning_content with another model's calls", async () => {
    expect(
      (await sentTo('deepseek', { messages: historyWith({}) })).messages[1].reasoning_content,
    ).toBe('');
  });

  test("Groq gets its own reasoning field, and nobody else's", async () => {
    const messages = foreign.with(1, { ...foreign[1], reasoning: 'Mine.' });
    expect((await sentTo('groq', { messages })).messages).toEqual(
      historyWith({ reasoning: 'Mine.' }),
    );
  });

  test('Mistral gets short ids, alternating roles and no foreign field', async () => {
    const body = await sentTo('mistral', { messages: [...foreign, hello, hello] });
    const { id } = body.messages[1].tool_calls[0];
    expect(id).toMatch(/^[a-z\d]{9}$/i);
    expect(body.stream_options).toBeUndefined();
    expect(body.messages).toEqual([
      hello,
      { role: 'assistant', content: null, tool_calls: [{ ...call, id }] },
      { ...result, tool_call_id: id },
      { role: 'assistant', content: '(no reply)' },
      { role: 'user', content: 'Hello.\n\nHello.' },
    ]);
  });
});

describe('a refusal teaches the client', () => {
  const has = (body, field) => JSON.stringify(body).includes(`"${field}"`);
  const refuses = (field, words) => (body) => has(body, field) && words;
  const needs = (field, words) => (body) => !has(body, field) && words;

  test.each([
    ['max_completion_tokens', refuses('max_tokens', "Use 'max_completion_tokens' instead.")],
    ['a lower output limit', refuses('max_tokens', 'max_tokens is too large.')],
    [
      'no stream_options',
      refuses('stream_options', 'stream_options: Extra inputs are not permitted'),
    ],
    ['no tool_choice', refuses('tool_choice', 'Only auto is supported for tool_choice.')],
    [
      'no reasoning effort',
      needs('reasoning_effort', 'Function tools with reasoning_effort are not supported.'),
    ],
    [
      'reasoning with each call',
      needs('reasoning_content', 'The `reasoning_content` must be passed back.'),
    ],
    ['signed calls', needs('thought_signature', 'Function call is missing a thought_signature.')],
    ['short ids', refuses(call.id, 'Tool call id must be a-z, A-Z, 0-9, with a length of 9.')],
    [
      'no reasoning_content',
      refuses('reasoning_content', "property 'reasoning_content' is unsupported"),
      foreign,
    ],
    [
      'no foreign field, though it names none',
      refuses('extra_content', 'Invalid parameter.'),
      foreign,
    ],
  ])('that the server wants %s', async (_, objection, messages = historyWith({})) => {
    const server = await fussyServer(objection);
    const { ask, retries } = clientOf(server);
    const request = { messages, tools, toolChoice: 'none', maxTokens: 99 };
    expect([(await ask(request)).ok, (await ask(request)).ok]).toEqual([true, true]);
    expect(retries).toHaveLength(1);
  });

  test('nothing from one refusal that names no field, of a form that has worked', async () => {
    let count = 0;
    const server = await fussyServer(() => ++count === 2 && 'Provider returned error');
    const { ask, warnings } = clientOf(server);
    for (let i = 0; i < 3; i++) expect((await ask({ messages: foreign })).ok).toBe(true);
    expect([new Set(server.seen.map(({ body }) => JSON.stringify(body))).size, warnings]).toEqual([
      1,
      [],
    ]);
  });

  test('that roles must alternate', async () => {
    const server = await strictServer(['Fine.'], { alternating: true });
    expect((await clientOf(server).ask({ messages: [hello, hello] })).ok).toBe(true);
  });

  test('nothing, if no change helps', async () => {
    const server = await fussyServer(() => 'Neither max_tokens nor max_completion_tokens will do.');
    const { ask } = clientOf(server);
    expect((await ask({ messages: foreign, maxTokens: 9 })).failure.kind).toBe('rejected');
    const bodies = server.seen.splice(0).map(({ body }) => JSON.stringify(body));
    expect(new Set(bodies).size).toBe(bodies.length);

    await ask({ messages: foreign, maxTokens: 9 });
    expect(JSON.stringify(server.seen[0].body)).toBe(bodies[0]);
  });
});

test('what servers refuse in a history is mended on the way out, and only there', async () => {
  const garbled = { ...call, function: { name: 'ls<|x|>', arguments: '{"pa' } };
  const messages = [
    ...historyWith({ tool_calls: [garbled] }),
    { role: 'assistant', content: null },
    { ...hello, source: 'nudge' },
  ];
  const before = JSON.stringify(messages);
  const sent = (await sentTo('ollama', { messages })).messages;

  expect(sent[1].tool_calls[0].function).toEqual({
    name: 'ls__x__',
    arguments: '{"invalid_json":"{\\"pa"}',
  });
  expect(sent.slice(3)).toEqual([{ role: 'assistant', content: '(no reply)' }, hello]);
  expect(JSON.stringify(messages)).toBe(before);
});

test('extra fields are sent, but cannot replace the conversation', async () => {
  const extraBody = { temperature: 0.2, max_tokens: 5000, stream: false, messages: [] };
  expect(await sentTo('vllm', {}, { extraBody })).toMatchObject({
    temperature: 0.2,
    max_tokens: 5000,
    stream: true,
    messages: [hello],
  });
  expect((await sentTo('vllm', { maxTokens: 9 }, { extraBody })).max_tokens).toBe(9);
});
