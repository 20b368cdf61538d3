import { afterEach, describe, expect, test } from '@jest/globals';
import { CANNED_SUMMARY, startStrictServer } from '@longhaul/testkit';
import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';

const user = { role: 'user', content: 'Hello.' };
const system = { role: 'system', content: 'Be brief.' };
const call = { id: 'a', type: 'function', function: { name: 'ls', arguments: '{}' } };
const asks = { role: 'assistant', content: null, tool_calls: [call] };
const result = { role: 'tool', tool_call_id: 'a', content: 'done' };

let server;
afterEach(() => server.close());

async function start(options) {
  server = await startStrictServer(options);
  const client = new OpenAI({ baseURL: server.url, apiKey: 'key', maxRetries: 0 });
  return (messages, fields = {}) =>
    client.chat.completions.create({ model: 'm', messages, ...fields });
}

// The end-to-end tests lean on these refusals, so each is shown to happen.
test.each([
  ['a call with no result', [user, asks, user], /no result/],
  ['a result with no call', [user, result], /does not answer/],
  ['an unknown field', [{ ...user, source: 'nudge' }], /'source'/],
  ['a second system message', [system, user, system, user], /beginning/],
  ['two user messages in a row', [user, user], /alternate/],
  ['an over-long prompt', [{ role: 'user', content: 'word '.repeat(200) }], /length is 100/],
])('the strict server refuses %s', async (_, messages, reason) => {
  const ask = await start({ script: ['Hi.'], contextWindow: 100, alternating: true });
  await expect(ask(messages)).rejects.toThrow(reason);
  expect(server.refused).toEqual([expect.stringMatching(reason)]);
});

test('a summary takes no turn, and an unchanged beginning is reported as cached', async () => {
  const ask = await start({ script: ['One.', 'Two.'] });
  const first = await ask([user]);
  const summary = await ask([{ role: 'user', content: 'Write notes, in at most 90 words.' }]);
  const second = await ask([user, asks, result]);

  const texts = [first, summary, second].map((reply) => reply.choices[0].message.content);
  expect(texts).toEqual(['One.', CANNED_SUMMARY, 'Two.']);
  expect(first.usage.prompt_tokens_details.cached_tokens).toBe(0);
  expect(second.usage.prompt_tokens_details.cached_tokens).toBe(first.usage.prompt_tokens - 3);
});

const LONG = 'word '.repeat(1500);
const MARK = { cache_control: { type: 'ephemeral' } };
const SCHEMA = { type: 'object', properties: {} };
const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAlgAAAH0CAYAAAA='; // The head of one of 600 by 500 pixels.
const STEP = {
  reasoning: 'Look first.',
  text: 'Looking.',
  calls: [{ name: 'ls', args: { path: '.' } }],
};
const text = (words, more) => ({ type: 'text', text: words, ...more });

