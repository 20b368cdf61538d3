import { expect } from '@jest/globals';
import { afterTest, CANNED_SUMMARY, startStrictServer } from '@longhaul/testkit';

export const WINDOW = 4000;
export const SYSTEM = 'You audit ledgers.';
export const TASK = 'Read every page of the ledger, and add nothing.';
export const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

/** About 500 tokens, with one value that nothing else repeats. */
export const page = (n) =>
  `${`Row of page ${n} is in order. `.repeat(50)}The total is ${7000 + n}.`;

/** A strict server whose model follows `script`, and which knows a summary request in parts too. */
export async function serve(script, options = {}) {
  const server = await startStrictServer({
    contextWindow: WINDOW,
    ...options,
    script: (request, index) => (request.tools ? script(request, index) : CANNED_SUMMARY),
  });
  afterTest(() => server.close());
  return server;
}

/** Reads `pages` pages, thinking aloud so that setting outputs aside is not enough, then goes on with `ending`. */
export function reader(pages, ...ending) {
  let step = 0;
  return () => {
    const n = step++;
    if (n >= pages) return ending[n - pages] ?? 'Done.';
    const text = `On to page ${n}. ${'Nothing is amiss so far. '.repeat(25)}`;
    return { text, reasoning: `Thought ${n}.`, calls: [{ name: 'read', args: { n } }] };
  };
}

export const turnsOf = (server) =>
  server.requests.filter((request) => request.tools && !request.isSummary);
export const summariesOf = (server) =>
  server.requests.filter((request) => !request.tools || request.isSummary);
export const textOf = (request) => JSON.stringify(request.messages);

/** What every long run must show. */
export function expectCompactedRun(server) {
  expect(server.refused).toEqual([]);
  for (const request of turnsOf(server)) {
    expect(textOf(request)).toContain(SYSTEM);
    expect(textOf(request)).toContain(TASK);
    expect(textOf(request)).not.toContain('longhaul');
  }
  expect(textOf(turnsOf(server).at(-1))).toContain(CANNED_SUMMARY);
  const summaries = summariesOf(server);
  expect(summaries.length).toBeLessThan(turnsOf(server).length / 4);
  expect(summaries[0].cachedTokens).toBeGreaterThan(summaries[0].promptTokens / 2);
}

/** For a server that signs reasoning: none was void, and each prompt that only grew had all of it. */
export function expectSoundReasoning(server) {
  const turns = turnsOf(server);
  expect(server.requests.filter(({ voidedReasoning }) => voidedReasoning > 0)).toEqual([]);
  const grown = turns.slice(1).flatMap((turn, n) => {
    const { messages, validReasoning } = turns[n];
    const hasGrown = JSON.stringify(turn.messages.slice(0, messages.length)) === textOf(turns[n]);
    return hasGrown ? turn.validReasoning - validReasoning : [];
  });
  expect(grown.length).toBeGreaterThan(turns.length / 2);
  expect(grown.length).toBeLessThan(turns.length - 1);
  expect(new Set(grown)).toEqual(new Set([1]));
}
