import { describe, expect, test } from '@jest/globals';
import { CANNED_SUMMARY } from '@longhaul/testkit';
import fc from 'fast-check';
import {
  expectCompactedRun,
  expectSoundReasoning,
  page,
  reader,
  serve,
  summariesOf,
  TASK,
  textOf,
  turnsOf,
  WINDOW,
} from './scenario.js';
import { agentOn, MESSAGES, RESPONSES } from './vendors.js';

const task = { role: 'user', content: TASK };
const recalling = (id) => ({ reasoning: 'Look back.', calls: [{ name: 'recall', args: { id } }] });

describe.each([
  ['Messages', MESSAGES, RESPONSES, 'compaction/responses'],
  ['Responses', RESPONSES, MESSAGES, 'compaction/anthropic'],
])('%s', (_, vendor, other, otherEntry) => {
  const { model, promptOf, call, result } = vendor;
  const compactorOf = (options?) =>
    new vendor.Compactor({ model, contextWindow: WINDOW, ...options });
  const pages = (count) => [
    task,
    ...Array.from({ length: count }, (_, n) => [
      call(`c${n}`, { n }),
      result(`c${n}`, page(n)),
    ]).flat(),
  ];

  test.each([false, true])(
    'a long run fits, keeps its valid reasoning and recalls its first page (stateless: %s)',
    async (stateless) => {
      const server = await serve(reader(30, recalling(3)));
      const { reports, compactor } = await agentOn(vendor, server, { stateless }).run();

      expectCompactedRun(server);
      expectSoundReasoning(server);
      const [before, last] = turnsOf(server).slice(-2);
      expect(textOf(before)).not.toContain('The total is 7000.');
      expect(last.messages.at(-1).content).toContain('The total is 7000.');
      // Most of each prompt is read from the cache, which Anthropic's `input_tokens` leaves out.
      expect(reports.filter(({ truncated }) => truncated)).toEqual([]);
      expect(Object.keys(compactor.toJSON().bindings.prompts).length).toBeLessThan(8);
    },
  );

  test('a wrongly told window overflows once', async () => {
    const server = await serve(reader(15));
    const { compactor } = await agentOn(vendor, server, { contextWindow: 200_000 }).run();
    expect(server.refused.length).toBeGreaterThan(0);
    expect(server.refused.length).toBeLessThan(3);
    expect(compactor.contextWindow).toBeLessThanOrEqual(WINDOW);
  });

  test('reasoning that is larger than it looks is learnt from usage', async () => {
    const script = reader(25);
    const thinker = () => {
      const turn = script();
      return typeof turn === 'string' ? turn : { ...turn, reasoningTokens: 400 };
    };
    const server = await serve(thinker, { contextWindow: 8000 });
    await agentOn(vendor, server, { contextWindow: 8000 }).run();
    expect(server.refused).toEqual([]);
  });

  test('an edit voids the reasoning after it for good, and none before it', async () => {
    const server = await serve(reader(9), { contextWindow: 100_000 });
    const agent = agentOn(vendor, server, { contextWindow: 100_000 });
    for (let n = 0; n < 4; n++) await agent.step();
    const second = agent.history.findIndex((item) => JSON.stringify(item).includes('7001'));
    agent.history[second] = JSON.parse(JSON.stringify(agent.history[second]).replace('7001', '1'));
    await agent.step();
    await agent.step();
    agent.preamble = vendor.preamble('It is another day.');
    await agent.step();
    agent.preamble = vendor.preamble();
    await agent.step();
    await agent.step();

    expect(server.refused).toEqual([]);
    expect(server.requests.map(({ validReasoning }) => validReasoning)).toEqual([
      0, 1, 2, 3, 2, 3, 0, 0, 1,
    ]);
    expect(server.requests.filter(({ voidedReasoning }) => voidedReasoning)).toEqual([]);
  });

  test('a model that does not bind its reasoning keeps it through a compaction', async () => {
    const compactor = compactorOf({ model: vendor.olderModel });
    const server = await serve(reader(8), { contextWindow: 100_000 });
    const agent = agentOn(vendor, server, { contextWindow: 100_000 });
    for (let n = 0; n < 8; n++) await agent.step();
    const prepared = await compactor.prepare(agent.history);
    expect(prepared.compaction).toBeDefined();
    expect(JSON.stringify(promptOf(prepared))).toMatch(/"(signature|encrypted_content)":"signed/);
  });

  test('a history that fits comes back as the same objects, with a count that is not called exact', async () => {
    const server = await serve(reader(3));
    const { history, preamble, compactor } = await agentOn(vendor, server).run();
    const prepared = await compactor.prepare(history, preamble);
    expect(promptOf(prepared).map((item) => history.indexOf(item))).toEqual([...history.keys()]);
    expect(prepared.exact).toBe(false);
    expect(compactor.describe(history, preamble).tokens).toBe(prepared.tokens);
  });

  test("countRequest is near the server's count", async () => {
    const server = await serve(reader(4));
    await agentOn(vendor, server).run();
    const { body, promptTokens } = server.requests.at(-1);
    expect(vendor.entry.countRequest(body) / promptTokens).toBeCloseTo(1, 0.7);
  });

  test('a reply that calls a tool is no summary', async () => {
    const summary = () => ({ text: 'Let me look.', calls: [{ name: 'read', args: { n: 1 } }] });
    const { summarize } = vendor.connect(await serve(reader(0), { summary }), model);
    const { compaction } = await compactorOf({ summarize }).compact(pages(5), vendor.preamble());
    expect(compaction).toMatchObject({
      narrative: 'failed',
      narrativeError: expect.stringContaining('called a tool'),
    });
  });

  test('a history far beyond the window is summarised in parts', async () => {
    const server = await serve(reader(0));
    const { summarize } = vendor.connect(server, model);
    const prepared = await compactorOf({ summarize }).compact(pages(20), vendor.preamble());
    expect(JSON.stringify(promptOf(prepared))).toContain(CANNED_SUMMARY);
    expect(summariesOf(server).length).toBeGreaterThan(1);
    expect(server.refused).toEqual([]);
  });

  test("keepMessage, keep.before and from speak of the caller's own history", async () => {
    const history = pages(12);
    const keepMessage = (item, index) => index === 4 && item === history[4];
    expect(promptOf(await compactorOf({ keepMessage }).prepare(history))).toContain(history[4]);
    expect(promptOf(await compactorOf().prepare(history))).not.toContain(history[4]);

    const restarted = promptOf(
      await compactorOf().compact(history, { keep: { tokens: 700, before: 9 } }),
    );
    expect(restarted).toContain(history[8]);
    expect(restarted).not.toContain(history[10]);

    const next = { role: 'user', content: 'Now the next ledger.' };
    const reply = [
      { role: 'assistant', content: 'Both at once.' },
      call('x', {}),
      result('x', 'X'),
    ];
    const longer = [...history, ...reply, next];
    expect(promptOf(await compactorOf().prepare(longer, { from: longer.length - 1 }))).toEqual([
      next,
    ]);
  });

  test('acceptEdits keeps the summary of a history that was changed in place', async () => {
    const compactor = compactorOf({ summarize: async () => ({ text: CANNED_SUMMARY }) });
    await compactor.compact(pages(5));
    const edited = pages(5).with(2, result('c0', 'Lost.'));
    expect(compactor.describe(edited).summary).toBeUndefined();
    expect(compactor.acceptEdits(edited)).toBe(true);
    expect(compactor.describe(edited).summary).toContain(CANNED_SUMMARY);
  });

  test('whatever the history, the server takes the prompt', async () => {
    const server = await serve(() => 'Done.');
    const { ask, summarize } = vendor.connect(server, model);
    const size = fc.constantFrom(0, 1, 1, 2, 12);
    const step = fc.record({
      kind: fc.constantFrom('call', 'call', 'call', 'unanswered', 'stray', 'chat'),
      id: fc.constantFrom('a', 'b', undefined, undefined),
      input: size,
      output: size,
    });
    const property = fc.asyncProperty(fc.array(step, { maxLength: 14 }), async (steps) => {
      const items = steps.flatMap(({ kind, input, output, id: given }, n) => {
        const [id, text] = [given ?? `c${n}`, (times) => `${n}${page(n).repeat(times)}`];
        if (kind === 'chat')
          return [
            { role: 'assistant', content: text(output) },
            { role: 'user', content: text(input) },
          ];
        const pair = [call(id, { text: text(input) }), result(id, text(output))];
        return { call: pair, unanswered: [pair[0], task], stray: [pair[1]] }[kind];
      });
      const history = [task, ...items];
      const untouched = JSON.stringify(history);
      const preamble = vendor.preamble();
      await ask(promptOf(await compactorOf({ summarize }).prepare(history, preamble)), preamble);
      expect(JSON.stringify(history)).toBe(untouched);
    });
    await fc.assert(property, { seed: 18, numRuns: 60 });
    expect(server.refused).toEqual([]);
  });

  test('other formats are refused with the name of their entry', async () => {
    const chat = { role: 'tool', tool_call_id: 'a', content: 'A' };
    for (const [item, entry] of [
      [other.call('a', {}), otherEntry],
      [chat, 'compaction itself'],
      [{ id: '1', role: 'user', parts: [{ type: 'text', text: 'A' }] }, 'compaction/ai-sdk'],
      [null, 'history[1]'],
    ]) {
      const refusal = expect.objectContaining({
        name: 'TypeError',
        message: expect.stringContaining(entry),
      });
      await expect(compactorOf().prepare([task, item])).rejects.toEqual(refusal);
      expect(() => vendor.entry.runRecallTool([task, item], { id: 1 })).toThrow(refusal);
    }
    await expect(compactorOf().prepare([task], { tools: other.preamble().tools })).rejects.toThrow(
      otherEntry,
    );
    // The other's system prompt would go uncounted.
    await expect(compactorOf().prepare([task], { ...other.preamble(), tools: [] })).rejects.toThrow(
      otherEntry,
    );
    expect(() => compactorOf({ summarize: 'yes' })).toThrow('summarize must be a function');
  });
});
