import { expect, test } from '@jest/globals';
import { drive, session, setUp, steps, system, textOf, user } from './fixtures.js';

async function compactedRun() {
  const run = setUp();
  const history = session(12);
  const { messages } = await run.compactor.compact(history);
  return { ...run, history, messages, state: JSON.parse(JSON.stringify(run.compactor)) };
}

test('a restored compactor goes on with a longer history, and repeats no summary', async () => {
  const { history, messages, state } = await compactedRun();
  const { compactor, requests } = setUp({ state });
  const more = steps(3, 300, 12);
  const resumed = await compactor.prepare(structuredClone([...history, ...more]));
  expect(resumed.messages).toEqual([...messages, ...more]);
  expect(requests).toHaveLength(0);
});

test('another model with a smaller window keeps the summary and drops the calibration', async () => {
  const { compactor, history } = await compactedRun();
  compactor.observeUsage(3000);
  const other = setUp({ state: compactor.toJSON(), model: 'gpt-4', contextWindow: 1000 });
  const { messages, tokens, exact } = await other.compactor.prepare(history);
  expect(textOf(messages)).toContain('Notes number 1.');
  expect(exact).toBe(true);
  expect(tokens).toBeLessThanOrEqual(900);
});

test('a changed system prompt alone does not make a history new', async () => {
  const { compactor, history, messages } = await compactedRun();
  const today = system('Today is Friday.');
  const prepared = await compactor.prepare([today, ...history.slice(1)]);
  expect(prepared.messages).toEqual([today, ...messages.slice(1)]);
});

test.each([
  ['another task', ({ history }) => history.with(1, user('Something else.'))],
  ['a shorter history', ({ history }) => history.slice(0, 6)],
  ['an earlier output', ({ messages }) => messages],
  [
    'a copy that differs in a folded step',
    ({ history }) => structuredClone(history).with(3, { ...history[3], content: 'no' }),
  ],
])('%s is treated as new', async (_kind, make) => {
  const run = await compactedRun();
  const other = make(run);
  expect((await run.compactor.prepare(other)).messages).toEqual(other);
});

test('describing another history forgets nothing', async () => {
  const { compactor, history, messages } = await compactedRun();
  expect(compactor.describe([user('Hello.')]).summary).toBeUndefined();
  expect((await compactor.prepare(history)).messages).toEqual(messages);
});

test('a recent message that was replaced, edited in place or taken back is noticed', async () => {
  const { compactor, history } = await compactedRun();
  history.push(user('First wording.'));
  const { tokens } = await compactor.prepare(history);
  history.at(-1).content += ' And more.';
  expect((await compactor.prepare(history)).tokens).toBe(tokens + 3);
  history.splice(-1, 1, user('Second wording.'));
  expect((await compactor.prepare(history)).messages.at(-1)).toEqual(user('Second wording.'));
  history.pop();
  expect(textOf((await compactor.prepare(history)).messages)).toMatch(
    /Notes number 1[^]*end of 11\.$/,
  );
});

test('the state does not grow with the history', async () => {
  const { compactor } = setUp({ contextWindow: 4000 });
  const history = session(0);
  await drive(compactor, history, 100, 100);
  const early = JSON.stringify(compactor).length;
  await drive(compactor, history, 900, 100);
  expect(JSON.stringify(compactor).length).toBeLessThan(1.3 * early);
});

test('a state that is damaged or from a later release is refused, with the cause', async () => {
  const { state } = await compactedRun();
  expect(() => setUp({ state: { ...state, version: 2 } })).toThrow(/version 2/);
  expect(() => setUp({ state: 'text' })).toThrow(/toJSON/);
  state.compacted.plan.pinned = [999];
  expect(() => setUp({ state })).toThrow(/state.compacted is not valid/);
  state.compacted.plan.folded = -1;
  expect(() => setUp({ state })).toThrow(/state.compacted.plan.folded is not valid/);
});