/** Each vendor's SDK in an agent's loop. `step` streams a reply, and appends it and its result. */
const AGENTS = {
  messages() {
    const client = new Anthropic({ baseURL: server.origin, apiKey: 'key', maxRetries: 0 });
    const history = [{ role: 'user', content: LONG }];
    const base = { model: 'claude-opus-5-5', max_tokens: 2000, messages: history };
    const tools = [{ name: 'ls', input_schema: SCHEMA }];
    const ask = (fields, options) => client.messages.create({ ...base, tools, ...fields }, options);
    async function step(fields) {
      const { content } = await client.messages
        .stream({ ...base, tools, ...MARK, ...fields })
        .finalMessage();
      const result = { type: 'tool_result', tool_use_id: content.at(-1).id, content: 'done' };
      history.push({ role: 'assistant', content }, { role: 'user', content: [result] });
    }
    return { client, history, ask, step };
  },
  responses() {
    const client = new OpenAI({ baseURL: server.url, apiKey: 'key', maxRetries: 0 });
    const history = [{ role: 'user', content: LONG }];
    const base = {
      model: 'gpt-6.2-sol',
      store: false,
      include: ['reasoning.encrypted_content'],
      reasoning: { summary: 'auto' },
      tools: [{ type: 'function', name: 'ls', parameters: SCHEMA, strict: false }],
      input: history,
    };
    const ask = (fields) => client.responses.create({ ...base, ...fields });
    async function step(fields) {
      const stream = client.responses.stream({ ...base, ...fields });
      stream.on('response.output_item.done', ({ item }) => history.push(item));
      const { output } = await stream.finalResponse();
      history.push({
        type: 'function_call_output',
        call_id: output.at(-1).call_id,
        output: 'done',
      });
    }
    return { history, ask, step };
  },
  chat() {
    const client = new OpenAI({ baseURL: server.url, apiKey: 'key', maxRetries: 0 });
    const history = [{ role: 'user', content: LONG }];
    const tools = [{ type: 'function', function: { name: 'ls', parameters: SCHEMA } }];
    const base = { model: 'anthropic/claude-opus-5.5', tools };
    const ask = (fields) =>
      client.chat.completions.create({ ...base, messages: history, ...fields });
    async function step(fields) {
      const last = history.at(-1);
      const messages = history.with(-1, { ...last, content: [text(last.content, MARK)] });
      const { message } = (await ask({ messages, ...fields })).choices[0];
      history.push(message, {
        role: 'tool',
        tool_call_id: message.tool_calls[0].id,
        content: 'done',
      });
    }
    return { history, ask, step };
  },
};

async function agentOn(api, options) {
  server = await startStrictServer({ script: () => STEP, apiKey: 'key', ...options });
  return AGENTS[api]();
}

