import { expect, test } from '@jest/globals';
import { MessagesCompactor, runRecallTool } from '../../src/adapters/anthropic.js';
import { toChatMessages } from '../../src/formats/index.js';
import { page, PIXEL, reader, serve, summariesOf, TASK, turnsOf, WINDOW } from './scenario.js';
import { agentOn, MESSAGES } from './vendors.js';

const { model } = MESSAGES;
const marker = { cache_control: { type: 'ephemeral' } };
const task = { role: 'user', content: TASK };
const use = (id, name = 'read', input = {}) => ({ type: 'tool_use', id, name, input });
const result = (id, content, more?) => ({ type: 'tool_result', tool_use_id: id, content, ...more });
const compactorOf = (options?) =>
  new MessagesCompactor({ model, contextWindow: WINDOW, ...options });
const markersIn = (messages) => JSON.stringify(messages).split('cache_control').length - 1;

test('clipped blocks keep their markers and flags, and results stay together ahead of text', async () => {
  const long = page(1).repeat(20);
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: PIXEL } };
  const history = [
    { role: 'user', content: [image, { type: 'text', text: TASK }] },
    { role: 'assistant', content: [{ type: 'text', text: long, ...marker }, use('a'), use('b')] },
    {
      role: 'user',
      content: [
        result('b', [{ type: 'text', text: long }], { is_error: true, ...marker }),
        result('a', [image]),
        { type: 'text', text: 'Hurry.', ...marker },
      ],
    },
  ];
  const { messages } = await compactorOf().prepare(history);

  const clipped = expect.stringContaining('clipped');
  expect(messages).toEqual([
    history[0],
    {
      role: 'assistant',
      content: [{ type: 'text', text: clipped, ...marker }, use('a'), use('b')],
    },
    {
      role: 'user',
      content: history[2].content.with(0, result('b', clipped, { is_error: true, ...marker })),
    },
  ]);
  await MESSAGES.connect(await serve(reader(0)), model).ask(messages, {});
});

test('a marker that moves on with each request voids nothing, and the summary reads its cache', async () => {
  const server = await serve(reader(20));
  const { ask } = MESSAGES.connect(server, model);
  const agent = agentOn(MESSAGES, server);
  const preamble = { ...agent.preamble, cache_control: undefined };
  const history = [{ role: 'user', content: [{ type: 'text', text: TASK }] }];
  for (let n = 0; n < 20; n++) {
    const last = history.at(-1);
    const marked = history.with(-1, { ...last, content: [{ ...last.content[0], ...marker }] });
    const { messages } = await agent.compactor.prepare(marked, preamble);
    expect(markersIn(messages)).toBe(1);
    const { items, calls, usage } = await ask(messages, preamble);
    agent.compactor.observeUsage(usage);
    history.push(...items, MESSAGES.result(calls[0].id, page(n)));
  }
  expect(server.refused).toEqual([]);
  expect(turnsOf(server)[3].validReasoning).toBe(3);
  const [summary] = summariesOf(server);
  expect(summary.cachedTokens).toBeGreaterThan(summary.promptTokens / 2);
});

test('thinking that is refused all the same is dropped, once', async () => {
  const server = await serve(reader(4));
  const first = agentOn(MESSAGES, server);
  await first.step();
  await first.step();
  // A compactor without the state cannot know that the system prompt was another.
  const second = Object.assign(agentOn(MESSAGES, server), {
    history: first.history,
    preamble: MESSAGES.preamble('New.'),
  });
  await second.run();
  expect(server.refused).toEqual([expect.stringContaining('Invalid `signature`')]);
  expect(server.requests.at(-1).validReasoning).toBe(2);
});

test('a summariser that changes the prompt gets its summary without the thinking', async () => {
  const server = await serve(reader(3));
  const { history, preamble } = await agentOn(MESSAGES, server).run();
  const summarize = (request) =>
    MESSAGES.connect(server, model).summarize({ ...request, system: 'Sum up.' });
  const { compaction } = await compactorOf({ summarize }).compact([...history, task], preamble);
  expect([compaction.narrative, server.refused.length]).toEqual(['written', 1]);
});

