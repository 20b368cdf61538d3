import { expect, test } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { countRequest } from '../../src/index.js';
import {
  drive,
  edit,
  expectWellFormed,
  MODEL,
  prose,
  reply,
  session,
  setUp,
  step,
  steps,
  system,
  TASK,
  textOf,
  user,
} from './fixtures.js';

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

test('a state of version 1 restores with no repeated summary, and its record is then made whole', async () => {
  const state = JSON.parse(readFileSync(new URL('state-version-1.json', import.meta.url), 'utf8'));
  const history = [...session(5), ...edit('a', prose(200)), ...steps(90, 300, 5)];
  const { compactor, requests } = setUp({ state });
  const { messages, compaction } = await compactor.prepare(history);

  expectWellFormed(messages);
  expect([state.version, compaction, requests]).toEqual([1, undefined, []]);
  expect(textOf(messages)).toContain('Notes of version 1.');
  await compactor.compact([...history, ...steps(9, 300, 95)]);
  expect(textOf(requests[0].messages)).toContain('Notes of version 1.');
  expect(compactor.describe([...history, ...steps(9, 300, 95)]).summary).toContain(
    'Files changed: src/a.ts (12)',
  );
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
  [
    'one folded message replaced',
    ({ history }) => history.with(5, { ...history[5], content: 'no' }),
  ],
  ['one folded message edited', ({ history }) => ((history[5].content = 'no'), history)],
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

test.each([
  ['a part', (history) => (history[0].content[0].text = prose(500))],
  ['arguments', (history) => (history[1].tool_calls[0].function.arguments = prose(500))],
  ['a name', (history) => (history[0].name = 'Ada')],
])('%s edited in place is counted again', async (_kind, edit) => {
  const { compactor } = setUp();
  const history = [user([{ type: 'text', text: TASK }]), ...steps(10)];
  await compactor.prepare(history);
  edit(history);
  const { messages, tokens } = await compactor.prepare(history);
  expect(tokens).toBe(countRequest({ model: MODEL, messages }));
});

test.each([
  ['text', (text) => text],
  ['parts', (text) => [{ type: 'text', text }]],
])("outputs fed back in keep one summary, and the user's words as %s", async (_kind, wrap) => {
  const { compactor } = setUp();
  let history = [...session(8), reply('Done.'), user(wrap('Now the docs.'))];
  for (let round = 1; round <= 4; round++) {
    history = (await compactor.compact([...history, ...steps(8, 300, 10 * round)])).messages;
    expectWellFormed(history);
    expect(
      textOf(history).match(/<summary>|Notes number \d|user's message|Now the docs|vendor/g),
    ).toEqual(['vendor', "user's message", 'Now the docs', '<summary>', `Notes number ${round}`]);
  }
});

test('a summary that was fed back in is kept when no new narrative is written', async () => {
  const { messages } = await compactedRun();
  const { compactor } = setUp({ summarize: undefined });
  const next = await compactor.compact([...messages, ...steps(8, 300, 20)]);
  expect(textOf(next.messages).match(/<summary>|Notes number 1/g)).toHaveLength(2);
});

test('a summary that was fed back in and clipped is still merged', async () => {
  const { messages } = await compactedRun();
  const at = messages.findIndex(({ content }) => content?.startsWith('<summary>'));
  const content = messages[at].content.replace(
    '</summary>',
    '[… 90 characters clipped …]\nAnd the docs.',
  );
  const history = [...messages.with(at, user(content)), ...steps(8, 300, 20)];
  const next = await setUp().compactor.compact(history);
  expect(
    textOf(next.messages)
      .match(/<summary>|And the docs/g)
      .sort(),
  ).toEqual(['<summary>', 'And the docs']);
});

test('overlapping calls pay for one summary, and each answers for its own history', async () => {
  const { compactor, requests } = setUp();
  const history = session(12);
  const [first, second] = await Promise.all([
    compactor.compact(history),
    compactor.prepare([...history, ...step(12)]),
  ]);
  expect(second.messages).toEqual([...first.messages, ...step(12)]);
  expect(requests).toHaveLength(1);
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
  expect(() => setUp({ state: { ...state, version: 3 } })).toThrow(/version 3/);
  expect(() => setUp({ state: 'text' })).toThrow(/toJSON/);
  state.compacted.plan.pinned = [999];
  expect(() => setUp({ state })).toThrow(/state.compacted is not valid/);
  state.compacted.plan.folded = -1;
  expect(() => setUp({ state })).toThrow(/state.compacted.plan.folded is not valid/);
});

test.each([
  ['replaced', edit('new', 'x'), 'src/early.ts (2), src/new.ts (28)'],
  ['taken back', [], 'src/early.ts (2)'],
])('a step that was recorded and then %s leaves the next record', async (_kind, others, files) => {
  const before = [...session(0), ...edit('early', 'x'), ...steps(12)];
  const first = setUp().compactor;
  await first.compact([...before, ...edit('old', 'x')]);
  const { compactor, requests } = setUp({ state: first.toJSON() });
  const history = [...before, ...others, ...steps(9, 300, 12)];
  await compactor.compact(history);
  expect(textOf(requests[0].messages)).toContain('Notes number 1.');
  expect(compactor.describe(history).summary).toContain(`Files changed: ${files}\n`);
});
