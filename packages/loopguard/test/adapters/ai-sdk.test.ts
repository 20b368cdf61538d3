import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { describe, expect, test } from '@jest/globals';
import { generateText, stepCountIs, streamText, tool, ToolLoopAgent } from 'ai';
import { z } from 'zod';
import { guardTools } from '../../src/adapters/ai-sdk/index.js';
import { LoopGuard, PermissionManager } from '../../src/index.js';
import { answering, times } from '../support.js';
import { calling, resultsSent, serve } from './server.js';

function setUp(server, execute, options?, extra?) {
  const model = createOpenAICompatible({ name: 'test', baseURL: server.url })('test-model');
  const look = tool({ inputSchema: z.object({ q: z.string() }), execute, ...extra });
  const { tools, stopWhen } = guardTools({ look }, options);
  return { model, tools, stopWhen: [stopWhen, stepCountIs(20)] };
}

describe.each([
  ['generateText', async (settings) => (await generateText(settings)).steps],
  ['streamText', async (settings) => streamText({ ...settings, onError() {} }).steps],
])('%s', (_, run) => {
  test('notes, skips and stops a loop, and leaves the output its type', async () => {
    const server = await serve(() => calling('look'));
    const stops = [];
    let ran = 0;
    const settings = setUp(server, () => (ran++, { rows: 2 }), { onStop: (s) => stops.push(s) });
    const steps = await run({ ...settings, prompt: 'Go' });

    expect([server.requests.length, ran]).toEqual([6, 3]);
    expect(stops).toMatchObject([{ cause: 'loop', verdict: { kind: 'exact-repeat' } }]);
    expect(steps[2].toolResults[0].output).toEqual({ rows: 2 });
    expect(resultsSent(server).slice(1, 4)).toEqual([
      '{"rows":2}',
      expect.stringMatching(/^{"rows":2}\n\n<loop-guard>/),
      expect.stringContaining('was not run'),
    ]);
  });

  test('stops one exception under changing arguments', async () => {
    const server = await serve((step) => calling('look', { q: `q${step}` }));
    await run({ ...setUp(server, () => Promise.reject(new Error('Offline'))), prompt: 'Go' });
    expect(server.requests).toHaveLength(6);
    expect(resultsSent(server)[2]).toMatch(/Offline.*same error/s);
  });

  test.each([calling('missing'), calling('look', { q: 1 }), calling('look', '{"q":')])(
    'stops a loop of calls that never reach a tool: %j',
    async (turn) => {
      const server = await serve(() => turn);
      await run({ ...setUp(server, () => 'x'), prompt: 'Go' });
      expect(server.requests).toHaveLength(6);
    },
  );

  test('counts parallel copies as one', async () => {
    const server = await serve(() => ({ calls: times(3, () => calling('look').calls) }));
    await run({ ...setUp(server, () => 'x'), prompt: 'Go' });
    expect(server.requests).toHaveLength(6);
  });
});

test('one agent keeps concurrent conversations apart', async () => {
  const server = await serve((step, task) =>
    task === 'loop' || step < 2
      ? { calls: [{ ...calling('look').calls[0], id: `c${step}` }] }
      : 'Done',
  );
  const agent = new ToolLoopAgent(setUp(server, () => 'x'));
  const tasks = ['loop', 'fine', 'fine', 'loop', 'fine'];
  const results = await Promise.all(tasks.map((prompt) => agent.generate({ prompt })));
  expect(results.map(({ steps }) => steps.length)).toEqual([6, 3, 3, 6, 3]);
  expect(JSON.stringify(results[1].response.messages)).not.toContain('loop-guard');
});

test('a guard kept in JSON catches a loop of one step a request', async () => {
  const server = await serve(() => calling('look'));
  const messages = [{ role: 'user', content: 'Go' }];
  let state;
  let stopped = false;
  while (!stopped && server.requests.length < 20) {
    const guard = new LoopGuard({ state });
    const settings = setUp(server, () => 'x', { guard, onStop: () => (stopped = true) });
    const stopWhen = [settings.stopWhen[0], stepCountIs(1)];
    messages.push(...(await generateText({ ...settings, stopWhen, messages })).response.messages);
    state = JSON.parse(JSON.stringify(guard));
  }
  expect(server.requests).toHaveLength(6);
});

test('a kept guard hears the user: "continue" stops at once, and news starts afresh', async () => {
  const server = await serve(() => calling('look'));
  const settings = setUp(server, () => 'x', { guard: new LoopGuard() });
  const lengths = [];
  for (const prompt of ['Go', 'continue', 'I changed it']) {
    lengths.push((await generateText({ ...settings, prompt })).steps.length);
  }
  expect(lengths).toEqual([6, 1, 6]);
});

