import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { describe, expect, test } from '@jest/globals';
import { CANNED_SUMMARY } from '@longhaul/testkit';
import {
  convertToModelMessages,
  generateText,
  readUIMessageStream,
  stepCountIs,
  streamText,
  tool,
  ToolLoopAgent,
  wrapLanguageModel,
} from 'ai';
import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { createCompaction } from '../../src/adapters/ai-sdk/index.js';
import { aiSdk } from '../../src/formats/ai-sdk.js';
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

const modelOf = (server, name = 'gpt-4o') =>
  createOpenAICompatible({ name: 'strict', baseURL: server.url, includeUsage: true })(name);
const read = tool({ inputSchema: z.looseObject({ n: z.number() }), execute: ({ n }) => page(n) });

function settings(server, options = {}) {
  const { prepareStep, recall } = createCompaction({ contextWindow: WINDOW, ...options });
  const tools = { read, recall };
  return { model: modelOf(server), system: SYSTEM, tools, prepareStep, stopWhen: stepCountIs(99) };
}

/** Adds the prompts that reach `model` to `prompts`. Its provider cannot send every kind of part. */
function spied(model, prompts) {
  const transformParams = async ({ params }) => {
    prompts.push(params.prompt);
    return { ...params, prompt: params.prompt.slice(0, 2) };
  };
  return wrapLanguageModel({ model, middleware: { specificationVersion: 'v3', transformParams } });
}

/** From version 7 on, `response.messages` has only the last step's. */
const repliesOf = async (result) => result.responseMessages ?? (await result.response).messages;

const WAYS = {
  generateText: async (options) => (await generateText(options)).text,
  streamText: (options) => streamText(options).text,
  ToolLoopAgent: async ({ system, prompt, ...options }) =>
    (await new ToolLoopAgent({ ...options, instructions: system }).generate({ prompt })).text,
};

test.each(Object.keys(WAYS))(
  'a long run of %s fits, and can recall its first page',
  async (way) => {
    const server = await serve(reader(30, { calls: [{ name: 'recall', args: { id: 3 } }] }));
    const compactions = [];
    const options = settings(server, {
      onCompaction: (compaction) => compactions.push(compaction),
    });
    expect(await WAYS[way]({ ...options, prompt: TASK })).toBe('Done.');

    expectCompactedRun(server);
    const [before, last] = turnsOf(server).slice(-2);
    expect(textOf(before)).not.toContain('The total is 7000.');
    expect(last.messages.at(-1).content).toContain('The total is 7000.');
    expect(before.messages.at(-2).reasoning_content).toBe('Thought 29.');
    expect(compactions.filter(({ narrative }) => narrative === 'written')).toHaveLength(
      summariesOf(server).length,
    );
  },
);

test.each(['generateText', 'streamText'])(
  '%s overflows a wrongly told window once',
  async (way) => {
    let script;
    const server = await serve(() => script());
    const options = settings(server, { contextWindow: 200_000 });
    for (const prompt of [TASK, 'Another conversation.']) {
      script = reader(12);
      expect(await WAYS[way]({ ...options, prompt })).toBe('Done.');
    }
    expect(server.refused).toHaveLength(1);
  },
);

test.each(['generateText', 'streamText'])('%s heeds a server that counts double', async (way) => {
  const script = reader(12);
  const doubled = ({ promptTokens }) => {
    const turn = script();
    return typeof turn === 'string'
      ? turn
      : { ...turn, usage: { prompt_tokens: 2 * promptTokens } };
  };
  const server = await serve(doubled);
  await WAYS[way]({ ...settings(server), prompt: TASK });
  expect(Math.max(...turnsOf(server).map(({ promptTokens }) => 2 * promptTokens))).toBeLessThan(
    WINDOW,
  );
});

test('a prompt that fits reaches the model exactly as it would without compaction', async () => {
  const marked = (n) => ({ providerOptions: { acme: { mark: n } } });
  const call = (toolCallId) => ({
    type: 'tool-call',
    toolCallId,
    toolName: 'read',
    input: { n: 1 },
  });
  const result = (toolCallId, output) => ({
    type: 'tool-result',
    toolCallId,
    toolName: 'read',
    output,
  });
  const image = { type: 'image-data', data: PIXEL, mediaType: 'image/png' };
  const messages = [
    {
      role: 'user',
      content: [{ type: 'image', image: Buffer.from(PIXEL, 'base64'), ...marked(1) }],
      ...marked(2),
    },
    { role: 'user', content: TASK },
    {
      role: 'assistant',
      content: [
        { type: 'reasoning', text: 'Search first.', ...marked(3) },
        { ...call('web'), providerExecuted: true },
        result('web', { type: 'json', value: ['found'] }),
      ],
    },
    { role: 'assistant', content: [{ ...call('a'), ...marked(4) }, call('b')] },
    {
      role: 'tool',
      content: [
        result('a', { type: 'content', value: [image] }),
        result('b', { type: 'execution-denied' }),
      ],
      ...marked(5),
    },
  ];
  const server = await serve(reader(0));
  const prompts = [];
  const options = { ...settings(server), model: spied(modelOf(server), prompts), messages };
  await generateText(options);
  await generateText({ ...options, prepareStep: undefined });
  expect(prompts[0]).toEqual(prompts[1]);
});

