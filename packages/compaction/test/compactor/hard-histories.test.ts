import { expect, test } from '@jest/globals';
import {
  ContextOverflowError,
  countRequest,
  recall,
  runRecallTool,
  searchHistory,
} from '../../src/index.js';
import {
  call,
  calling,
  deepFreeze,
  drive,
  expectWellFormed,
  MODEL,
  prose,
  reply,
  result,
  session,
  setUp,
  step,
  steps,
  system,
  TASK,
  textOf,
  user,
} from './fixtures.js';

const count = (messages, tools?) => countRequest({ model: MODEL, messages, tools });

function parallel(name, tokens) {
  const ids = Array.from({ length: 10 }, (_, i) => `${name}${i}`);
  const output = (id) => `head of ${id}\n${prose(tokens)}tail of ${id}`;
  return [calling(...ids.map((id) => call(id))), ...ids.map((id) => result(id, output(id)))];
}

test('ten parallel calls stay or go with all their results, wherever the cut falls', async () => {
  const kept = new Set();
  for (const after of [0, 1, 2, 4, 8, 16]) {
    const history = [...session(40), ...parallel('p', 40), ...steps(after, 100, 40)];
    const { messages } = await setUp().compactor.prepare(history);
    expectWellFormed(messages);
    kept.add(messages.filter((message) => message.tool_call_id?.startsWith('p')).length);
  }
  expect(kept).toEqual(new Set([10, 0]));
});

test('compactions in a row round one call leave it paired, under one summary', async () => {
  const { compactor } = setUp();
  const history = [...session(30), ...parallel('p', 40)];
  for (let round = 0; round < 3; round++) {
    await compactor.compact(history);
    const { messages } = await compactor.compact(history);
    expectWellFormed(messages);
    expect(textOf(messages).match(/<summary>|Notes number \d+/g)).toHaveLength(2);
    history.push(...step(100 + round));
  }
});

test('a broken history is repaired in the output alone', async () => {
  const history = deepFreeze([
    user(TASK),
    result('stray', 'no call asked for this'),
    calling(call('x'), call('lost')),
    user('Hurry up.'),
    result('x', 'first'),
    calling(call('x')),
    result('x', 'second'),
    calling(call('x'), call('x')),
    result('x', 'third'),
    result('x', 'fourth'),
  ]);
  const { messages } = await setUp().compactor.prepare(history);
  expectWellFormed(messages);
  const outputs = messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
  expect(outputs).toEqual([
    'first',
    expect.stringMatching(/No result/),
    'second',
    'third',
    'fourth',
  ]);
  expect(messages.at(-1).tool_call_id).toMatch(/^[a-z\d]{9}$/);
  expect(textOf(messages)).toContain('Hurry up.');
});

test('one message and 300 calls compact in mid-turn, with the message word for word', async () => {
  const results = await drive(setUp().compactor, session(0), 300, 100);
  expect(results.some(({ compaction }) => compaction?.messagesRemoved > 0)).toBe(true);
  for (const { messages } of results) expect(messages[1]).toEqual(user(TASK));
});

test('latest results that exceed the window keep head and tail, and a way to the rest', async () => {
  const history = [...session(2), ...parallel('p', 5000)];
  const { messages } = await setUp().compactor.prepare(history);
  expect(count(messages)).toBeLessThan(0.6 * 8000);
  for (const { content, tool_call_id: id } of messages.slice(-10)) {
    const [, head, index, offset] = /^([^]*)\n\[….*recall id (\d+), offset (\d+)/.exec(content);
    expect(content).toMatch(new RegExp(`^head of ${id}[^]*tail of ${id}$`));
    expect(head + recall(history, index).slice(Number(offset))).toBe(history[index].content);
  }
});

test.each([
  ['one long string', JSON.stringify({ path: 'a.txt', text: prose(20_000) }), 'path'],
  [
    'many short values',
    JSON.stringify({ rows: Array.from({ length: 9000 }, (_, i) => i) }),
    'clipped',
  ],
  ['text that is not JSON', `{"text": "${prose(20_000)}`, 'clipped'],
])('clipped arguments are valid JSON: %s', async (_kind, args, key) => {
  const write = { id: 'w', type: 'function', function: { name: 'write', arguments: args } };
  const history = [user(TASK), calling(write), result('w', 'ok')];
  const { messages, tokens } = await setUp().compactor.prepare(history);
  expect(tokens).toBeLessThan(3000);
  expect(JSON.parse(messages[1].tool_calls[0].function.arguments)).toHaveProperty(key);
});

test('clipping what was clipped changes nothing', async () => {
  const { messages } = await setUp().compactor.prepare(session(1, 50_000));
  expect(textOf(messages)).toContain('characters clipped');
  expect((await setUp().compactor.compact(messages)).messages).toEqual(messages);
});

test('a system prompt and tools of 80% of the window bring no summary on every step', async () => {
  const tools = [{ type: 'function', function: { name: 'bash', description: prose(1400) } }];
  const { compactor, requests } = setUp();
  for (const { messages } of await drive(compactor, [system(prose(5000)), user(TASK)], 30, 300, {
    tools,
  })) {
    expect(count(messages, tools)).toBeLessThanOrEqual(7200);
    expect(messages.at(-1).content).toMatch(/end of \d+/);
  }
  expect(requests).toHaveLength(0);
});

test('when nothing can fit, the error gives the numbers and no summary is paid for', async () => {
  const { compactor, requests } = setUp();
  const history = [system(prose(9000)), user(TASK), ...steps(5)];
  const error = await compactor.prepare(history).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ContextOverflowError);
  expect(error).toMatchObject({
    contextWindow: 8000,
    limit: 7200,
    fixedTokens: count([history[0]]),
  });
  expect(error.message).toMatch(new RegExp(`${error.tokens}.*${error.fixedTokens}.*8000.*7200`));
  expect(requests).toHaveLength(0);
});

