import { describe, expect, test } from '@jest/globals';
import { isOpenAiModel, knownTraits } from '../../src/model/catalogue/lookup.js';
import { costOf } from '../../src/model/cost.js';
import { describeModel } from '../../src/model/discover.js';
import { resolveEndpoint } from '../../src/model/endpoint.js';
import { project } from '../support/in-process.js';
import { bash } from '../support/project.js';
import { MODELS, on } from './protocols.js';
import { rawServer } from './support.js';

test.each([
  ['gpt-6.2-sol', 922_000],
  ['openai/gpt-6-astra', 922_000],
  ['claude-sonnet-4-6', 1_000_000],
  ['anthropic/claude-opus-5.5:nitro', 1_000_000],
  ['us.anthropic.claude-opus-4-5-20251101-v1:0', 200_000],
  ['gemini-4-argon', 1_048_576],
  ['glm-5.2', 1_000_000],
  ['claude-opus-9', 1_000_000],
  ['my-own-model', undefined],
])('the window of %s is %s', (model, window) => {
  expect(knownTraits(model).contextWindow).toBe(window);
});

test.each([
  ['gpt-6.2-sol', true],
  ['openai/gpt-5.3-codex', true],
  ['o3', true],
  ['olmo2', false],
  ['claude-opus-5-5', false],
])("that %s is OpenAI's is %s", (model, is) => expect(isOpenAiModel(model)).toBe(is));

test("apply_patch is offered to OpenAI's models alone, also after a switch", async () => {
  const p = await project({ script: ['One.', 'Two.'] });
  const { agent } = await p.open({ model: 'gpt-5.1' });
  await agent.run('Go.');
  agent.send({ type: 'model.set', model: 'qwen3' });
  await agent.run('Again.');
  const hasPatch = ({ tools }) => tools.some((tool) => tool.function.name === 'apply_patch');
  expect(p.server.requests.map(hasPatch)).toEqual([true, false]);
});

test("the server's word beats the table, on whichever page of its list it is", async () => {
  const entry = {
    id: MODELS.messages,
    max_input_tokens: 300_000,
    max_tokens: 9000,
    capabilities: { image_input: { supported: false } },
  };
  const server = await rawServer((response, { url }) => {
    const page = url.includes('after_id=first')
      ? { data: [entry] }
      : { data: [{ id: 'first' }], has_more: true };
    response.end(JSON.stringify(page));
  });
  const endpoint = resolveEndpoint({ baseUrl: server.url, api: 'messages' }, {});
  expect(await describeModel(endpoint, entry.id, new AbortController().signal)).toMatchObject({
    contextWindow: 300_000,
    maxOutputTokens: 9000,
    vision: false,
    price: knownTraits(entry.id, 'anthropic').price,
  });
});

describe('cost', () => {
  const usage = (inputTokens, more) => ({ inputTokens, cachedTokens: 0, outputTokens: 0, ...more });
  const tiered = { input: 2, output: 10, tiers: [{ above: 200_000, input: 4, output: 15 }] };

  test.each([
    [usage(100_000, { cacheWriteTokens: 100_000 }), { input: 4, output: 20 }, 0.5],
    [usage(100_000, { cacheWriteTokens: 50_000 }), { input: 4, output: 20, cacheWrite: 8 }, 0.6],
    [usage(100_000, { cachedTokens: 90_000 }), { input: 4, output: 20, cachedInput: 0.4 }, 0.076],
    [usage(200_000, { outputTokens: 10_000 }), tiered, 0.5],
    [usage(250_000, { outputTokens: 10_000 }), tiered, 1.15],
  ])('%j at %j is $%d', (used, price, dollars) => expect(costOf(used, price)).toBeCloseTo(dollars));

  test("the config's price beats the table, and counts writes to the cache", async () => {
    const written = {
      prompt_tokens: 100_000,
      prompt_tokens_details: { cache_write_tokens: 100_000 },
    };
    const p = await project({
      script: [{ text: 'Done.', usage: written }],
      config: '[prices."gpt-4o"]\ninput = 4\noutput = 0',
      env: { OPENAI_API_KEY: 'a-made-up-key' },
    });
    const { events } = await p.run('Go.', '--provider', 'openai', '--base-url', p.server.url);
    expect(events().at(-1).report.cost).toBeCloseTo(0.5);
  });

  test.each(['responses', 'messages'])('on %s, --max-cost needs no config', async (api) => {
    const p = await project({
      script: (_, i) => ({ reasoning: 'Hm.', reasoningTokens: 5000, ...bash(`echo ${i}`) }),
    });
    const { code, events } = await p.run('Go.', ...on(api), '--max-cost', '0.3');
    const { message, report } = events().at(-1);
    expect([code, message]).toEqual([4, expect.stringContaining('cost limit')]);
    expect(report.cost * (1 - 2 / report.steps)).toBeLessThan(0.3);
  });
});
