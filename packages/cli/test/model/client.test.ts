import { getEventListeners } from 'node:events';
import { expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import { RetrySchedule } from '../../src/model/retry.js';
import { chunk, textStream } from './streams.js';
import { clientOf, KEY, rawServer, strictServer } from './support.js';

const ls = { name: 'ls', args: { path: 'src' } };
const error = (status, message, headers) => ({ error: { status, message, headers } });

test('a reply is streamed, and comes with its usage', async () => {
  const server = await strictServer([{ reasoning: 'Hm', text: 'Hi', calls: [ls] }]);
  const { ask, deltas } = clientOf(server);
  const { reply } = await ask();

  expect(deltas).toEqual([
    ['reasoning', 'H'],
    ['reasoning', 'm'],
    ['text', 'H'],
    ['text', 'i'],
  ]);
  expect(reply).toMatchObject({
    message: { content: 'Hi', tool_calls: [{ function: { arguments: '{"path":"src"}' } }] },
    reasoning: 'Hm',
    truncated: false,
    usage: { inputTokens: server.requests[0].promptTokens },
  });
});

test.each([
  ['a rate limit', error(429, 'Slow down.'), /rate limit \(429\): Slow down/],
  ['a server error', error(503, 'Busy.'), /503.*Busy/],
  ["a stream that ends in a call's arguments", { calls: [ls], cut: true }, /cut off/],
  ['a reset connection', { calls: [ls], cut: 'reset' }, /cut/],
  ['an empty stream', { raw: '' }, /empty/],
])('%s is retried in the open', async (_, turn, reason) => {
  const { ask, retries } = clientOf(await strictServer([turn, 'Done.']));
  expect((await ask()).reply.message).toEqual({ role: 'assistant', content: 'Done.' });
  expect(retries).toEqual([{ attempt: 1, delayMs: 1, reason: expect.stringMatching(reason) }]);
});

test.each([
  ['auth', error(401, 'Wrong key.'), /Set OPENAI_API_KEY/],
  ['quota', error(429, 'You exceeded your current quota.'), /quota or balance/],
  ['overflow', error(400, 'Prompt too long.'), /too long/],
  ['rejected', error(404, 'No such model.'), /Check the model's name/],
  ['rejected', error(429, 'Request too large on tokens per min.'), /max_context_tokens/],
])('%s is not retried', async (kind, turn, message) => {
  const server = await strictServer([turn]);
  const { failure } = await clientOf(server).ask();
  expect(failure).toMatchObject({ kind, message: expect.stringMatching(message) });
  expect(failure.body).toEqual({ error: { message: turn.error.message } });
  expect([server.requests.length, server.refused]).toEqual([1, []]);
});

test.each([
  ['no headers', () => {}],
  ['half a reply', (response) => response.write(chunk({ content: 'Th' }))],
  [
    'keep-alives alone',
    (response) => {
      const timer = setInterval(() => response.write(': keep-alive\n\n'), 5);
      response.on('close', () => clearInterval(timer));
    },
  ],
])('a server that sends %s counts as idle', async (_, handler) => {
  const { ask } = clientOf(await rawServer(handler), { idleTimeoutMs: 50 });
  const { failure } = await ask({ patienceMs: 0 });
  expect(failure).toMatchObject({ kind: 'unavailable', message: expect.stringMatching(/idle/) });
});

test('a connection left open after [DONE] does not hold the reply back', async () => {
  const server = await rawServer((response) => response.write(textStream('Hi.')));
  expect((await clientOf(server).ask()).reply.message.content).toBe('Hi.');
});

test('the wait doubles from 250 ms to 30 s', () => {
  const schedule = new RetrySchedule({ firstDelayMs: 250, maxDelayMs: 30_000 }, Infinity);
  for (const most of [250, 500, 1000, 2000, 4000, 8000, 16_000, 30_000, 30_000]) {
    const delay = schedule.next({ cause: 'transient' });
    expect(delay).toBeLessThanOrEqual(most);
    expect(delay).toBeGreaterThanOrEqual(most * 0.8);
  }
});

test.each([
  [{ cause: 'transient' }, false],
  [{ cause: 'transient', status: 503 }, true],
  [{ cause: 'transient', retryAfterMs: 30_000 }, true],
  [{ cause: 'rate-limit' }, true],
])('an endpoint that has never replied is waited for only if it is busy: %j', (fault, waits) => {
  const schedule = new RetrySchedule({ firstDelayMs: 60_000, maxDelayMs: 60_000 }, 900_000, true);
  expect(schedule.next(fault) > 20_000).toBe(waits);
});

test('a long Retry-After is obeyed, and can be interrupted', async () => {
  const { ask, retries } = clientOf(
    await strictServer([error(429, 'Later.', { 'retry-after': '600' })]),
  );
  const controller = new AbortController();
  const completion = ask({ signal: controller.signal, patienceMs: Infinity });
  await waitFor(() => retries.length);
  controller.abort();
  expect([retries[0].delayMs, (await completion).failure.kind]).toEqual([600_000, 'aborted']);
});

test('a wait that outlasts patience is not begun', async () => {
  const { ask } = clientOf(await strictServer([error(429, 'Later.', { 'retry-after': '7200' })]));
  expect((await ask()).failure).toMatchObject({
    kind: 'unavailable',
    rateLimited: true,
    message: expect.stringContaining('2h'),
  });
});

test('an interrupt in mid-stream gives no reply, and hangs up', async () => {
  let hungUp = false;
  const server = await rawServer((response) =>
    response.on('close', () => (hungUp = true)).write(chunk({ content: 'Th' })),
  );
  const controller = new AbortController();
  const completion = await clientOf(server).ask({
    signal: controller.signal,
    onDelta: () => controller.abort(),
  });
  expect(completion.failure.kind).toBe('aborted');
  await waitFor(() => hungUp);
});

test('a dead endpoint is named once patience runs out', async () => {
  const server = await strictServer([]);
  await server.close();
  const { failure } = await clientOf(server, { settings: { provider: 'vllm' } }).ask({
    patienceMs: 20,
  });
  expect(failure.kind).toBe('unavailable');
  expect(failure.message).toContain(
    `vLLM at ${new URL(server.url).host} failed: connection refused`,
  );
});

test('https to a plain server is not retried', async () => {
  const server = await strictServer([]);
  const { failure } = await clientOf({ url: server.url.replace('http', 'https') }).ask();
  expect(failure).toMatchObject({
    kind: 'rejected',
    message: expect.stringContaining('try http://'),
  });
});

test('a call that the server threw away is sampled again, three times', async () => {
  const server = await strictServer(() => ({
    error: { status: 400, body: { error: { code: 'tool_use_failed' } } },
  }));
  expect((await clientOf(server).ask()).failure.kind).toBe('rejected');
  expect(server.requests).toHaveLength(4);
});

test("LM Studio's empty streams are an overflow", async () => {
  const { ask } = clientOf(await strictServer(() => ({ raw: '' })), {
    settings: { provider: 'lmstudio' },
  });
  expect((await ask()).failure.kind).toBe('overflow');
});

test('a key and control codes that the server quotes are blanked', async () => {
  const server = await strictServer([
    error(500, `Hm, ${KEY}`),
    error(401, `\x1b[2JBad key ${KEY}`),
  ]);
  const { ask, retries } = clientOf(server, { env: { OPENAI_API_KEY: KEY } });
  const { failure } = await ask();
  expect(failure.message).toContain(': Bad key [redacted]. Check OPENAI_API_KEY.');
  expect(JSON.stringify([failure, retries])).not.toContain(KEY);
});

test('a redirect is reported and not followed', async () => {
  const elsewhere = await rawServer((response) => response.end(textStream('Hi.')));
  const server = await rawServer((response) =>
    response.writeHead(307, { location: elsewhere.url }).end(),
  );
  const { failure } = await clientOf(server, { env: { OPENAI_API_KEY: KEY } }).ask();
  expect(failure.message).toContain(`redirects to ${elsewhere.url}`);
  expect(elsewhere.seen).toEqual([]);
});

test('steps leave no listener on the signal of the run', async () => {
  const { ask } = clientOf(await strictServer([error(500), 'One.', 'Two.']));
  const { signal } = new AbortController();
  await ask({ signal });
  await ask({ signal });
  expect(getEventListeners(signal, 'abort')).toEqual([]);
});

test('a reply that never ends is refused at the size limit', async () => {
  const filler = `: ${'x'.repeat(2 ** 16)}\n`;
  const server = await rawServer((response) => {
    const fill = () => response.write(filler);
    response.on('drain', fill);
    fill();
  });
  const { failure } = await clientOf(server).ask({ patienceMs: 0 });
  expect(failure).toMatchObject({ kind: 'rejected', message: expect.stringContaining('256 MB') });
});
