import { expect, test } from '@jest/globals';
import { countRequest, SessionCompactor } from '../../src/index.js';
import {
  call,
  calling,
  drive,
  MODEL,
  prose,
  result,
  session,
  setUp,
  steps,
  system,
  TASK,
  textOf,
  user,
} from './fixtures.js';

test('a short history goes through as it is, with an estimate that is close', async () => {
  const history = [...session(2, 100), { ...user('And the docs.'), cache_control: 'on' }];
  const { messages, tokens, ...rest } = await setUp().compactor.prepare(history);
  expect(messages).toEqual(history);
  expect(rest).toEqual({ exact: false, level: 'none' });
  expect(tokens / countRequest({ model: MODEL, messages })).toBeCloseTo(1, 0.5);
});

test.each([
  ['Chinese', '把账单模块迁移到新的账本。'.repeat(20)],
  ['Thai', 'สวัสดีครับยินดีต้อนรับ'.repeat(20)],
  ['emoji', '🦖'.repeat(100)],
  ['base64', Buffer.from(prose(100)).toString('base64')],
])('%s is counted even in a short history', async (_kind, text) => {
  const messages = [user(text)];
  const { tokens, exact } = await setUp().compactor.prepare(messages);
  expect([tokens, exact]).toEqual([countRequest({ model: MODEL, messages }), true]);
});

test('joined messages keep the fields of both', async () => {
  const { messages } = await setUp().compactor.prepare([
    { ...user('A'), a: 1 },
    { ...user('B'), b: 2 },
  ]);
  expect(messages).toEqual([{ ...user('A\n\nB'), a: 1, b: 2 }]);
});

test.each([
  [user([null]), /history\[1\]\.content/],
  [user(['text']), /history\[1\]\.content/],
  [calling(null), /history\[1\]\.tool_calls/],
  [calling({ id: 'a', function: { name: 'f', arguments: {} } }), /arguments as strings/],
])('the malformed message %j is named, and a later call works', async (message, cause) => {
  const { compactor } = setUp();
  await expect(compactor.prepare([system(), message])).rejects.toThrow(cause);
  expect((await compactor.prepare(session(1))).messages).toEqual(session(1));
});

test('options of the wrong type are named', async () => {
  expect(() => new SessionCompactor(undefined)).toThrow('model must be');
  expect(() => setUp({ auto: 'false' })).toThrow('auto must be');
  await expect(setUp().compactor.prepare([], { tools: {} })).rejects.toThrow('tools must be');
  const { compaction } = await setUp({ summarize: async () => 'Notes.' }).compactor.compact(
    session(9),
  );
  expect(compaction.narrativeError).toContain('{ text }');
});

test.each([
  [{}, 5900, 'none'],
  [{}, 6000, 'warning'],
  [{}, 7200, 'critical'],
  [{}, 20_000, 'critical'],
  [{ warningAt: 0.5, criticalAt: 0.6 }, 4000, 'warning'],
  [{ warningAt: 0.5, criticalAt: 0.6 }, 4800, 'critical'],
  [{ replyTokens: 3000 }, 5000, 'critical'],
])(
  'with auto off and %j, %i tokens are reported as %s and left alone',
  async (options, size, level) => {
    const history = session(1, size);
    const prepared = await setUp({ ...options, auto: false }).compactor.prepare(history);
    expect(prepared).toEqual({ messages: history, tokens: expect.any(Number), exact: true, level });
  },
);

test('a warning compacts only if that frees enough', async () => {
  const stuck = [system(prose(5800)), user(TASK), ...steps(2, 150)];
  expect(await setUp().compactor.prepare(stuck)).toMatchObject({
    messages: stuck,
    level: 'warning',
  });
  const { compaction, level } = await setUp().compactor.prepare(session(19));
  expect([compaction.reason, level]).toEqual(['warning', 'none']);
});

test('critical compacts deeper than a warning', async () => {
  const history = session(19);
  const warning = await setUp().compactor.prepare(history);
  const critical = await setUp({ criticalAt: 0.75 }).compactor.prepare(history);
  expect(critical.compaction.reason).toBe('critical');
  expect(critical.tokens).toBeLessThan(warning.tokens);
});