test('the record does not claim a change whose result is an error', async () => {
  const edit = (id, is_error) => [
    { role: 'assistant', content: [use(id, 'write_file', { path: `${id}.ts` })] },
    { role: 'user', content: [result(id, 'Hm.', { is_error })] },
  ];
  const reads = [0, 1, 2].flatMap((n) => [
    MESSAGES.call(`c${n}`, { n }),
    MESSAGES.result(`c${n}`, page(n)),
  ]);
  const history = [task, ...edit('good', false), ...edit('bad', true), ...reads];
  const compactor = compactorOf();
  await compactor.compact(history, { keep: { tokens: 0 } });
  const { changed } = compactor.toJSON().compacted.plan.summary.record;
  expect(changed.map(([path]) => path)).toEqual(['good.ts']);
});

test('toChatMessages gives each message at the id that recall takes, after a system prompt', () => {
  const history = [
    task,
    { role: 'assistant', content: [use('a'), use('b')] },
    {
      role: 'user',
      content: [result('a', 'A'), result('b', 'B'), { type: 'text', text: 'Go on.' }],
    },
  ];
  const messages = toChatMessages('anthropic', [{ role: 'system', content: '' }, ...history]);
  expect(messages.map(({ role }) => role).join()).toBe('system,user,assistant,tool,tool,user');
  expect(messages[4].content).toBe('B');
  expect(runRecallTool(history, { id: 4 })).toMatch(/\nB$/);
});

test.each(['layered', 'loop-slice'])(
  'under %s, a model that thinks only as a turn opens goes on once that reply is gone',
  async (strategy) => {
    const script = reader(30);
    const server = await serve(
      ({ messages }) => {
        const turn = script();
        return messages.at(-1).role === 'tool' && turn.calls
          ? { ...turn, reasoning: undefined }
          : turn;
      },
      { contextWindow: 8000 },
    );
    const agent = agentOn(MESSAGES, server, {
      model: 'claude-sonnet-4-5',
      strategy,
      stateless: true,
    });
    const thinking = { type: 'enabled', budget_tokens: 1024 };
    Object.assign(agent.preamble, { thinking, max_tokens: 1100 });
    await agent.run();

    expect(server.refused).toEqual([]);
    const prompts = turnsOf(server).map(({ messages }) => JSON.stringify(messages).slice(0, -1));
    const grown = prompts.filter((prompt, n) => prompt.startsWith(prompts[n - 1]));
    if (strategy === 'layered') expect(grown.length).toBeGreaterThan(20);
    expect(prompts.at(-1)).not.toContain('Thought 0.');
  },
);

test.each([
  ['claude-sonnet-4-5', []],
  ['claude-sonnet-4-6', [{ type: 'thinking', thinking: 'Hm.', signature: 's' }]],
])('a turn of %s that needs no thinking to open it is not ended', async (model, thought) => {
  const history = [
    task,
    { role: 'assistant', content: [...thought, use('a')] },
    MESSAGES.result('a', 'A'),
    MESSAGES.call('b', {}),
    MESSAGES.result('b', 'B'),
  ];
  const { messages } = await compactorOf({ model, strategy: 'loop-slice' }).prepare(history);
  expect(messages).toEqual([task, ...history.slice(3)]);
});

test.each([
  (text) => ({ type: 'thinking', thinking: text, signature: 's' }),
  (text) => ({ type: 'redacted_thinking', data: text }),
])('the thinking of both of two replies in a row is counted: %#', async (thought) => {
  const said = (text) => ({
    role: 'assistant',
    content: [thought(text), { type: 'text', text: 'So.' }],
  });
  const history = [task, said(page(0).repeat(4)), said('Hm.'), task];
  const model = 'claude-sonnet-4-6';
  const { messages, tokens } = await compactorOf({ model, contextWindow: 8000 }).prepare(history);
  expect(messages).toEqual(history);
  expect(tokens).toBeGreaterThan(1000);
});
