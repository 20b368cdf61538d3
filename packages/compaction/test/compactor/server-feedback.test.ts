import { describe, expect, test } from '@jest/globals';
import { APIError } from 'openai';
import { countRequest } from '../../src/index.js';
import { MODEL, prose, session, setUp, step } from './fixtures.js';

const told200k = () => setUp({ contextWindow: 200_000 }).compactor;

describe.each([
  [
    {
      message:
        "This model's maximum context length is 32768 tokens. However, your messages resulted in 40000 tokens.",
    },
    32_768,
  ],
  [
    {
      message:
        "This endpoint's maximum context length is 32,768 tokens. However, you requested about 40000 tokens.",
    },
    32_768,
  ],
  [{ message: 'Input tokens exceed the configured limit of 32768 tokens.' }, 32_768],
  [{ message: 'prompt is too long: 40000 tokens > 32768 maximum' }, 32_768],
  [{ message: 'input length and `max_tokens` exceed context limit: 30000 + 4000 > 32768' }, 32_768],
  [
    {
      message:
        'The input token count (40000) exceeds the maximum number of tokens allowed (32768).',
    },
    32_768,
  ],
  [
    {
      message:
        'Prompt contains 40000 tokens, too large for model with 32768 maximum context length',
    },
    32_768,
  ],
  [{ message: 'request (40000 tokens) exceeds the available context size (32768 tokens)' }, 32_768],
  [
    {
      message: 'the request exceeds the available context size',
      n_prompt_tokens: 40_000,
      n_ctx: 32_768,
    },
    32_768,
  ],
  [
    {
      message: 'Provider returned error',
      metadata: { raw: '{"error":{"message":"prompt is too long: 40000 tokens > 32768 maximum"}}' },
    },
    32_768,
  ],
  [
    'The number of tokens to keep is greater than the context length (n_keep: 40000 >= n_ctx: 32768)',
    32_768,
  ],
  [{ message: 'prompt token count of 40000 exceeds the limit of 32768' }, 32_768],
  [
    {
      message:
        "input length (40000 tokens) exceeds the model's maximum context length (32768 tokens)",
    },
    32_768,
  ],
  [{ message: 'invalid params, context window exceeds limit (2013)' }, 160_000],
  [{ message: 'Range of input length should be [1, 30720]' }, 160_000],
  [{ message: 'Bad request', code: 'context_length_exceeded' }, 160_000],
  [{ message: 'Bad request', type: 'exceed_context_size_error' }, 160_000],
  [{ message: 'Bad request', code: '1261' }, 160_000],
  [{ message: 'Prompt exceeds max length' }, 160_000],
  [{ message: 'Prompt too long' }, 160_000],
  [{ message: 'model_context_window_exceeded' }, 160_000],
  [{ message: 'the input is longer than the context length' }, 160_000],
  [{ message: 'prompt too long; exceeded max context length by 900000 tokens' }, 160_000],
  [{ message: 'Please reduce the length of the messages or completion.' }, 160_000],
  [{ message: 'The total length of all messages is too long.' }, 160_000],
])('the overflow %j', (error, window) => {
  test(`teaches a window of ${window}, in whatever form it comes`, () => {
    const body = { error };
    const thrown = APIError.generate(400, body, undefined, new Headers());
    const wrapped = new Error('Step failed', {
      cause: new Error('Retries used up', { cause: thrown }),
    });
    for (const form of [body, [body], JSON.stringify(body), thrown, wrapped]) {
      const compactor = told200k();
      expect([compactor.observeOverflow(form), compactor.contextWindow]).toEqual([true, window]);
    }
  });
});

const circular = new Error('socket hang up');
circular.cause = circular;

test.each([
  [
    'Request too large on tokens per min (TPM): Limit 6000. Please reduce the length of the messages.',
  ],
  [{ status: 429, message: 'Prompt too long for your tier' }],
  [{ message: 'Tokens per minute limit exceeded - too many tokens processed.' }],
  [{ error: { code: 'insufficient_quota', message: 'You exceeded your current quota' } }],
  [{ error: { message: "Unsupported parameter: 'max_tokens'" } }],
  [{ error: { code: 'tool_use_failed', failed_generation: 'the prompt is too long' } }],
  ['context deadline exceeded (Client.Timeout or context cancellation while reading body)'],
  [circular],
  [undefined],
])('case %# is no overflow', (error) => {
  const compactor = told200k();
  expect([compactor.observeOverflow(error), compactor.contextWindow]).toEqual([false, 200_000]);
});

/** Runs steps against a server with a window of 32,000, and counts the prompts that it refuses. */
async function refusals(compactor, { refusal, factor = 1, reply = 0, reportsUsage = true }) {
  const history = session(0);
  let refused = 0;
  while (history.length < 100 && refused < 9) {
    const { messages } = await compactor.prepare(history);
    const tokens = factor * countRequest({ model: MODEL, messages });
    if (tokens + reply > 32_000) {
      refused += Number(compactor.observeOverflow(refusal(tokens)));
      continue;
    }
    if (reportsUsage) compactor.observeUsage(tokens);
    history.push(...step(history.length, 2000 / factor));
  }
  return refused;
}