test('a clipped step keeps its reasoning, options and error, and the task keeps its image', async () => {
  const providerOptions = { acme: { signature: 'abc' } };
  const ids = { toolCallId: 'a', toolName: 'read', providerOptions };
  const reasoning = { type: 'reasoning', text: 'A long one.', providerOptions };
  const long = page(1).repeat(20);
  const messages = [
    {
      role: 'user',
      content: [
        { type: 'text', text: TASK },
        { type: 'image', image: PIXEL },
      ],
      providerOptions,
    },
    {
      role: 'assistant',
      content: [reasoning, { type: 'tool-call', ...ids, input: { n: 1, long } }],
    },
    {
      role: 'tool',
      content: [{ type: 'tool-result', ...ids, output: { type: 'error-json', value: { long } } }],
    },
  ];
  const server = await serve(reader(0));
  const prompts = [];
  await generateText({ ...settings(server), model: spied(modelOf(server), prompts), messages });

  expect(JSON.stringify(prompts.at(-1)[1])).toContain(PIXEL);
  const clipped = expect.stringContaining('clipped');
  expect(prompts.at(-1).slice(1)).toMatchObject([
    { content: [{ text: TASK }, { mediaType: 'image/png' }], providerOptions },
    { content: [reasoning, { ...ids, input: { n: 1, long: clipped } }] },
    { content: [{ ...ids, output: { type: 'error-text', value: clipped } }] },
  ]);
});

test("a file's data is read in the wrapper that version 7 gives it", () => {
  const view = (data) => {
    const message = { role: 'user', content: [{ type: 'file', mediaType: 'image/png', data }] };
    return aiSdk([message]).view(message, (_part, as) => as).content;
  };
  const url = new URL('https://example.com/a.png');
  expect(view({ type: 'data', data: PIXEL })).toEqual(view(PIXEL));
  expect(view({ type: 'url', url })).toEqual(view(url));
  expect(view({ type: 'text', text: 'A note.' })).toEqual([{ type: 'text', text: 'A note.' }]);
});

test('conversations that share an adapter at once stay apart', async () => {
  const nameOf = (request) => /I am (\w+)/.exec(textOf(request))[1];
  const ending = { calls: [{ id: 'same', name: 'recall', args: { id: 1 } }] };
  const scripts = { Ada: reader(20, ending), Bob: reader(20, ending) };
  const summary = (request) => `Notes for ${nameOf(request)}.`;
  const server = await serve((request) => scripts[nameOf(request)](), { summary });
  const options = settings(server);
  await Promise.all(
    ['Ada', 'Bob'].map((name) => generateText({ ...options, prompt: `I am ${name}.` })),
  );

  expect(
    server.requests.filter((request) => /Ada/.test(textOf(request)) && /Bob/.test(textOf(request))),
  ).toEqual([]);
  for (const name of ['Ada', 'Bob']) {
    const last = turnsOf(server).findLast((request) => nameOf(request) === name);
    expect(textOf(last)).toContain(`Notes for ${name}.`);
    expect(last.messages.at(-1).content).toContain(`I am ${name}.`);
  }
});

const STORES = {
  'response messages': repliesOf,
  'UI messages': async (result) => {
    let last;
    for await (last of readUIMessageStream({ stream: result.toUIMessageStream() }));
    return convertToModelMessages([last]);
  },
};

test.each(Object.keys(STORES))(
  'a conversation stored as %s goes on with no new summary',
  async (store) => {
    const server = await serve(reader(20));
    const stored = JSON.stringify(
      await STORES[store](streamText({ ...settings(server), prompt: TASK })),
    );
    const before = server.requests.length;

    const messages = [
      { role: 'user', content: TASK },
      ...JSON.parse(stored),
      { role: 'user', content: 'Sure?' },
    ];
    await generateText({ ...settings(server, { warningAt: 0.9 }), messages });
    expect(server.requests.slice(before).map(textOf)).toEqual([
      expect.stringContaining(CANNED_SUMMARY),
    ]);
  },
);

