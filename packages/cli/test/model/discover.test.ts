import { describe, expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import { describeModel, listModels } from '../../src/model/discover.js';
import { resolveEndpoint } from '../../src/model/endpoint.js';
import { KEY, rawServer } from './support.js';

const { signal } = new AbortController();
const listing = (...data) => ({ '/v1/models': { data } });

async function endpointWith(routes, provider) {
  const server = await rawServer((response, { url, body }) => {
    const route = routes[url.split('?')[0]];
    response
      .writeHead(route ? 200 : 404)
      .end(JSON.stringify(typeof route === 'function' ? route(body) : route));
  });
  return resolveEndpoint({ provider, baseUrl: server.url }, {});
}

const factsOf = async (routes, name = 'm', provider) =>
  describeModel(await endpointWith(routes, provider), name, signal);

test.each([
  ['vLLM', listing({ id: 'x', max_model_len: 1 }, { id: 'm', max_model_len: 32_000 })],
  ['OpenRouter', listing({ id: 'm', context_length: 32_000 })],
  ['Groq', listing({ id: 'm', context_window: 32_000 })],
  ['Mistral', listing({ id: 'x' }, { id: 'm-2', aliases: ['m'], max_context_length: 32_000 })],
  ['llama.cpp', listing({ id: 'a.gguf', meta: { n_ctx: 32_000, n_ctx_train: 262_144 } })],
  [
    'an older llama.cpp',
    {
      ...listing({ id: 'm', meta: { n_ctx_train: 262_144 } }),
      '/props': { default_generation_settings: { n_ctx: 32_000 } },
    },
  ],
  [
    'LM Studio',
    {
      '/api/v1/models': {
        models: [
          {
            key: 'm',
            max_context_length: 262_144,
            loaded_instances: [{ config: { context_length: 32_000 } }],
          },
        ],
      },
    },
  ],
  ['Ollama', { '/api/ps': { models: [{ name: 'm:latest', context_length: 32_000 }] } }],
])('%s tells the loaded window', async (_, routes) => {
  expect(await factsOf(routes)).toEqual({ contextWindow: 32_000, windowSource: 'server' });
});

test('a price is read where there is one', async () => {
  const routes = listing(
    { id: 'm', pricing: { prompt: '0.0000003', completion: '0.000015', input_cache_read: '0' } },
    { id: 'auto', pricing: { prompt: '-1', completion: '-1' } },
  );
  expect((await factsOf(routes, 'm:nitro')).price).toEqual({
    input: 0.3,
    output: 15,
    cachedInput: 0,
  });
  expect((await factsOf(routes, 'auto')).price).toBeUndefined();
});

test('a known model falls back on the table, but not on a local server', async () => {
  expect(await factsOf({}, 'z-ai/GLM-4.6')).toEqual({
    contextWindow: 200_000,
    windowSource: 'table',
  });
  expect((await factsOf({}, 'glm-4.6', 'llamacpp')).windowSource).toBe('assumed');
});

test.each([{}, { '/v1/models': 'nonsense' }, listing({ id: 'm', context_length: -1, meta: 7 })])(
  '128k is assumed, with a notice, after %j',
  async (routes) => {
    expect(await factsOf(routes)).toEqual({
      contextWindow: 128_000,
      windowSource: 'assumed',
      notice: expect.stringContaining('--context-window'),
    });
  },
);

describe('Ollama', () => {
  test('is made to load the model, and a small window is pointed out', async () => {
    const models = [];
    const routes = {
      '/api/ps': { models },
      '/api/generate': ({ model }) => models.push({ name: model, context_length: 4096 }),
    };
    expect(await factsOf(routes, 'qwen3:8b', 'ollama')).toEqual({
      contextWindow: 4096,
      windowSource: 'server',
      notice: expect.stringContaining('OLLAMA_CONTEXT_LENGTH'),
    });
  });

  test('is taken to have its default of 4k if it does not tell', async () => {
    expect(await factsOf({ '/api/ps': { models: [] } })).toMatchObject({
      contextWindow: 4096,
      windowSource: 'assumed',
    });
  });
});

test('discovery ends when it is interrupted', async () => {
  const server = await rawServer(() => {});
  const controller = new AbortController();
  const facts = describeModel(resolveEndpoint({ baseUrl: server.url }, {}), 'm', controller.signal);
  await waitFor(() => server.seen.length);
  controller.abort();
  expect([(await facts).windowSource, server.seen.length]).toEqual(['assumed', 1]);
});

test('models are listed by the names that requests take', async () => {
  const endpoint = await endpointWith(listing({ id: 'models/b' }, { id: 'a' }, { id: 7 }));
  expect(await listModels(endpoint, signal)).toEqual({ names: ['a', 'b'] });
  expect(await listModels(await endpointWith(listing()), signal)).toEqual({ names: [] });
});

test('a list that cannot be had says why, and without the key', async () => {
  const server = await rawServer((response) => response.writeHead(401).end(`Bad key ${KEY}`));
  const endpoint = resolveEndpoint({ baseUrl: server.url }, { OPENAI_API_KEY: KEY });
  const problem = async (at) => (await listModels(at, signal)).problem;
  expect(await problem(endpoint)).toMatch(/Bad key \[redacted\]\. Check OPENAI_API_KEY/);
  expect(await problem(await endpointWith({}))).toMatch(/404.*the base URL/);
});
