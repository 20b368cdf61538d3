import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { ContextOverflowError, countRequest, SessionCompactor } from '../../src/index.js';
import {
  call,
  calling,
  deepFreeze,
  expectWellFormed,
  MODEL,
  prose,
  reply,
  result,
  system,
  TASK,
  textOf,
  user,
} from './fixtures.js';

const text = fc
  .tuple(
    fc.constantFrom(
      prose(10),
      '压缩历史记录。',
      '😀 ',
      'src/app_main.ts:12 "x"\n',
      '<|endoftext|>',
    ),
    fc.constantFrom(0, 1, 1, 5, 20, 60, 400),
  )
  .map(([unit, times]) => unit.repeat(times));
const image = { type: 'image_url', image_url: { url: 'https://example.com/a.png' } };
const id = fc.constantFrom('a', 'b', 'c', 'd');
const source = fc.constantFrom(undefined, 'direct', 'commander', 'swarm', 'nudge');

const toolStep = fc
  .tuple(fc.array(fc.tuple(id, text, text), { minLength: 1, maxLength: 4 }), text)
  .map(([calls, content]) => [
    { ...calling(...calls.map(([id, body]) => call(id, { path: 'a.ts', body }))), content },
    ...calls.map(([id, , output]) => result(id, output)),
  ]);
const brokenStep = fc.oneof(
  fc.tuple(id, text).map(([id, output]) => [result(id, output)]),
  id.map((id) => [calling(call(id))]),
  fc.tuple(id, text).map(([id, words]) => [calling(call(id)), user(words), result(id, words)]),
  fc
    .tuple(id, text)
    .map(([id, words]) => [{ ...calling(call(id)), reasoning_content: words }, result(id, 'ok')]),
);
const append = fc.oneof(
  { arbitrary: toolStep, weight: 6 },
  { arbitrary: brokenStep, weight: 2 },
  { arbitrary: fc.tuple(text, source).map(([words, from]) => [user(words, from)]), weight: 2 },
  { arbitrary: text.map((words) => [reply(words)]), weight: 2 },
  { arbitrary: text.map((words) => [user([{ type: 'text', text: words }, image])]), weight: 1 },
);
const action = fc.oneof(
  { arbitrary: fc.constant(undefined), weight: 10 },
  { arbitrary: fc.constant({}), weight: 1 },
  {
    arbitrary: fc.record({
      keep: fc.record({ tokens: fc.nat(3000), before: fc.option(fc.nat(60), { nil: undefined }) }),
    }),
    weight: 1,
  },
);
const summarisers = {
  none: undefined,
  good: async ({ maxTokens }) => ({ text: 'word '.repeat(maxTokens) }),
  throws: async () => Promise.reject(new Error('SUMMARISER-FAULT')),
  cut: async () => ({ text: 'SUMMARISER-FAULT', truncated: true }),
  huge: async () => ({ text: `SUMMARISER-FAULT ${prose(9000)}` }),
};
const scenario = fc.record({
  contextWindow: fc.constantFrom(600, 1500, 4000, 8000, 16_000),
  strategy: fc.constantFrom('layered', 'layered', 'loop-slice'),
  summariser: fc.constantFrom(...Object.keys(summarisers)),
  systemTokens: fc.constantFrom(0, 10, 500, 1200),
  turns: fc.array(fc.tuple(fc.array(append, { minLength: 1, maxLength: 3 }), action), {
    maxLength: 20,
    size: 'max',
  }),
});
const tools = [{ type: 'function', function: { name: 'bash', description: 'Run a command.' } }];

/** Plays a scenario, and gives `check` each turn with a function that takes that turn. */
function forEveryTurn(seed, check) {
  const property = fc.asyncProperty(
    scenario,
    async ({ summariser, systemTokens, turns, ...rest }) => {
      const options = { ...rest, model: MODEL, summarize: summarisers[summariser] };
      const compactor = new SessionCompactor(options);
      let history = [...(systemTokens ? [system(prose(systemTokens))] : []), user(TASK)];
      let previous;
      for (const [added, manual] of turns) {
        history = deepFreeze([...history, ...added.flat()]);
        const take = (by = compactor, given = history) =>
          (manual ? by.compact(given, { ...manual, tools }) : by.prepare(given, { tools })).catch(
            (error) => {
              if (error instanceof ContextOverflowError) return { error };
              throw error;
            },
          );
        previous = await check({ take, options, compactor, history, systemTokens, previous });
      }
    },
  );
  return fc.assert(property, { seed, numRuns: 25 });
}

test('the output fits and is well formed, or an error gives the numbers', () =>
  forEveryTurn(1, async ({ take, options, compactor, history, systemTokens }) => {
    const { messages, tokens, exact, compaction, error } = await take();
    if (error) {
      expect(error.tokens).toBeGreaterThan(error.limit);
      expect(options.contextWindow - systemTokens).toBeLessThan(800);
      return;
    }
    const counted = countRequest({ model: MODEL, messages, tools });
    expect(counted).toBeLessThanOrEqual(0.9 * options.contextWindow);
    if (exact) expect(tokens).toBe(counted);
    if (compaction) expect(compaction.tokensAfter).toBe(tokens);
    expectWellFormed(messages);
    expect(textOf(messages).isWellFormed()).toBe(true);
    expect(textOf(messages)).not.toContain('SUMMARISER-FAULT');
    expect(textOf(messages).split('<summary>').length).toBeLessThanOrEqual(2);
    expect(messages.find(({ role }) => role !== 'system').role).toBe('user');
    const { parts } = compactor.describe(history, { tools });
    expect(Object.values(parts).reduce((a, b) => a + b)).toBe(tokens);
  }));

test("the user's first and latest messages stay word for word", () =>
  forEveryTurn(2, async ({ take, options, history, systemTokens }) => {
    const { messages, error } = await take();
    if (error || options.strategy !== 'layered') return;
    expect(textOf(messages)).toContain(TASK);
    const latest = history.findLast((m) => m.role === 'user' && !/swarm|nudge/.test(m.source));
    const size = countRequest({ model: MODEL, messages: [latest] });
    if (size < (options.contextWindow - systemTokens) / 2 - 200) {
      expect(textOf(messages)).toContain(textOf([latest]).trimEnd());
    }
  }));

test('a compactor restored from JSON gives the same output for a copy of the history', () =>
  forEveryTurn(3, async ({ take, options, compactor, history }) => {
    const state = JSON.parse(JSON.stringify(compactor));
    const restored = new SessionCompactor({ ...options, state });
    const ours = await take();
    const theirs = await take(restored, JSON.parse(JSON.stringify(history)));
    expect(theirs.messages).toEqual(ours.messages);
    expect(theirs.tokens).toBe(ours.tokens);
    expect(restored.toJSON()).toEqual(compactor.toJSON());
  }));

test('between compactions the prompt changes only from its last step on', () =>
  forEveryTurn(4, async ({ take, options, previous }) => {
    const { messages, compaction } = await take();
    if (messages && previous && !compaction && options.strategy === 'layered') {
      // A late result or a second message of one role may still join the last step.
      const settled = Math.max(
        0,
        previous.findLastIndex(({ role }) => role === 'assistant'),
      );
      expect(messages.slice(0, settled)).toEqual(previous.slice(0, settled));
    }
    return messages;
  }));
