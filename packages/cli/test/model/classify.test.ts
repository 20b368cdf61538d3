import { expect, test } from '@jest/globals';
import { classifyError } from '../../src/model/errors/classify.js';

const says = (message, fields = {}) => ({ error: { message, ...fields } });
const googleQuota = (quotaId) => [
  says('You exceeded your current quota, please check your plan and billing details.', {
    status: 'RESOURCE_EXHAUSTED',
    details: [{ violations: [{ quotaId }] }, { retryDelay: '7s' }],
  }),
];

test.each([
  ['overflow', 400, says('No.', { code: 'context_length_exceeded' })],
  ['overflow', 400, says('Input tokens exceed the configured limit of 5000 tokens.')],
  ['overflow', 400, says('Your input exceeds the context window of this model.')],
  ['overflow', 400, says('提示词超长', { code: '1261' })],
  ['overflow', 400, says('Prompt exceeds max length')],
  ['overflow', 400, says('prompt is too long: 9 tokens > 8 maximum')],
  ['overflow', 400, says('the input is longer than the context length')],
  ['overflow', 500, says('request (9 tokens) exceeds the available context size (8 tokens)')],
  ['overflow', 400, { object: 'error', message: "This model's maximum context length is 8." }],
  ['overflow', 400, { error: 'The tokens to keep are greater than the context length.' }],
  ['overflow', 400, [says('The input token count (9) exceeds the maximum number allowed (8).')]],
  ['overflow', 400, says('Please reduce the length of the messages or completion.')],
  ['overflow', 400, { message: 'Prompt too large for model with 8 maximum context length' }],
  [
    'overflow',
    400,
    says('Provider returned error', {
      metadata: { raw: JSON.stringify(says('Input is too long.')) },
    }),
  ],
  ['overflow', 400, says('prompt token count of 9 exceeds the limit of 8')],
  ['overflow', 400, says('invalid params, context window exceeds limit (2013)')],
  ['overflow', 413, '<html><title>413 Request Entity Too Large</title></html>'],
  ['quota', 429, says('Try again in 20s.', { code: 'insufficient_quota' })],
  ['quota', 402, ''],
  ['quota', 429, says('余额不足', { code: '1113' })],
  ['quota', 429, says('Usage limit reached for 5 hour.', { code: 1308 })],
  ['quota', 400, says('Your credit balance is too low.')],
  ['quota', 403, says('Key limit exceeded.')],
  ['quota', 429, googleQuota('RequestsPerDayPerProject')],
  ['rate-limit', 429, googleQuota('RequestsPerMinutePerProject')],
  ['rate-limit', 429, says('Tokens per minute limit exceeded - too many tokens processed.')],
  ['rate-limit', 429, says('Rate limit reached. Upgrade at https://example.com/settings/billing')],
  ['rate-limit', 429, says('High concurrency.', { code: '1302' })],
  ['over-allowance', 413, says('Request too large for model m on tokens per minute (TPM).')],
  ['auth', 401, 'Unauthorized'],
  ['auth', 403, { detail: 'Forbidden' }],
  ['auth', 400, [says('API key not valid. Please pass a valid API key.')]],
  ['bad-call', 400, says('Failed.', { code: 'tool_use_failed', failed_generation: 'rate limit' })],
  ['transient', 503, undefined],
  ['transient', 529, says('Overloaded')],
  ['transient', 408, says('Timeout')],
  ['transient', 504, says('context deadline exceeded')],
  ['transient', undefined, says('The upstream went away.')],
  ['rejected', 500, says('Jinja Exception: System message must be at the beginning.')],
  ['rejected', 404, says('No such model.', { code: 'constructor' })],
  [
    'rejected',
    422,
    { detail: [{ loc: ['body', 'x'], msg: 'Not permitted', input: 'prompt too long' }] },
  ],
])('%s: %s %j', (cause, status, body) => {
  expect(classifyError(body, status).cause).toBe(cause);
});

test.each([
  [{ 'retry-after': '3' }, {}, 3000],
  [{ 'retry-after': '3', 'retry-after-ms': '2500' }, {}, 2500],
  [{ 'retry-after': 'Wed, 21 Oct 2015 07:28:00 GMT' }, {}, 0],
  [{ 'retry-after': 'soon' }, {}, undefined],
  [{ 'retry-after': '-5' }, {}, undefined],
  [{}, googleQuota('PerMinute'), 7000],
  [{}, says('Please try again in 1m7.5s.'), 67_500],
  [{}, says('Please try again in 350ms.'), 350],
  [{}, says('Please retry after 20 seconds.'), 20_000],
])('the wait in %j %j is %s ms', (headers, body, wait) => {
  expect(classifyError(body, 429, new Headers(headers)).retryAfterMs).toBe(wait);
});

test.each([
  ['rate-limit', 429, says('You have hit your usage limit.')],
  ['rate-limit', 429, says('Usage limit reached for 5 hour.', { code: 1308 })],
  ['transient', undefined, says('Usage limit reached.')],
  ['quota', 429, says('Usage limit reached.', { code: 'insufficient_quota' })],
  ['quota', 429, says('Insufficient balance. Please recharge.')],
  ['quota', 429, says('余额不足', { code: 1113 })],
  ['quota', 403, says('Key limit exceeded.')],
])('with a wait, %s: %s %j', (cause, status, body) => {
  expect(classifyError(body, status, new Headers({ 'retry-after': '2' })).cause).toBe(cause);
  expect(classifyError(body, status).cause).toBe('quota');
});

test('a prompt that an error quotes at length is not searched', () => {
  const message = `Bad field. Input: ${'some text '.repeat(50_000)} insufficient balance`;
  expect(classifyError(says(message), 400).cause).toBe('rejected');
});
