import { expect, test } from '@jest/globals';
import OpenAI from 'openai';
import { openaiSummarizer } from '../../src/adapters/openai.js';
import { recallTool, SessionCompactor } from '../../src/index.js';
import { expectCompactedRun, page, reader, serve, SYSTEM, TASK, WINDOW } from './scenario.js';

const clientOf = (server) => new OpenAI({ baseURL: server.url, apiKey: 'test' });
const request = (signal = new AbortController().signal) => ({
  messages: [{ role: 'user', content: 'Summarise in 90 words.' }],
  tools: [recallTool],
  maxTokens: 200,
  signal,
});

test('a long loop fits, and its summaries reuse the cached prompt', async () => {
  const server = await serve(reader(30));
  const [client, model, tools] = [clientOf(server), 'gpt-4o', [recallTool]];
  const summarize = openaiSummarizer(client, { model });
  const compactor = new SessionCompactor({ model, contextWindow: WINDOW, summarize });
  const history = [
    { role: 'system', content: SYSTEM },
    { role: 'user', content: TASK },
  ];
  for (let n = 0; n < 30; n++) {
    const { messages } = await compactor.prepare(history, { tools });
    const { message } = (await client.chat.completions.create({ model, messages, tools }))
      .choices[0];
    history.push(message, {
      role: 'tool',
      tool_call_id: message.tool_calls[0].id,
      content: page(n),
    });
  }
  expectCompactedRun(server);
});

test.each([
  [{ model: 'gpt-5', reasoning_effort: 'low' }, { max_completion_tokens: 8392 }],
  [{ model: 'o3' }, { max_completion_tokens: 8392 }],
  [{ model: 'gpt-5.6', reasoning_effort: 'none' }, { max_completion_tokens: 200 }],
  [{ model: 'gpt-5-chat-latest' }, { max_completion_tokens: 200 }],
  [{ model: 'gpt-4o' }, { max_completion_tokens: 200 }],
  [{ model: 'mistral-small' }, { max_tokens: 200 }],
  [{ model: 'gpt-5', max_tokens: 900 }, {}],
])('%j is sent with the limit that its server takes', async (params, limit) => {
  const server = await serve(reader(0), { contextWindow: 16_000 });
  await openaiSummarizer(clientOf(server), params)(request());
  const { max_tokens, max_completion_tokens, model, reasoning_effort } = server.requests[0];
  expect({ max_tokens, max_completion_tokens, model, reasoning_effort }).toEqual({
    ...params,
    ...limit,
  });
});

test('another model gets room to reason once its reasoning has cut a summary off', async () => {
  const summary = () => ({ reasoning: 'Hm.', reasoningTokens: 2500, text: 'Notes.' });
  const server = await serve(reader(0), { summary, contextWindow: 16_000 });
  const summarize = openaiSummarizer(clientOf(server), { model: 'glm-5' });
  expect(await summarize(request())).toEqual({ text: 'Notes.', truncated: false });
  await summarize(request());
  expect(server.requests.map(({ max_tokens }) => max_tokens)).toEqual([200, 8392, 8392]);
});

test('a summary that ran out of tokens says so', async () => {
  const server = await serve(reader(0), { summary: [{ text: 'The wor', finish: 'length' }] });
  const reply = await openaiSummarizer(clientOf(server), { model: 'm' })(request());
  expect(reply).toEqual({ text: 'The wor', truncated: true });
  expect(server.requests).toHaveLength(1);
});

test('the signal reaches the request', async () => {
  const controller = new AbortController();
  const summary = () => (controller.abort(), { stall: true });
  const server = await serve(reader(0), { summary });
  const reply = openaiSummarizer(clientOf(server), { model: 'm' })(request(controller.signal));
  await expect(reply).rejects.toThrow(/abort/i);
});

test('a missing model is refused at once', () => {
  expect(() => openaiSummarizer({}, 'gpt-4o')).toThrow('takes a client and { model }');
});