test("a denial skips one call, the user's stop ends the run, and the context picks the guard", async () => {
  const server = await serve((step) => calling('look', { q: `${step}` }));
  const guard = ({ prompt }) => new LoopGuard({ permissions: new PermissionManager(), prompt });
  const context = { prompt: answering('deny', 'allow', 'stop') };
  await generateText({
    ...setUp(server, () => 'x', { guard }),
    // Versions 6 and 7 each read one of these.
    experimental_context: context,
    toolsContext: { look: context },
    prompt: 'Go',
  });
  expect(resultsSent(server)).toEqual([expect.stringContaining('denied'), 'x']);
});

test("a tool's stream and its own model output survive", async () => {
  const server = await serve((step) => (step < 3 ? calling('look') : 'Done'));
  const image = { type: 'image-data', data: 'AAAA', mediaType: 'image/png' };
  const toModelOutput = () => ({ type: 'content', value: [image] });
  async function* execute() {
    yield 'loading';
    yield 'loaded';
  }
  const result = streamText({ ...setUp(server, execute, {}, { toModelOutput }), prompt: 'Go' });
  const outputs = [];
  for await (const part of result.fullStream)
    if (part.type === 'tool-result') outputs.push(part.output);

  expect(outputs.slice(0, 3)).toEqual(['loading', 'loaded', 'loaded']);
  const messages = await (result.responseMessages ?? (await result.response).messages);
  expect(messages.at(-2).content[0].output.value).toEqual([
    image,
    { type: 'text', text: expect.stringContaining('3 times') },
  ]);
});

test('a tool that the client runs is left as it is', () => {
  const ask = tool({ inputSchema: z.object({}) });
  expect(guardTools({ ask }).tools.ask).toBe(ask);
});

test('says which version it needs when it is called as version 5 would', async () => {
  const { tools } = guardTools({ look: tool({ inputSchema: z.object({}), execute: () => 'x' }) });
  await expect(tools.look.toModelOutput('x')).rejects.toThrow('version 6');
});

describe('a tool that needs approval', () => {
  /** Approves every request, as a server would: with new tools each time, and messages from JSON. */
  async function approveAll(server, execute, options = {}, task = 'Go') {
    let messages = [{ role: 'user', content: task }];
    let asked = 0;
    for (;;) {
      const settings = setUp(server, execute, options, { needsApproval: true });
      const result = await generateText({ ...settings, messages });
      const request = result.content.findLast(({ type }) => type === 'tool-approval-request');
      if (!request || ++asked === 20) return asked;
      const { approvalId } = request;
      const content = [{ type: 'tool-approval-response', approvalId, approved: true }];
      const replies = result.responseMessages ?? result.response.messages;
      messages = JSON.parse(JSON.stringify([...messages, ...replies, { role: 'tool', content }]));
    }
  }

  test('is caught across approvals, and nobody is asked about a call that is skipped', async () => {
    const server = await serve(() => calling('look'));
    const stops = [];
    let ran = 0;
    const execute = () => (ran++, { b: 1, a: 2 });
    const asked = await approveAll(server, execute, { onStop: (stop) => stops.push(stop) });
    expect([asked, ran, server.requests.length, stops.length]).toEqual([3, 3, 6, 1]);
  });

  test('is stopped with one exception under changing arguments', async () => {
    const server = await serve((step) => calling('look', { q: `q${step}` }));
    expect(await approveAll(server, () => Promise.reject(new Error('Offline')))).toBe(6);
  });

  test('never runs unapproved, even if a person lets the loop go on', async () => {
    const server = await serve((step) => (step < 4 ? calling('look') : 'Done'));
    const guard = () => new LoopGuard({ prompt: answering('allow') });
    let ran = 0;
    expect([await approveAll(server, () => (ran++, 'x'), { guard }), ran]).toEqual([3, 3]);
  });

  test('may repeat as often as the user asked', async () => {
    const server = await serve((step) => (step < 8 ? calling('look') : 'Done'));
    let ran = 0;
    await approveAll(server, () => (ran++, 'x'), {}, 'Run it 8 times.');
    expect(ran).toBe(8);
  });

  test('goes on for as long as it gets somewhere', async () => {
    const server = await serve((step) => (step < 8 ? calling('look') : 'Done'));
    let ran = 0;
    expect([await approveAll(server, () => `page ${ran++}`), ran]).toEqual([8, 8]);
  });
});