test('old outputs go first, in one batch, and their calls stay', async () => {
  const { compactor, requests } = setUp();
  const history = session(6, 1000);
  const { messages, tokens, compaction } = await compactor.prepare(history);

  expect(requests).toHaveLength(0);
  expect(messages.filter(({ role }) => role !== 'tool')).toEqual(
    history.filter(({ role }) => role !== 'tool'),
  );
  expect(messages[3].content).toBe('[Output set aside: recall id 3. make s0 → 102 lines]');
  expect(messages.at(-1)).toBe(history.at(-1));
  expect(compaction).toEqual({
    reason: 'warning',
    tokensBefore: countRequest({ model: MODEL, messages: history }),
    tokensAfter: tokens,
    messagesRemoved: 0,
    outputsSetAside: 5,
    narrative: 'unneeded',
    durationMs: expect.any(Number),
  });
});

test('a script that the agent wrote outlasts the steps around it', async () => {
  const script = calling(call('w', { path: 'check.py', text: prose(200) }, 'write_file'));
  const history = [...session(5), script, result('w', 'ok'), ...steps(90, 300, 5)];
  const { messages } = await setUp().compactor.prepare(history);
  expect(messages).toContain(script);
  expect(messages).not.toContain(history[14]);
});

test('compactions land well under the trigger, and between them the prompt only grows', async () => {
  const results = await drive(setUp().compactor, session(0), 120);
  results.slice(1).forEach(({ messages, tokens, compaction }, i) => {
    if (compaction) expect(tokens).toBeLessThan(0.45 * 8000);
    else expect(messages.slice(0, -2)).toEqual(results[i].messages);
  });
  expect(results.filter(({ compaction }) => compaction).length).toBeLessThan(12);
});

test('`compact` with nothing to fold reports no compaction', async () => {
  const { compactor, requests } = setUp();
  expect(await compactor.compact(session(1))).not.toHaveProperty('compaction');
  expect((await compactor.compact([])).messages).toEqual([]);
  expect(requests).toHaveLength(0);
});

test('`describe` says what fills the window, and compacts nothing', async () => {
  const { compactor } = setUp();
  const tools = [{ type: 'function', function: { name: 'bash', description: prose(100) } }];
  const history = session(9);
  await compactor.compact(history, { tools });
  history.push(...steps(6, 1000, 9));
  expect(compactor.describe(history, { tools }).level).toBe('warning');

  const { tokens, messages } = await compactor.prepare(history, { tools });
  const { parts, summary, ...rest } = compactor.describe(history, { tools });
  expect(rest).toEqual({ tokens, exact: true, level: 'none', contextWindow: 8000 });
  expect(Object.values(parts).reduce((a, b) => a + b)).toBe(tokens);
  expect(Math.min(...Object.values(parts))).toBeGreaterThan(5);
  expect(parts.recent).toBeGreaterThan(1000);
  expect(summary).toContain('Notes number 1.');
  expect(textOf(messages)).toContain(summary);
});

test.each([
  [{ contextWindow: NaN }, /contextWindow must be a number/],
  [{ model: undefined }, /model must be a string/],
  [{ warningAt: 75 }, /warningAt must be a number from 0.01 to 1/],
  [{ warningAt: 0.8, criticalAt: 0.7 }, /criticalAt must be a number from 0.8/],
  [{ keepTools: 'skill' }, /keepTools must be an array/],
  [{ effectsOf: {} }, /effectsOf must be a function/],
  [{ strategy: 'sliding' }, /"layered" or "loop-slice"/],
])('the options %j are refused by name', (options, message) => {
  expect(() => new SessionCompactor({ model: MODEL, contextWindow: 8000, ...options })).toThrow(
    message,
  );
});

test.each([
  ['text', /must be an array/],
  [[user('a'), null], /history\[1\] is not a chat message/],
  [[user(7)], /history\[0\].content must be/],
])('the history %j is refused by name', async (history, message) => {
  await expect(setUp().compactor.prepare(history)).rejects.toThrow(message);
});
