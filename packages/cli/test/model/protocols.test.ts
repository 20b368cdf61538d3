import { describe, expect, test } from '@jest/globals';
import { expectedTraits } from '../../src/model/discover.js';
import { protocolNotice, resolveEndpoint } from '../../src/model/endpoint.js';
import { project } from '../support/in-process.js';
import { bash, call } from '../support/project.js';
import { APIS, MODELS, noticesOf } from './protocols.js';
import { event } from './streams.js';
import { clientOf, hello, KEY, rawServer, strictServer, tools } from './support.js';

const env = { OPENAI_API_KEY: KEY, ANTHROPIC_API_KEY: KEY, OPENROUTER_API_KEY: KEY };
const ls = { name: 'ls', args: { path: 'src' } };
const STEP = { reasoning: 'Look first.', text: 'Looking.', calls: [ls] };

const clientOn = (api, server, { name = MODELS[api], settings, ...options } = {}) =>
  clientOf(server, { settings: { api, ...settings }, env, name, ...options });
const resultOf = ({ tool_calls: [{ id }] }) => ({
  role: 'tool',
  tool_call_id: id,
  content: 'a.ts',
});
const refusal = (message, status = 400) => ({ error: { status, message } });

/** A history of `count` steps, as it comes back from a log. */
async function converse(ask, count, messages = [hello]) {
  if (count === 0) return messages;
  const message = JSON.parse(JSON.stringify((await ask({ messages, tools })).reply.message));
  return converse(ask, count - 1, [...messages, message, resultOf(message)]);
}

describe('the choice of a protocol', () => {
  // Resolving an endpoint opens no connection.
  const other = 'https://llm.example.com/v1';
  test.each([
    [{}, 'responses'],
    [{ provider: 'anthropic' }, 'messages'],
    [{ baseUrl: 'https://api.anthropic.com/v1' }, 'messages'],
    [{ provider: 'openai', api: 'chat' }, 'chat'],
    [{ provider: 'openai', extraBody: { seed: 1 } }, 'chat'],
    [{ provider: 'anthropic', baseUrl: other }, 'chat'],
    [{ provider: 'openrouter' }, 'chat'],
    [{ baseUrl: other }, 'chat'],
    [{ baseUrl: other, api: 'messages' }, 'messages'],
  ])('%j speaks %s', (settings, api) => {
    expect(resolveEndpoint(settings, env).api).toBe(api);
  });

  test.each([
    [{ baseUrl: other }, 'gpt-6.2-sol', '--api responses'],
    [{ extraBody: { seed: 1 } }, 'gpt-5.6-terra', '--api responses'],
    [{ baseUrl: other }, 'claude-opus-5-5', '--api messages'],
    [{ baseUrl: other }, 'gpt-4o', undefined],
    [{ provider: 'openrouter' }, 'anthropic/claude-opus-5.5', undefined],
  ])('%j with %s advises %s', (settings, model, advice) => {
    const notice = protocolNotice(resolveEndpoint(settings, env), model);
    expect(notice?.match(/--api \w+/)[0]).toBe(advice);
  });

  test('a model that cannot reason with tools on chat completions runs, with a warning', async () => {
    const p = await project({ script: [bash('true'), 'Done.'] });
    const run = await p.run('Go.', '--model', 'gpt-5.6-terra');
    expect([run.code, p.server.refused.length]).toEqual([0, 1]);
    expect(noticesOf(run)).toEqual([
      expect.stringContaining('--api responses'),
      expect.stringContaining('Reasoning is switched off'),
    ]);
  });

  test.each([
    ['Azure', 'responses', '/openai/v1', 'gpt-6.2-sol'],
    ['Bedrock', 'messages', '/anthropic/v1', 'anthropic.claude-opus-5-5'],
  ])('%s takes a URL and a key', async (_, api, path, model) => {
    const p = await project({
      script: [bash('true'), 'Done.'],
      apiKey: KEY,
      env: { CLOUD_KEY: KEY },
    });
    p.configure(
      `base_url = "${p.server.origin}${path}"\napi = "${api}"\napi_key_env = "CLOUD_KEY"`,
    );
    delete p.env.OPENAI_BASE_URL;
    const { code, events } = await p.run('Go.', '--model', model);
    expect([code, p.server.refused, p.server.requests[0].api]).toEqual([0, [], api]);
    expect(events().at(-1).report.cost).toBeGreaterThan(0);
  });
});

