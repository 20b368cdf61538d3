import { afterEach, expect, test } from '@jest/globals';
import { CANNED_SUMMARY, startStrictServer } from '@longhaul/testkit';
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
  const summary = await ask([user], { tool_choice: 'none' });
  const second = await ask([user, asks, result]);

  const texts = [first, summary, second].map((reply) => reply.choices[0].message.content);
  expect(texts).toEqual(['One.', CANNED_SUMMARY, 'Two.']);
  expect(first.usage.prompt_tokens_details.cached_tokens).toBe(0);
  expect(second.usage.prompt_tokens_details.cached_tokens).toBe(first.usage.prompt_tokens - 3);
});
