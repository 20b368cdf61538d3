import { expect, test } from '@jest/globals';
import { runRecallTool } from '../../src/index.js';
import {
  allOf,
  did,
  drive,
  edit,
  expectWellFormed,
  read,
  reply,
  session,
  setUp,
  steps,
  user,
} from './fixtures.js';

const NEXT = 'Now write the changelog.';
const EARLIER = /billing|ledger\.ts|Old step|tabs|Notes number 1\./;

/** A first task that has left a summary, a plan, a file and a rule, and then the next task. */
async function secondTask(options = {}, source?) {
  const { compactor, requests } = setUp(options);
  const history = [
    ...session(30),
    user('Use tabs.'),
    ...did('update_plan', { plan: [{ step: 'Old step', status: 'pending' }] }, 'Plan updated.'),
    ...read('ledger', 30),
    ...edit('ledger', 'x'),
    reply('Done.'),
  ];
  await compactor.compact(history);
  const from = history.push(user(NEXT, source)) - 1;
  return { compactor, requests, history, from };
}

test.each([
  ['layered', undefined],
  ['layered', 'nudge'],
  ['loop-slice', undefined],
  ['loop-slice', 'commander'],
])('under %s, nothing before `from` is sent again (source %s)', async (strategy, source) => {
  const { compactor, requests, history, from } = await secondTask({ strategy }, source);
  const asked = requests.length;
  const first = await compactor.prepare(history, { from });
  expect(first.messages.map(({ role }) => role)).toEqual(['system', 'user']);
  expect((await compactor.compact(history, { keep: { tokens: 0 } })).messages).toEqual(
    first.messages,
  );
  expect([first.compaction, requests.length]).toEqual([undefined, asked]);

  history.push(...edit('ledger2', 'y'));
  const results = await drive(compactor, history, 90, 300, { from });
  results.push(await compactor.compact(history, { keep: { tokens: 500 } }));
  expect(compactor.describe(history).summary).toMatch(/Files changed: src\/ledger2.ts \(\d+\)\n/);
  for (const { messages } of [...results, ...requests.slice(asked)]) {
    expect(allOf(messages)).toContain(NEXT);
    expect(allOf(messages)).not.toMatch(EARLIER);
  }
  for (const { messages } of results) expectWellFormed(messages);
  expect(runRecallTool(history, { query: 'billing' })).toContain('[id 1, user');
});

test('`from` is saved with the state, before a compaction and after', async () => {
  const { compactor, history, from } = await secondTask();
  for (const count of [1, 90]) {
    const { messages } = (await drive(compactor, history, count, 300, { from })).at(-1);
    for (const options of [{}, { from }]) {
      const restored = setUp({ state: JSON.parse(JSON.stringify(compactor)) });
      expect((await restored.compactor.prepare(history, options)).messages).toEqual(messages);
      expect(restored.requests).toEqual([]);
    }
  }
});

test('`describe` tells of a fresh start without making it', async () => {
  const { compactor, history, from } = await secondTask();
  expect(compactor.describe(history, { from }).summary).toBeUndefined();
  expect(compactor.describe(history).summary).toContain('Notes number');
});

test.each([-1, 1.5, 99, '2'])('`from: %j` is refused', async (from) => {
  await expect(setUp().compactor.prepare(session(1), { from })).rejects.toThrow(
    'from must be an index from 0 to 4',
  );
});

test('an edited history keeps its summary only if the caller accepts the edits', async () => {
  const { compactor } = setUp();
  const history = [...session(30), ...read('a', 30), ...steps(3, 300, 30), ...edit('a', 'x')];
  await compactor.compact(history);
  const restored = () => setUp({ state: compactor.toJSON() });
  const lost = user('Lost.', 'nudge');

  for (let id = 2; id < history.length - 2; id += 2) {
    const edited = history.toSpliced(id, 2, lost, lost);
    expect(restored().compactor.describe(edited).summary).toBeUndefined();
    const { compactor: accepting, requests } = restored();
    expect(accepting.acceptEdits(edited)).toBe(true);
    const { messages } = await accepting.prepare(edited);
    expectWellFormed(messages);
    expect([allOf(messages).includes('Notes number'), requests]).toEqual([true, []]);
    expect(accepting.describe(history).summary).toBeUndefined();
  }
  expect(restored().compactor.acceptEdits(history.slice(0, 20))).toBe(false);
  expect(restored().compactor.acceptEdits([history[0], reply('Hi.'), ...history.slice(1)])).toBe(
    false,
  );
});