test('a final answer that crosses the threshold stays last, with nothing invented after it', async () => {
  const history = [...session(17), reply(prose(900))];
  const { messages, compaction } = await setUp().compactor.prepare(history);
  expect(compaction).toBeDefined();
  expect(messages.at(-1)).toBe(history.at(-1));
});

const noise = Buffer.from(
  Uint32Array.from({ length: 190_000 }, (_, i) => Math.imul(i * i, 2654435761)).buffer,
);

test.each([
  ['Chinese text', '压缩历史记录，使其适合模型的上下文窗口。'.repeat(900)],
  ['1 MB of base64', noise.toString('base64')],
  ['special tokens', 'a <|endoftext|> b '.repeat(1500)],
])('%s is counted, not guessed from its length', async (_kind, output) => {
  const history = [user(TASK), calling(call('a')), result('a', output)];
  const { messages, tokens, exact, compaction } = await setUp().compactor.prepare(history);
  expect(compaction.tokensBefore).toBe(count(history));
  expect({ tokens, exact }).toEqual({ tokens: count(messages), exact: true });
  expect(tokens).toBeLessThan(6000);
});

test.each([8000, 1_000_000])(
  'of twenty 3 MB images the old ones go, at a window of %i',
  async (contextWindow) => {
    const url = `data:image/png;base64,${'A'.repeat(3_000_000)}`;
    const image = { type: 'image_url', image_url: { url } };
    const history = [user(TASK)];
    for (let i = 0; i < 20; i++)
      history.push(reply('Next.'), user([{ type: 'text', text: `Shot ${i}` }, image]));

    const { messages, compaction } = await setUp({ contextWindow }).compactor.prepare(history);
    const parts = messages.flatMap(({ content }) => content);
    expect(compaction.tokensBefore).toBeLessThan(40_000);
    expect(parts.filter((part) => part === image).length).toBeLessThanOrEqual(3);
    expect(messages.at(-1).content).toContain(image);
    expect(textOf(messages)).toMatch(/attachment.* set aside/);
  },
);

test('reasoning and signatures stay with their call, unchanged', async () => {
  const signed = (n, size) => ({
    ...calling({
      ...call(`r${n}`, { text: prose(size) }),
      extra_content: { signature: `sig${n}` },
    }),
    reasoning_content: `thought ${n}`,
    reasoning_details: [{ data: `blob${n}` }],
  });
  const history = [user(TASK)];
  for (let n = 0; n < 20; n++)
    history.push(signed(n, n < 19 ? 10 : 9000), result(`r${n}`, prose(300)));

  const { messages } = await setUp().compactor.prepare(history);
  const callers = messages.filter((message) => message.tool_calls);
  expect(callers.at(-1).tool_calls[0].function.arguments).toContain('clipped');
  for (const { tool_calls: calls, reasoning_content, reasoning_details } of callers) {
    const n = calls[0].id.slice(1);
    expect([calls[0].extra_content, reasoning_content, reasoning_details]).toEqual([
      { signature: `sig${n}` },
      `thought ${n}`,
      [{ data: `blob${n}` }],
    ]);
  }
});

test('a value from an early result is still in sight 100 steps later, and can be read back', async () => {
  const { compactor } = setUp();
  const history = [
    ...session(0),
    calling(call('env')),
    result('env', `${prose(200)}LEDGER_PORT=48213\n${prose(200)}`),
  ];
  const { messages } = (await drive(compactor, history, 100)).at(-1);

  expect(textOf(messages)).not.toContain('48213');
  const [, id] = /^(\d+): .*LEDGER_PORT/m.exec(textOf(messages));
  expect(runRecallTool(history, { id: Number(id) })).toContain('LEDGER_PORT=48213');
  expect(searchHistory(history, 'ledger_port')[0].excerpt).toContain('48213');
});
