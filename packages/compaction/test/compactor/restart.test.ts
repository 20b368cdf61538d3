import { describe, expect, test } from '@jest/globals';
import {
  call,
  calling,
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

const loop = (times) =>
  Array.from({ length: times }, (_, i) => [
    calling(call(`loop${i}`, { command: 'npm run migrate' })),
    result(`loop${i}`, 'relation is locked\nexit code 1'),
  ]).flat();

const resultIds = (messages) => messages.flatMap(({ tool_call_id: id }) => id ?? []);

describe.each(['layered', 'loop-slice'])('a restart under %s', (strategy) => {
  const start = () => setUp({ strategy, auto: false, contextWindow: 16_000 });

  test("keeps the user's words and the last whole steps within the budget", async () => {
    const { compactor } = start();
    const history = session(60);
    const { messages, compaction } = await compactor.compact(history, { keep: { tokens: 1100 } });

    expectWellFormed(messages);
    expect(messages[1]).toEqual(user(TASK));
    expect(messages.slice(4)).toEqual(history.slice(-6));
    expect(compaction).toMatchObject({
      reason: 'manual',
      narrative: 'written',
      messagesRemoved: 114,
    });
    expect((await compactor.prepare(history)).messages).toEqual(messages);
  });

  test('leaves the looping steps out, and tells of them', async () => {
    const { compactor, requests, settings } = start();
    const history = [...session(10), ...loop(5)];
    const { messages } = await compactor.compact(history, { keep: { tokens: 700, before: 22 } });

    expect(resultIds(messages)).toEqual(['s8', 's9']);
    expect(resultIds(requests[0].messages)).toContain('loop4');
    expect(textOf(messages)).toContain('npm run migrate → exit 1: relation is locked (5 times)');

    history.push(...step(10));
    const restored = setUp({ ...settings, state: compactor.toJSON() }).compactor;
    const next = (await restored.prepare(history)).messages;
    expect(resultIds(next)).toEqual(strategy === 'layered' ? ['s8', 's9', 's10'] : ['s10']);
    expect(textOf(next)).toContain('Notes number 1.');
  });

  test('keeps what the user said among the looping steps', async () => {
    const history = [...session(10), ...loop(2), user('Use the staging database.'), ...loop(2)];
    const { messages } = await start().compactor.compact(history, {
      keep: { tokens: 700, before: 22 },
    });
    expectWellFormed(messages);
    expect(messages.at(-1).content).toMatch(/<\/summary>\s+.*26:\]\nUse the staging database\.$/);
  });

  test('a second time does not bring back the first loop', async () => {
    const { compactor } = start();
    const history = [...session(10), ...loop(3)];
    await compactor.compact(history, { keep: { tokens: 700, before: 22 } });
    const before = history.push(...step(10));
    history.push(...loop(3));
    const { messages } = await compactor.compact(history, { keep: { tokens: 700, before } });
    expect(resultIds(messages)).toEqual(['s9', 's10']);
  });

  test('after idle replies ends on something to answer', async () => {
    const history = [...session(3), reply('Done.'), user('Not yet.', 'nudge'), reply('Done!')];
    const { messages } = await start().compactor.compact(history, {
      keep: { tokens: 400, before: 9 },
    });
    expect(messages.slice(-2).map(({ role }) => role)).toEqual(['assistant', 'user']);
    expect(textOf(messages)).not.toContain('Not yet.');
  });
});