describe.each(Object.keys(AGENTS))('on %s', (api) => {
  test('a loop keeps its cache and its reasoning, and its requests read alike', async () => {
    const { step } = await agentOn(api, { script: () => ({ ...STEP, reasoningTokens: 500 }) });
    for (let i = 0; i < 3; i++) await step();

    const [first, second, third] = server.requests;
    expect(first).toMatchObject({ api, cachedTokens: 0, cacheWriteTokens: first.promptTokens - 3 });
    expect(second.promptTokens - first.promptTokens).toBeGreaterThan(500);
    expect(third).toMatchObject({
      cachedTokens: second.promptTokens - 3,
      validReasoning: 2,
      voidedReasoning: 0,
    });
    expect(second.tools).toMatchObject([{ function: { name: 'ls', parameters: SCHEMA } }]);
    expect(second.messages).toMatchObject([
      { role: 'user', content: LONG },
      {
        role: 'assistant',
        content: 'Looking.',
        tool_calls: [{ id: 'call_1_0', function: { name: 'ls', arguments: '{"path":"."}' } }],
      },
      { role: 'tool', tool_call_id: 'call_1_0', content: 'done' },
    ]);
  });

  test('an edit voids the reasoning after it, which OpenAI drops and Anthropic refuses', async () => {
    const { history, step, ask } = await agentOn(api);
    await step();
    history[0] = user;
    if (api !== 'responses') return expect(ask()).rejects.toThrow(/bound to a different/);
    expect((await ask()).input_transformations).toMatchObject([{ reason: 'prefix_mismatch' }]);
    expect(server.requests[1]).toMatchObject({ validReasoning: 0, voidedReasoning: 1 });
  });

  test('the cache expires', async () => {
    let minutes = 0;
    const { step } = await agentOn(api, { now: () => minutes * 60_000 });
    for (minutes of [0, 4, 40]) await step();
    expect(server.requests.map(({ cachedTokens }) => cachedTokens > 0)).toEqual([
      false,
      true,
      false,
    ]);
  });

  test('an over-long prompt is refused in the words of the vendor', async () => {
    const { ask } = await agentOn(api, { contextWindow: 1000 });
    const words = {
      chat: /length is 1000/,
      messages: /tokens > 1000 maximum/,
      responses: /exceeds the context/,
    };
    await expect(ask()).rejects.toThrow(words[api]);
  });

  test('an image is counted by its size, and refused if it is not what it says', async () => {
    const { history, ask } = await agentOn(api);
    const show = (type) => {
      const url = `data:${type};base64,${PNG}`;
      const image = {
        chat: { type: 'image_url', image_url: { url } },
        messages: { type: 'image', source: { type: 'base64', media_type: type, data: PNG } },
        responses: { type: 'input_image', image_url: url },
      };
      history[0] = { role: 'user', content: [image[api]] };
      return ask({ tools: undefined });
    };
    await show('image/png');
    expect(server.requests[0].promptTokens).toBe(407);
    await expect(show('image/gif')).rejects.toThrow(/does not match/);
  });

  test('reasoning that uses up the output limit cuts the reply off', async () => {
    const { ask } = await agentOn(api, { script: [{ ...STEP, reasoningTokens: 500 }] });
    const reply = JSON.stringify(
      await ask({ [api === 'responses' ? 'max_output_tokens' : 'max_tokens']: 400 }),
    );
    expect(reply).toMatch(/reason":"(length|max_tokens|max_output_tokens)"/);
    expect(reply).not.toContain('Looking.');
  });

  test('a stream can end in an error', async () => {
    const { ask } = await agentOn(api, { script: [{ ...STEP, cut: 'error' }] });
    const events = [];
    const read = async () => {
      for await (const event of await ask({ stream: true })) events.push(event);
    };
    await read().catch((error) => events.push(error.message));
    expect(JSON.stringify(events.at(-1))).toContain('Overloaded');
  });
});

describe.each(['messages', 'chat'])("Claude's cache, on %s", (api) => {
  test('is not used without a marker, nor after a change of tool_choice', async () => {
    const { step, ask } = await agentOn(api);
    await step();
    await ask();
    await step({ tool_choice: api === 'chat' ? 'none' : { type: 'none' } });
    await step();
    expect(server.requests.map(({ cachedTokens }) => cachedTokens > 0)).toEqual([
      false,
      false,
      false,
      true,
    ]);
  });

  test.each([
    [20, true],
    [21, false],
  ])('from a marker %i blocks on, is found: %s', async (blocks, isFound) => {
    const { ask } = await agentOn(api);
    const send = (...content) => ask({ messages: [{ role: 'user', content }] });
    await send(text(LONG, MARK));
    await send(text(LONG), ...Array(blocks - 1).fill(text('More.')), text('End.', MARK));
    expect(server.requests[1].cachedTokens > 0).toBe(isFound);
  });
});

test("Anthropic's usage leaves the cache out of input_tokens, and its list gives the window", async () => {
  const { client, ask } = await agentOn('messages');
  const { usage } = await ask({ cache_control: { type: 'ephemeral', ttl: '1h' } });
  expect(usage.input_tokens).toBe(3);
  expect(usage.cache_creation.ephemeral_1h_input_tokens).toBe(server.requests[0].promptTokens - 3);
  expect((await client.models.list()).data).toMatchObject([{ max_input_tokens: 128_000 }]);
});

test('Anthropic drops voided thinking when it is asked to, and refuses altered thinking', async () => {
  const { history, step, ask } = await agentOn('messages');
  await step();
  const thinking = { type: 'adaptive', block_binding: { prefix_mismatch_behavior: 'drop_block' } };
  await ask(
    { thinking, system: 'New.' },
    { headers: { 'anthropic-beta': 'thinking-binding-controls-2026-08-01' } },
  );
  expect(server.requests[1].voidedReasoning).toBe(1);
  history[1].content[0].thinking = 'Other.';
  await expect(ask()).rejects.toThrow(/cannot be modified/);
});

const use = { type: 'tool_use', id: 'a', name: 'ls', input: {} };
const answer = { type: 'tool_result', tool_use_id: 'a', content: 'done' };
const turns = (...contents) => ({
  messages: contents.map((content, i) => ({ role: i % 2 ? 'assistant' : 'user', content })),
});
const hourly = { cache_control: { type: 'ephemeral', ttl: '1h' } };
const thought = { type: 'thinking', thinking: '', signature: 'x' };
const budgeted = { model: 'claude-haiku-4-5', thinking: { type: 'enabled', budget_tokens: 1024 } };

test.each([
  [/without `tool_result`/, turns('Go.', [use], [text('First.'), answer])],
  [/unexpected `tool_use_id`/, turns([answer])],
  [/must be unique/, turns('Go.', [use], [answer], [use], [answer])],
  [/should match pattern/, turns('Go.', [{ ...use, id: 'a.b' }], [answer])],
  [/valid dictionary/, turns('Go.', [{ ...use, input: '{}' }], [answer])],
  [/cannot be empty if/, turns('Go.', [use], [{ ...answer, content: '', is_error: true }])],
  [
    /must be type `text`/,
    turns('Go.', [use], [{ ...answer, content: [{ type: 'image' }], is_error: true }]),
  ],
  [/within `tool_result/, turns('Go.', [use], [{ ...answer, content: [text('A', MARK)] }])],
  [/blocks must be non-empty/, turns([text('')])],
  [/non-empty content/, turns('Go.', [], 'On.')],
  [/final block/, turns('Go.', [thought], 'On.')],
  [/Invalid `signature`/, turns('Go.', [thought, text('Hm.')], 'On.')],
  [/prefill/, turns('Go.', 'I')],
  [/maximum of 4/, turns(Array(5).fill(text('A', MARK)))],
  [/must not come after/, turns([text('A', MARK), text('B', hourly)])],
  [/Extra inputs/, { stream_options: {} }],
  [/oneOf/, { tools: [{ name: 'ls', input_schema: { ...SCHEMA, anyOf: [] } }] }],
  [/type: Field required/, { tools: [{ name: 'ls', input_schema: {} }] }],
  [/tool_choice/, { tool_choice: { type: 'any' } }],
  [/temperature/, { temperature: 0 }],
  [/disabled/, { thinking: { type: 'disabled' } }],
  [/greater than `thinking/, { ...budgeted, max_tokens: 1000 }],
  [/must start with a thinking/, { ...budgeted, ...turns('Go.', [use], [answer]) }],
])('Messages refuses with %s', async (reason, fields) => {
  const { ask } = await agentOn('messages');
  await expect(ask(fields)).rejects.toThrow(reason);
});

test.each([
  [/No tool output found/, (items) => items.slice(0, -1)],
  [/No tool call found/, (items) => items.toSpliced(3, 1)],
  [/required following item/, (items) => [...items.slice(0, 2), user]],
  [/required 'reasoning' item/, (items) => items.toSpliced(1, 1)],
  [/not persisted/, (items) => items.with(1, { ...items[1], encrypted_content: null })],
  [/could not be verified/, (items) => items.with(1, { ...items[1], encrypted_content: 'x' })],
  [/begins with 'fc'/, (items) => items.with(3, { ...items[3], id: 'call_1' })],
  [/too long/, (items) => items.with(3, { ...items[3], id: 'fc'.repeat(33) })],
  [/Unknown parameter/, (items) => items.with(0, { ...user, source: 'nudge' })],
  [/Invalid value: 'text'/, (items) => items.with(0, { role: 'user', content: [text('Go.')] })],
])('Responses refuses with %s', async (reason, edit) => {
  const { history, step, ask } = await agentOn('responses');
  await step();
  await expect(ask({ input: edit(history) })).rejects.toThrow(reason);
});

const declared = (parameters) => ({ type: 'function', function: { name: 'ls', parameters } });

test.each([
  [/use \/v1\/responses/, { model: 'gpt-5.6' }],
  [/missing items/, { tools: [declared({ ...SCHEMA, properties: { a: { type: 'array' } } })] }],
  [/top level/, { tools: [declared({ oneOf: [] })] }],
  [/maximum length 128/, { tools: Array(129).fill(declared(SCHEMA)) }],
])('chat completions refuses with %s', async (reason, fields) => {
  const { ask } = await agentOn('chat');
  await expect(ask(fields)).rejects.toThrow(reason);
});