describe.each(APIS)('on %s', (api) => {
  test('a reply is streamed, and read whole', async () => {
    const server = await strictServer([STEP]);
    const { ask, deltas } = clientOn(api, server);
    const { reply } = await ask({ tools });
    const streamed = (wanted) =>
      deltas.flatMap(([channel, text]) => (channel === wanted ? text : []));

    expect([streamed('reasoning').join(''), streamed('text').join('')]).toEqual([
      STEP.reasoning,
      STEP.text,
    ]);
    expect(reply).toMatchObject({
      reasoning: STEP.reasoning,
      message: {
        content: STEP.text,
        tool_calls: [{ function: { name: 'ls', arguments: '{"path":"src"}' } }],
        native: { api, model: MODELS[api] },
      },
      usage: { inputTokens: server.requests[0].promptTokens },
    });
  });

  test.each([
    ['a stream that ends early', { ...STEP, cut: true }],
    ['a dropped connection', { ...STEP, cut: 'reset' }],
    ['an error in the stream', { ...STEP, cut: 'error' }],
    ['an overload', refusal('Overloaded', 529)],
    ['a rate limit', refusal('Slow down.', 429)],
  ])('%s is retried', async (_, failure) => {
    const { ask, retries } = clientOn(api, await strictServer([failure, 'Done.']));
    const { message } = (await ask({ tools })).reply;
    expect([message.content, message.tool_calls, retries.length]).toEqual(['Done.', undefined, 1]);
  });

  test.each([
    ['auth', refusal('invalid x-api-key', 401)],
    ['quota', refusal('You have reached your specified API usage limits.')],
    ['overflow', refusal('prompt is too long: 9000 tokens > 8000 maximum')],
    ['rejected', { text: 'I', finish: 'content_filter' }],
  ])('a failure of the kind %s is not', async (kind, failure) => {
    const { ask, retries } = clientOn(api, await strictServer([failure]));
    expect([(await ask()).failure.kind, retries]).toEqual([kind, []]);
  });

  test.each([
    ['in a call', { ...STEP, calls: [{ name: 'ls', args: '{"path":"sr' }], finish: 'length' }],
    ['in its reasoning', { reasoning: 'Hm, so', finish: 'length' }],
  ])('a reply that the limit cuts %s has no call, and can go back', async (_, cut) => {
    const server = await strictServer([cut, 'Done.']);
    const { ask } = clientOn(api, server);
    const { message, truncated } = (await ask({ tools })).reply;
    await ask({ tools, messages: [hello, message, { role: 'user', content: 'Go on.' }] });
    expect([truncated, message.tool_calls, server.refused]).toEqual([true, undefined, []]);
  });

  test('an edit drops the reasoning after it, and none before it or written since', async () => {
    const server = await strictServer(() => STEP);
    const { ask } = clientOn(api, server);
    const history = await converse(ask, 4);
    await converse(ask, 3, history.with(4, { ...history[4], content: '[set aside]' }));

    expect(server.refused).toEqual([]);
    expect(server.requests.map((r) => [r.validReasoning, r.voidedReasoning]).slice(3)).toEqual([
      [3, 0],
      [2, 0],
      [3, 0],
      [4, 0],
    ]);
  });

  test('other tools void all reasoning', async () => {
    const server = await strictServer(() => STEP);
    const { ask } = clientOn(api, server);
    const messages = await converse(ask, 2);
    await ask({
      messages,
      tools: [{ ...tools[0], function: { ...tools[0].function, name: 'dir' } }],
    });
    expect(server.refused).toEqual([]);
    expect(server.requests[2]).toMatchObject({ validReasoning: 0, voidedReasoning: 0 });
  });

  test('reasoning that is refused all the same goes for good, and new reasoning stays', async () => {
    const words = { responses: 'The encrypted content gAAA could not be verified.' }[api];
    const refused = refusal(words ?? 'Invalid `signature` in `thinking` block.');
    const server = await strictServer((_, i) => (i === 2 ? refused : STEP));
    const { ask, warnings } = clientOn(api, server);
    const history = await converse(ask, 4);
    await converse(clientOn(api, server).ask, 1, history);

    expect(server.requests.map((r) => r.validReasoning)).toEqual([0, 1, 2, 0, 1, 2]);
    expect(warnings).toEqual([expect.stringContaining('New reasoning is kept')]);
  });

  test("another model's ids, broken arguments, empty messages and odd schemas are taken", async () => {
    const server = await strictServer(['Done.']);
    const call = (id, text) => ({
      id,
      type: 'function',
      function: { name: 'ls', arguments: text },
    });
    const result = (id, content) => ({ role: 'tool', tool_call_id: id, content });
    const long = 'x'.repeat(90);
    const parameters = {
      anyOf: [{ properties: { paths: { type: 'array' } } }, { properties: { all: true } }],
    };
    await clientOn(api, server).ask({
      tools: [{ type: 'function', function: { name: 'ls', description: 'Lists.', parameters } }],
      messages: [
        hello,
        { role: 'assistant', content: '' },
        hello,
        { role: 'assistant', content: ' ', tool_calls: [call('ls:0', '{"pa'), call(long, '[1]')] },
        result('ls:0', ''),
        result(long, 'a.ts'),
        hello,
      ],
    });
    expect(server.refused).toEqual([]);
    expect(Object.keys(server.requests[0].tools[0].function.parameters.properties)).toEqual([
      'paths',
      'all',
    ]);
  });

  test('an id that a local server gave in every reply is taken', async () => {
    const server = await strictServer(['Done.']);
    const call = { id: 'call_0', type: 'function', function: { name: 'ls', arguments: '{}' } };
    const asks = { role: 'assistant', content: null, tool_calls: [call] };
    await clientOn(api, server).ask({
      tools,
      messages: [hello, asks, resultOf(asks), { ...asks }, resultOf(asks)],
    });
    expect(server.refused).toEqual([]);
  });
});