test('a long run stores its summary once, and little else', async () => {
  const server = await serve(reader(52), { summary: (_, n) => `Summary number ${n}.` });
  let chat;
  const stream = streamText({ ...settings(server), prompt: TASK }).toUIMessageStream();
  for await (chat of readUIMessageStream({ stream }));

  const stored = JSON.stringify(chat);
  const bare = JSON.stringify(chat, (key, value) =>
    key === 'longhaulCompaction' ? undefined : value,
  );
  expect(summariesOf(server).length).toBeGreaterThan(2);
  expect(stored.match(/Summary number/g)).toHaveLength(1);
  expect(bare.length / stored.length).toBeGreaterThan(0.95);
});

test('a conversation of one step a request pays for each summary once', async () => {
  const [long, stepwise] = await Promise.all([serve(reader(25)), serve(reader(25))]);
  await generateText({ ...settings(long), prompt: TASK });
  const messages = [{ role: 'user', content: TASK }];
  for (let n = 0; n <= 25; n++) {
    const result = await generateText({
      ...settings(stepwise),
      stopWhen: stepCountIs(1),
      messages,
    });
    messages.push(...JSON.parse(JSON.stringify(await repliesOf(result))));
  }
  expect(stepwise.requests.map(textOf)).toEqual(long.requests.map(textOf));
});

test('a conversation that version 0.1.0 stored goes on with its summary', async () => {
  const stored = readFileSync(new URL('ai-sdk-0.1.0.json', import.meta.url), 'utf8');
  const messages = [...JSON.parse(stored), { role: 'user', content: 'Sure?' }];
  const server = await serve(reader(0));
  for (let n = 0; n < 2; n++) {
    const result = await generateText({ ...settings(server, { warningAt: 0.9 }), messages });
    messages.push(...(await repliesOf(result)), { role: 'user', content: 'Quite sure?' });
  }
  expect(server.requests.map(textOf)).toEqual(
    Array(2).fill(expect.stringContaining('Notes of 0.1.0')),
  );
});

test.each(['generateText', 'streamText'])(
  'in %s, recall works beside a prepareStep that copies the messages',
  async (way) => {
    const server = await serve(reader(1, { calls: [{ name: 'recall', args: { id: 3 } }] }));
    const options = settings(server);
    const prepareStep = (step) => ({
      ...options.prepareStep(step),
      messages: structuredClone(step.messages),
    });
    await WAYS[way]({ ...options, prepareStep, prompt: TASK });
    const [call, result] = server.requests.at(-1).messages.slice(-2);
    expect(call.tool_calls[0].function.arguments).toBe('{"id":3}');
    expect(result.content).toContain(page(0));
  },
);

const SIGNERS = {
  Anthropic: (server) => ({
    model: createAnthropic({ baseURL: server.url, apiKey: 'test' })('claude-opus-5-5'),
    providerOptions: { anthropic: { cacheControl: { type: 'ephemeral' } } },
    maxOutputTokens: 400,
  }),
  OpenAI: (server) => ({
    model: createOpenAI({ baseURL: server.url, apiKey: 'test' })('gpt-6.2'),
    providerOptions: { openai: { store: false, include: ['reasoning.encrypted_content'] } },
  }),
};

describe.each(Object.keys(SIGNERS))("with %s's provider", (name) => {
  const signing = (server, options?) => ({
    ...settings(server, options),
    ...SIGNERS[name](server),
  });

  test.each(['generateText', 'streamText'])(
    '%s sends the valid reasoning, and no other',
    async (way) => {
      const server = await serve(reader(25));
      expect(await WAYS[way]({ ...signing(server), prompt: TASK })).toBe('Done.');
      expectCompactedRun(server);
      expectSoundReasoning(server);
    },
  );

  test('a run that is cut short goes on with its reasoning, until the system prompt changes', async () => {
    const server = await serve(reader(9));
    const options = () => ({ ...signing(server), stopWhen: stepCountIs(3) });
    const result = await generateText({ ...options(), prompt: TASK });
    const messages = [{ role: 'user', content: TASK }, ...(await repliesOf(result))];
    await generateText({ ...options(), stopWhen: stepCountIs(1), messages });
    await generateText({ ...options(), stopWhen: stepCountIs(1), messages, system: 'New.' });
    expect(server.refused).toEqual([]);
    expect(server.requests.slice(3)).toMatchObject([
      { validReasoning: 3 },
      { validReasoning: 0, voidedReasoning: 0 },
    ]);
  });

  test('a run that is cut short after a summary goes on with a new one', async () => {
    const server = await serve(reader(20));
    const result = await generateText({
      ...signing(server),
      stopWhen: stepCountIs(17),
      prompt: TASK,
    });
    expect(summariesOf(server)).not.toEqual([]);
    const messages = [{ role: 'user', content: TASK }, ...(await repliesOf(result))];
    expect((await generateText({ ...signing(server), messages })).text).toBe('Done.');
    expect(textOf(server.requests.at(-1))).toContain(CANNED_SUMMARY);
    expect(server.refused).toEqual([]);
    expect(server.requests.filter(({ voidedReasoning }) => voidedReasoning)).toEqual([]);
  });

  test("summaryModel is not sent another model's reasoning", async () => {
    const server = await serve(reader(20));
    const summaryModel = createAnthropic({ baseURL: server.url, apiKey: 'test' })(
      'claude-haiku-4-5',
    );
    await generateText({ ...signing(server, { summaryModel }), prompt: TASK });
    expect(server.refused).toEqual([]);
    expect(summariesOf(server)[0]).toMatchObject({ model: 'claude-haiku-4-5', voidedReasoning: 0 });
  });
});