const withLimit = () => 'maximum context length is 32000 tokens';

test.each([
  ['the window', { refusal: withLimit }],
  ['no number', { refusal: () => 'Prompt too long' }],
  [
    'the excess',
    { refusal: (n) => `prompt too long; exceeded max context length by ${n - 32_000} tokens` },
  ],
  [
    'the reply',
    {
      reply: 16_000,
      refusal: (n) => `${withLimit()} (${n} in the messages, 16000 in the completion)`,
    },
  ],
  ['the window, of four times our count', { refusal: withLimit, factor: 4 }],
  ['the window, and never its usage', { refusal: withLimit, factor: 4, reportsUsage: false }],
])('told 200k of a server of 32k that names %s: one overflow', async (_kind, server) => {
  expect(await refusals(told200k(), server)).toBe(1);
});

test('a learnt window is restored, unless another one is given', () => {
  const compactor = told200k();
  compactor.observeOverflow(withLimit());
  const state = compactor.toJSON();
  expect(setUp({ state, contextWindow: 200_000 }).compactor.contextWindow).toBe(32_000);
  expect(setUp({ state, contextWindow: 64_000 }).compactor.contextWindow).toBe(64_000);
});

test('usage alone keeps prompts within a server that counts four times as much', async () => {
  const { compactor } = setUp({ contextWindow: 32_000, model: 'local' });
  expect(await refusals(compactor, { refusal: withLimit, factor: 4 })).toBe(0);
});

test.each([1, 12])('usage corrects the figure for a history of %i steps', async (count) => {
  const { compactor } = setUp();
  const history = session(count);
  const { tokens } = await compactor.prepare(history);
  expect(compactor.observeUsage(tokens + 200)).toEqual({ expected: tokens, truncated: false });
  expect(await compactor.prepare(history)).toMatchObject({ tokens: tokens + 200, exact: false });
});

test('a figure that is low, but close to the expected one, is no sign of a cut prompt', async () => {
  const { compactor } = setUp({ model: 'local' });
  const history = session(12);
  const { tokens } = await compactor.prepare(history);
  compactor.observeUsage(0.61 * tokens);
  await compactor.prepare(history);
  const cut = (share) => compactor.observeUsage(share * tokens).truncated;
  expect([cut(0.59), cut(0.3)]).toEqual([false, true]);
});

test.each([1, 4])(
  'a server that counts %i× and cuts prompts is noticed, not believed',
  async (factor) => {
    const { compactor } = setUp({ contextWindow: 64_000 });
    const history = session(0);
    const truncated = [];
    for (let n = 0; n < 30; n++) {
      history.push(...step(n));
      const { messages, tokens } = await compactor.prepare(history);
      const real = factor * countRequest({ model: MODEL, messages });
      if (n > 0) expect(tokens).toBeGreaterThan(0.8 * real);
      truncated.push(compactor.observeUsage(Math.min(real, 4096)).truncated);
      if (real <= 4096) expect(truncated).not.toContain(true);
    }
    expect(truncated.at(-1)).toBe(true);
  },
);

test.each([0, undefined, NaN, -5])('a usage of %s teaches nothing', async (usage) => {
  const { compactor } = setUp();
  const { tokens } = await compactor.prepare(session(12));
  expect(compactor.observeUsage(usage).truncated).toBe(false);
  expect(compactor.describe(session(12)).tokens).toBe(tokens);
});

test.each([
  ['gpt-4o', 'reasoning_content', 3000, 3],
  ['deepseek-chat', 'reasoning_content', 3000, 3],
  ['deepseek-chat', 'reasoning_content', 0, 0],
  ['claude-opus-5', 'reasoning_details', 3000, 3],
])(
  '%s with %s that its server counts as %i a step: few summaries, no false alarm',
  async (model, field, counted, most) => {
    const { compactor, requests } = setUp({ model, contextWindow: 32_000 });
    const reasoning = field === 'reasoning_content' ? prose(3000) : [{ data: 'Zm9v'.repeat(2000) }];
    const history = session(0);
    for (let n = 0; n < 21; n++) {
      const { messages } = await compactor.prepare(history);
      const words = messages.map((message) => ({ ...message, [field]: undefined }));
      const real =
        countRequest({ model, messages: words }) +
        counted * messages.filter((message) => message[field]).length;
      expect(real).toBeLessThan(0.9 * 32_000);
      expect(compactor.observeUsage(real).truncated).toBe(false);
      const [asked, answered] = step(n, 50);
      history.push({ ...asked, [field]: reasoning }, answered);
    }
    expect(requests.length).toBeLessThanOrEqual(most);
  },
);
