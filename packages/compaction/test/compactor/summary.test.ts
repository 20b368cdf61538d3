import { describe, expect, test } from '@jest/globals';
import { countRequest } from '../../src/index.js';
import {
  did,
  drive,
  expectWellFormed,
  MODEL,
  prose,
  reply,
  session,
  setUp,
  step,
  steps,
  TASK,
  textOf,
} from './fixtures.js';

const tools = [{ type: 'function', function: { name: 'bash' } }];

test('the request is the previous prompt, unchanged and with its tools, then an instruction', async () => {
  const { compactor, requests } = setUp();
  const results = await drive(compactor, session(0), 150, 300, { tools });
  const folds = results.flatMap(({ compaction }, i) =>
    compaction?.narrative === 'written' ? i : [],
  );

  expect(folds.length).toBeGreaterThan(1);
  folds.forEach((at, n) => {
    const previous = results[at - 1].messages;
    expect(requests[n].messages.slice(0, previous.length)).toEqual(previous);
    expect(requests[n].tools).toEqual(tools);
    expect(requests[n].messages.at(-1).content).toMatch(
      /Done:.*\nIn progress:.*\nBlocked:.*\nDecisions:.*\nFailed attempts:.*\nNext:/,
    );
    expectWellFormed(requests[n].messages);
  });
  expect(textOf(requests[1].messages)).toContain('Notes number 1.');
});

test('`focus` reaches the summariser', async () => {
  const { compactor, requests } = setUp();
  await compactor.compact(session(9), { focus: 'the schema change' });
  expect(requests[0].messages.at(-1).content).toContain('the schema change');
});

test.each([
  ['the window', { contextWindow: 8000 }, 8000],
  ["the summary model's window", { contextWindow: 200_000, summaryWindow: 4000 }, 4000],
])(
  'a span larger than %s is summarised in parts, none left out',
  async (_kind, options, window) => {
    const { compactor, requests } = setUp(options);
    const { messages } = await compactor.compact(session(100));

    const seen = textOf([...requests.flatMap((request) => request.messages), ...messages]);
    for (let n = 0; n < 100; n++) expect(seen).toContain(`end of ${n}.`);
    requests.forEach(({ messages, maxTokens }, n) => {
      expect(countRequest({ model: MODEL, messages }) + maxTokens).toBeLessThanOrEqual(window);
      expect(textOf(messages)).toContain(TASK);
      if (n > 0) expect(textOf(messages)).toContain(`Notes number ${n}.`);
    });
    expect(textOf(messages)).toContain(`Notes number ${requests.length}.`);
  },
);

describe.each([
  ['throws', () => Promise.reject(new Error('FAULT 503')), /failed: FAULT 503/],
  ['throws at once', () => JSON.parse('FAULT'), /failed/],
  ['hangs', () => new Promise(() => {}), /no reply in 20 ms/],
  ['returns nothing', async () => undefined, /empty/],
  ['returns only its reasoning', async () => ({ text: '<think>FAULT</think>\n' }), /empty/],
  ['is cut off', async () => ({ text: 'FAULT', truncated: true }), /cut off/],
  ['returns more than it was given', async () => ({ text: `FAULT ${prose(9000)}` }), /too long/],
])('a summariser that %s', (_kind, summarize, why) => {
  test('leaves the record to stand alone, and the result says why', async () => {
    const { compactor } = setUp({ summarize, summaryTimeoutMs: 20 });
    const { messages, compaction } = await compactor.compact(session(12));
    expect(compaction).toMatchObject({
      narrative: 'failed',
      narrativeError: expect.stringMatching(why),
    });
    expect(textOf(messages)).toContain('make s9');
    expect(textOf(messages)).not.toContain('FAULT');
  });
});

test('a failing summariser is tried ever more rarely, and the last narrative is kept', async () => {
  let calls = 0;
  const summarize = async () => ({ text: calls++ === 0 ? 'The only notes.' : '' });
  const { compactor } = setUp({ contextWindow: 2000, summarize });
  const results = await drive(compactor, session(0), 300);

  const folds = results.filter(({ compaction }) => compaction?.messagesRemoved > 0);
  expect(calls).toBeGreaterThan(2);
  expect(calls).toBeLessThan(folds.length / 2);
  expect(textOf(results.at(-1).messages)).toContain('The only notes.');
});

test('an abort rejects, reaches the summariser and leaves the compactor as it was', async () => {
  const controller = new AbortController();
  let signal;
  const summarize = (request) => {
    ({ signal } = request);
    controller.abort(new Error('stop'));
    return new Promise(() => {});
  };
  const { compactor } = setUp({ summarize });
  const before = compactor.toJSON();
  await expect(compactor.compact(session(12), { signal: controller.signal })).rejects.toThrow(
    'stop',
  );
  expect(signal.aborted).toBe(true);
  expect(compactor.toJSON()).toEqual(before);
});

test('messages appended while the summariser works are sent by the next call', async () => {
  const history = session(12);
  const summarize = async () => (history.push(...steps(1, 10, 99)), { text: 'Notes.' });
  const { compactor } = setUp({ summarize });
  const first = await compactor.compact(history);
  const second = await compactor.prepare(history);
  expect(second.messages).toEqual([...first.messages, ...history.slice(-2)]);
});

test('the record lists files, and commands with how they ended', async () => {
  const history = [
    ...session(0),
    ...did('read_file', { path: 'src/ledger.ts' }, prose(100)),
    ...did('edit_file', { path: 'src/billing.ts', old: 'a', new: 'b' }, 'Edited.'),
    ...did('edit_file', { path: 'src/missing.ts' }, 'Error: no such file'),
    ...did('bash', { command: 'echo hi > notes.md && cat README.md' }, 'Hello\n[exit code 0]'),
    ...did('bash', { command: 'npm test' }, '2 tests failed\n[exit code 1]'),
    ...did('bash', { command: 'npm test' }, '2 tests failed\n[exit code 1]'),
  ];
  const { compactor } = setUp({ contextWindow: 32_000, summarize: undefined });
  const { compaction } = await compactor.compact(history, { keep: { tokens: 0 } });

  expect(compaction).toMatchObject({ narrative: 'skipped', messagesRemoved: 12 });
  expect(compactor.describe(history).summary.split('\n').slice(2, 8)).toEqual([
    'Files changed: src/billing.ts (4), notes.md (8)',
    'Files read: src/ledger.ts (3), README.md (9)',
    'Latest commands:',
    '7: edit_file src/missing.ts → Error: no such file',
    '9: echo hi > notes.md && cat README.md → exit 0',
    '13: npm test → exit 1: 2 tests failed (2 times)',
  ]);
});

test('a request that ends on two joined replies has the results of their calls', async () => {
  const { compactor, requests } = setUp({ contextWindow: 16_000 });
  await compactor.compact([...session(0), reply(prose(1200)), ...step(0, 2700)]);
  expectWellFormed(requests[0].messages);
});