test('a damaged note is passed over', async () => {
  const server = await serve(reader(0));
  const providerOptions = { longhaulCompaction: { version: 1, compacted: 'what?' } };
  const reply = { role: 'assistant', content: [{ type: 'text', text: 'Yes.', providerOptions }] };
  const messages = [{ role: 'user', content: TASK }, reply, { role: 'user', content: 'Sure?' }];
  expect((await generateText({ ...settings(server), messages })).text).toBe('Done.');
});

test('summaryModel writes the summaries', async () => {
  const server = await serve(reader(20));
  await generateText({
    ...settings(server, { summaryModel: modelOf(server, 'cheap') }),
    prompt: TASK,
  });
  expect(new Set(summariesOf(server).map(({ model }) => model))).toEqual(new Set(['cheap']));
});

test('other errors pass through, and bad options are refused at once', async () => {
  const server = await serve(() => ({ error: { status: 403, message: 'Not for you.' } }));
  await expect(generateText({ ...settings(server), prompt: TASK })).rejects.toThrow('Not for you.');
  expect(server.requests).toHaveLength(1);
  expect(() => createCompaction({})).toThrow('contextWindow must be a number');
});

describe('an error inside a stream', () => {
  const overflow = "This model's maximum context length is 4096 tokens.";
  const messages = [TASK, page(0).repeat(20), 'Go on.', 'Yes.', 'Sure?'].map((content, n) => ({
    role: n % 2 ? 'assistant' : 'user',
    content,
  }));

  /** Gives a function that asks a model which streams `events` for any long request. */
  function asker(...events) {
    const sizes = [];
    const fetch = async (_url, { body }) => {
      sizes.push(body.length);
      const done = { choices: [{ delta: { content: 'Done.' }, finish_reason: 'stop' }] };
      const sent = body.length > 18_000 ? events : [done];
      return new Response(sent.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
    };
    const model = createOpenAICompatible({ name: 'a', baseURL: 'http://127.0.0.1', fetch })(
      'gpt-4o',
    );
    const { prepareStep } = createCompaction({ contextWindow: 128_000 });
    return async () => {
      const seen = [];
      const { fullStream } = streamText({ model, prepareStep, messages, onError() {} });
      for await (const part of fullStream) {
        if (part.type === 'text-delta') seen.push(part.text);
        if (part.type === 'error') seen.push(part.error.message ?? part.error);
      }
      return { seen, long: sizes.filter((size) => size > 18_000).length };
    };
  }

  test('is retried and learnt from, if it is an overflow', async () => {
    const ask = asker(
      { choices: [{ delta: { role: 'assistant' } }] },
      { error: { message: overflow } },
    );
    expect(await ask()).toEqual({ seen: ['Done.'], long: 1 });
    expect(await ask()).toEqual({ seen: ['Done.'], long: 1 });
  });

  test('passes through if it is another, or follows content', async () => {
    const other = asker({ error: { message: 'Not for you.' } });
    expect(await other()).toEqual({ seen: ['Not for you.'], long: 1 });
    const late = asker(
      { choices: [{ delta: { content: 'So' } }] },
      { error: { message: overflow } },
    );
    expect(await late()).toEqual({ seen: ['So', overflow], long: 1 });
  });
});

test.each([
  [{ openai: { itemId: 'rs_1' } }, ['reasoning', 'tool-call']],
  [{ anthropic: { signature: 'abc' } }, ['tool-call']],
])(
  "voided reasoning with %j stays only if a provider's own tool needs it",
  (providerOptions, types) => {
    const search = { type: 'tool-call', toolCallId: 'ws_1', providerExecuted: true };
    const reply = {
      role: 'assistant',
      content: [{ type: 'reasoning', text: '', providerOptions }, search],
    };
    const { content } = aiSdk([reply]).withoutReasoning(reply);
    expect(content.map(({ type }) => type)).toEqual(types);
  },
);
