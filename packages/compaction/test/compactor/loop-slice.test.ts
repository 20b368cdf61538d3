import { expect, test } from '@jest/globals';
import { extractLatestToolLoop, selectPromptSource } from '../../src/index.js';
import {
  call,
  calling,
  deepFreeze,
  expectWellFormed,
  reply,
  result,
  session,
  setUp,
  step,
  TASK,
  textOf,
  user,
} from './fixtures.js';

const slicer = () => setUp({ strategy: 'loop-slice' });

test('the source is the latest message of the highest rank', () => {
  const history = ['direct', 'commander', 'swarm', 'nudge'].flatMap((source) => [
    user('old', source),
    user('new', source),
  ]);
  for (const from of [0, 2, 4, 6]) {
    expect(selectPromptSource(deepFreeze(history.slice(from)))).toBe(history[from + 1]);
  }
  expect(selectPromptSource([user('plain'), user('later', 'commander')]).content).toBe('plain');
  expect(selectPromptSource([reply('alone')])).toBeUndefined();
});

test('the latest tool loop is the last call with its own results', () => {
  const loop = [calling(call('a'), call('b')), result('a', '1'), result('b', '2')];
  const history = [...session(2), ...loop, result('stray', '3'), reply('Done.'), user('Thanks.')];
  expect(extractLatestToolLoop(deepFreeze(history))).toEqual(loop);
  expect(extractLatestToolLoop(session(0))).toEqual([]);
});

test('the prompt is the system prompt, the source and the latest loop', async () => {
  const { compactor, requests } = slicer();
  const history = session(100);
  const { messages, compaction } = await compactor.prepare(history);
  expect(messages).toEqual([...history.slice(0, 2), ...history.slice(-2)]);
  expect([compaction, requests]).toEqual([undefined, []]);
});

test.each(['commander', 'swarm', 'nudge'])(
  'a newer %s message is delivered once',
  async (source) => {
    const { compactor } = slicer();
    const history = [...session(3), reply('Done.'), user('Mind the tests.', source)];
    const first = (await compactor.prepare(history)).messages;
    expectWellFormed(first);
    expect(first.at(-1).content).toContain('Mind the tests.');

    const second = (await compactor.prepare([...history, ...step(3)])).messages;
    expect(textOf(second)).toContain(TASK);
    expect(textOf(second)).not.toContain('Mind the tests.');
  },
);

test('a new direct message comes after the loop that it follows', async () => {
  const history = [...session(3), reply('Shall I go on?'), user('Yes.')];
  const { messages } = await slicer().compactor.prepare(history);
  expect(messages.slice(2)).toEqual(history.slice(-4));
  expect(messages[1].role).toBe('user');
});

test('a loop that exceeds the window is clipped', async () => {
  const { messages, tokens } = await slicer().compactor.prepare([
    ...session(3),
    ...step(3, 20_000),
  ]);
  expect(messages).toHaveLength(4);
  expect(messages[3].content).toMatch(/^start of 3[^]*recall id 9[^]*end of 3\.$/);
  expect(tokens).toBeLessThan(4000);
});
