import { expect, test } from '@jest/globals';
import { Command, interrupt, MemorySaver } from '@langchain/langgraph';
import { ChatOpenAI } from '@langchain/openai';
import { createAgent, humanInTheLoopMiddleware, tool, ToolMessage } from 'langchain';
import { z } from 'zod';
import { loopGuardMiddleware } from '../../src/adapters/langchain.js';
import { LoopGuard, PermissionManager } from '../../src/index.js';
import { answering, times } from '../support.js';
import { calling, resultsSent, serve } from './server.js';

function agentOf(server, run, options?, { toolOptions, ...rest } = {}) {
  const configuration = { baseURL: server.url };
  return createAgent({
    model: new ChatOpenAI({ model: 'test-model', apiKey: 'key', configuration, maxRetries: 0 }),
    tools: [tool(run, { name: 'look', schema: z.object({ q: z.string() }), ...toolOptions })],
    middleware: [loopGuardMiddleware(options)],
    ...rest,
  });
}

const say = (content) => ({ messages: [{ role: 'user', content }] });
const thread = (thread_id) => ({ configurable: { thread_id } });

test('notes, skips and stops a loop, and says why', async () => {
  const server = await serve(() => calling('look'));
  const stops = [];
  let ran = 0;
  const agent = agentOf(server, () => (ran++, 'x'), { onStop: (stop) => stops.push(stop) });
  const { messages } = await agent.invoke(say('Go'));

  expect([server.requests.length, ran, stops.length]).toEqual([6, 3, 1]);
  expect(messages.at(-1).text).toMatch(/^Stopped in a loop. The same look call/);
  expect(messages.at(-1).response_metadata.loopGuard.cause).toBe('loop');
  expect(resultsSent(server).slice(1, 4)).toEqual([
    'x',
    expect.stringMatching(/^x\n\n<loop-guard>/),
    expect.stringContaining('was not run'),
  ]);
});

test.each([
  ['an exception', (step) => calling('look', { q: `q${step}` }), 6],
  ['an unknown tool', () => calling('missing'), 6],
  ['bad arguments', () => calling('look', { q: 1 }), 6],
  ['parallel copies', () => ({ calls: times(3, () => calling('look').calls) }), 6],
])('stops a loop of %s', async (_, script, requests) => {
  const server = await serve(script);
  await agentOf(server, () => Promise.reject(new Error('Offline'))).invoke(say('Go'));
  expect(server.requests).toHaveLength(requests);
});

test('stops two calls in turn within the default recursion limit', async () => {
  const server = await serve((step) => calling('look', { q: `${step % 2}` }));
  const { messages } = await agentOf(server, ({ q }) => q).invoke(say('Go'));
  expect(messages.at(-1).response_metadata.loopGuard.cause).toBe('loop');
});

test.each([
  ['without', () => undefined],
  ['with', () => new MemorySaver()],
])('one agent keeps conversations apart %s a checkpointer', async (_, checkpointer) => {
  const server = await serve((step, task) =>
    task === 'loop' || step < 2 ? calling('look') : 'Done',
  );
  const agent = agentOf(server, () => 'x', {}, { checkpointer: checkpointer() });
  const tasks = ['loop', 'fine', 'fine', 'loop', 'fine'];
  const results = await Promise.all(
    tasks.map((task, i) => agent.invoke(say(task), thread(`${i}`))),
  );
  expect(results.map(({ messages }) => messages.length)).toEqual([14, 6, 6, 14, 6]);
  expect(JSON.stringify(results[1])).not.toContain('loop-guard');
});

test('a guard kept for a thread hears the user, and a stopped thread can go on', async () => {
  const server = await serve(() => calling('look'));
  const guards = { a: new LoopGuard() };
  const guard = (runtime) => guards[runtime.configurable.thread_id];
  const agent = agentOf(server, () => 'x', { guard }, { checkpointer: new MemorySaver() });
  const totals = [];
  for (const text of ['Go', 'continue', 'I changed it']) {
    await agent.invoke(say(text), thread('a'));
    totals.push(server.requests.length);
  }
  expect(totals).toEqual([6, 7, 13]);
});

test("a denial skips one call, and the user's stop ends the run", async () => {
  const server = await serve((step) => calling('look', { q: `${step}` }));
  const prompt = answering('deny', 'allow', 'stop');
  const guard = new LoopGuard({ permissions: new PermissionManager(), prompt });
  const { messages } = await agentOf(server, () => 'x', { guard }).invoke(say('Go'));
  expect(resultsSent(server)).toEqual([expect.stringContaining('denied'), 'x']);
  expect(messages.at(-1).response_metadata.loopGuard.cause).toBe('user');
});

test('a result keeps its blocks and its artifact beside the note', async () => {
  const server = await serve((step) => (step < 3 ? calling('look') : 'Done'));
  const block = { type: 'text', text: 'x', cache_control: { type: 'ephemeral' } };
  const toolOptions = { responseFormat: 'content_and_artifact' };
  const agent = agentOf(server, () => [[block], { rows: 2 }], {}, { toolOptions });
  const { content, artifact } = (await agent.invoke(say('Go'))).messages.at(-2);
  expect(content).toEqual([block, { type: 'text', text: expect.stringContaining('3 times') }]);
  expect(artifact).toEqual({ rows: 2 });
});

test('a tool that answers with a command is guarded too', async () => {
  const server = await serve(() => calling('look'));
  const run = (_, { toolCall }) =>
    new Command({
      update: { messages: [new ToolMessage({ content: 'x', tool_call_id: toolCall.id })] },
    });
  await agentOf(server, run).invoke(say('Go'));
  expect(server.requests).toHaveLength(6);
  expect(resultsSent(server)[2]).toContain('3 times');
});

test("a tool's interrupt reaches the caller, and can be resumed", async () => {
  const server = await serve((step) => (step < 1 ? calling('look') : 'Done'));
  const agent = agentOf(server, () => interrupt('Sure?'), {}, { checkpointer: new MemorySaver() });
  expect((await agent.invoke(say('Go'), thread('a'))).__interrupt__[0].value).toBe('Sure?');
  await agent.invoke(new Command({ resume: 'yes' }), thread('a'));
  expect(resultsSent(server)).toEqual(['yes']);
});

test.each([
  ['Go', 3],
  ['Run it 5 times.', 7],
])('after %j, a loop is caught across the approvals of a human in the loop', async (task, runs) => {
  const server = await serve(() => calling('look'));
  let ran = 0;
  const middleware = [
    loopGuardMiddleware(),
    humanInTheLoopMiddleware({ interruptOn: { look: true } }),
  ];
  const rest = { middleware, checkpointer: new MemorySaver() };
  const agent = agentOf(server, () => (ran++, 'x'), {}, rest);
  let result = await agent.invoke(say(task), thread('a'));
  while (result.__interrupt__ && server.requests.length < 20) {
    const resume = { decisions: [{ type: 'approve' }] };
    result = await agent.invoke(new Command({ resume }), thread('a'));
  }
  expect([server.requests.length, ran]).toEqual([runs + 3, runs]);
  expect(result.messages.at(-1).response_metadata.loopGuard.cause).toBe('loop');
});