test('Responses stores nothing, and has one cache key for a session', async () => {
  const p = await project({ script: ['One.', 'Two.'] });
  await p.run('Go.', '--api', 'responses');
  await p.run('--continue', 'Again.', '--api', 'responses');
  const kept = { store: false, prompt_cache_key: p.ids()[0] };
  expect(p.server.requests.map(({ body }) => body)).toMatchObject([kept, kept]);
});

describe('on Responses, a reply that is only commentary', () => {
  const said = (...phases) => {
    const content = [{ type: 'output_text', text: 'I will look.' }];
    const output = phases.map((phase) => ({ type: 'message', role: 'assistant', phase, content }));
    return { raw: event({ type: 'response.completed', response: { output } }) };
  };
  const remark = said('commentary');

  test('does not end the run, however often calls come between', async () => {
    const work = [...'abcd'].flatMap((pattern) => [remark, call('read_file', { path: pattern })]);
    const files = { a: 'A', b: 'B', c: 'C', d: 'D' };
    const p = await project({ files, script: [...work, said('commentary', 'final_answer')] });
    const { code, events } = await p.run('Go.', '--api', 'responses');
    expect([code, p.server.requests.length, events('session.restarted')]).toEqual([0, 9, []]);
    expect(p.server.requests[1].messages.at(-1).content).toMatch(/neither a tool call nor/);
  });

  test('is not answered for ever', async () => {
    const p = await project({ script: () => remark });
    const { code } = await p.run('Go.', '--api', 'responses', '--restarts', '0');
    expect([code, p.server.requests.length]).toEqual([5, 4]);
  });
});

test('on Messages, a call whose JSON looks whole is still dropped if the limit ended it', async () => {
  const stream = [
    { type: 'message_start', message: {} },
    {
      type: 'content_block_start',
      index: 0,
      content_block: { type: 'tool_use', id: 'a', name: 'ls', input: {} },
    },
    { type: 'message_delta', delta: { stop_reason: 'max_tokens' } },
    { type: 'message_stop' },
  ];
  const server = await rawServer((response) => response.end(stream.map(event).join('')));
  const { reply } = await clientOn('messages', server).ask({ tools });
  expect([reply.truncated, reply.message.tool_calls]).toEqual([true, undefined]);
});

describe('the effort', () => {
  async function sent(settings, name, effort) {
    const server = await strictServer(() => 'Done.');
    const endpoint = resolveEndpoint(
      { baseUrl: server.url, apiKeyEnv: 'KEY', ...settings },
      { KEY },
    );
    const traits = expectedTraits(endpoint, name);
    const options = { settings: { apiKeyEnv: 'KEY', ...settings }, env: { KEY }, name, traits };
    const { ask, warnings } = clientOf(server, options);
    await ask({ effort });
    await ask({ effort });
    return { body: server.requests[0].body, warnings, refused: server.refused };
  }
  const [responses, messages] = [{ api: 'responses' }, { api: 'messages' }];

  test.each([
    [responses, 'gpt-6.2-sol', 'max', { reasoning: { effort: 'max', summary: 'auto' } }],
    [responses, 'gpt-5.6-sol', 'off', { reasoning: { effort: 'none' } }],
    [responses, 'gpt-5.4', undefined, { reasoning: { effort: 'medium' } }],
    [
      messages,
      'claude-opus-5-5',
      'low',
      { thinking: { type: 'adaptive' }, output_config: { effort: 'low' } },
    ],
    [messages, 'claude-opus-5', 'off', { thinking: { type: 'disabled' } }],
    [messages, 'claude-haiku-4-5', 'high', { thinking: { budget_tokens: 16_384 } }],
    [{ provider: 'openrouter' }, 'some/model', 'high', { reasoning: { effort: 'high' } }],
    [{ provider: 'gemini' }, 'gemini-4-argon', 'low', { reasoning_effort: 'low' }],
    [{ provider: 'deepseek' }, 'deepseek-flash', 'off', { thinking: { type: 'disabled' } }],
    [
      { provider: 'zai' },
      'glm-5.3',
      'max',
      { thinking: { clear_thinking: false }, reasoning_effort: 'max' },
    ],
    [{ provider: 'vllm' }, 'qwen3', 'off', { chat_template_kwargs: { enable_thinking: false } }],
  ])('with %j, %s at %s is asked in its own words', async (settings, name, effort, body) => {
    expect(await sent(settings, name, effort)).toMatchObject({ body, warnings: [], refused: [] });
  });

  test.each([
    [responses, 'gpt-6.2-sol', 'off', 'runs at "low"'],
    [messages, 'claude-opus-5-5', 'off', 'runs at "low"'],
    [responses, 'gpt-5.5', 'max', 'runs at "xhigh"'],
    [responses, 'gpt-4o', 'high', 'has no effect'],
  ])('with %j, %s lacks %s, and the user is told once', async (settings, name, effort, words) => {
    const warnings = [expect.stringContaining(words)];
    expect(await sent(settings, name, effort)).toMatchObject({ warnings, refused: [] });
  });

  test('a model in no table teaches by a refusal that it always reasons', async () => {
    const { warnings, refused } = await sent(responses, 'gpt-9-astra', 'off');
    expect([warnings, refused.length]).toEqual([[expect.stringContaining('"low"')], 1]);
  });

  test('changes in a live run, and stays with the session unless a flag names another', async () => {
    const p = await project({
      script(_, i) {
        if (i === 0) agent.send({ type: 'effort.set', effort: 'max' });
        return i === 0 ? bash('true') : 'Done.';
      },
    });
    const settings = { api: 'responses', model: MODELS.responses };
    const { agent } = await p.open({ ...settings, effort: 'low' });
    await agent.run('Go.');
    await agent.close();
    for (const effort of [undefined, 'high']) {
      const resumed = await p.open({ ...settings, continue: true, effort });
      await resumed.agent.run('Again.');
      await resumed.agent.close();
    }
    const efforts = p.server.requests.map(({ body }) => body.reasoning.effort);
    expect(efforts).toEqual(['low', 'max', 'max', 'high']);
  });
});
