import { describe, expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import { isCallInText } from '../../src/model/stream/call-in-text.js';
import { project } from '../support/in-process.js';
import { longTask, TASK } from '../support/long-task.js';
import { bash, promptOf } from '../support/project.js';
import { APIS, on } from './protocols.js';
import { chunk, DONE, event, read } from './streams.js';
import { clientOf, hello, rawServer, strictServer } from './support.js';

const QWEN =
  '<tool_call>\n<function=bash>\n<parameter=command>\nls\n</parameter>\n</function>\n</tool_call>';
const JSON_CALL = '{"name": "bash", "arguments": {"command": "ls"}}';

describe('a call written as text', () => {
  test.each([
    QWEN,
    `I will list the files. ${QWEN}`,
    '<tool_call><function=bash><parameter=command>ls',
    `<tool_call>${JSON_CALL}</tool_call>`,
    'Listing.\n<invoke name="bash">\n<parameter name="command">ls</parameter>\n</invoke>',
    '[TOOL_CALLS]bash[ARGS]{"command": "ls"}',
    JSON_CALL,
    `Let me look.\n${JSON_CALL}`,
    `\`\`\`json\n${JSON_CALL}\n\`\`\``,
    `[{"type": "function", "function": ${JSON_CALL}}]`,
    '<|tool_call>call:bash{command:<|"|>ls<|"|>}<tool_call|>',
    '<tool_use>\n<name>bash</name>\n</tool_use>',
    '<function name="bash"><param name="command">ls</param></function>',
    'Listing.\n<bash>\n<command>ls</command>\n</bash>',
    '[bash(command="ls")]',
    '```tool_code\nprint(default_api.bash(command="ls"))\n```',
    '{"tool_name": "Bash", "tool_input": {"command": "ls"}}',
    `I'll list the files:\n\n\`\`\`json\n${JSON_CALL}\n\`\`\``,
  ])('is seen in %j', (text) => expect(isCallInText(text, ['bash'])).toBe(true));

  test.each([
    'The parser now accepts `<tool_call>` and `<function=bash>`.',
    'The template wraps each call in <tool_call> tags, which the server strips.',
    `Qwen writes calls like this:\n\n\`\`\`xml\n${QWEN}\n\`\`\`\n\nThe test covers it.`,
    `The log had:\n> ${JSON_CALL}`,
    'bash(command) now takes a timeout (in seconds)',
    '{"name": "my-package", "version": "1.0.0"}',
    '{"name": "bash", "description": "Runs a command.", "parameters": {}}',
    `A call looks like this:\n\n\`\`\`json\n${JSON_CALL}\n\`\`\``,
    'Call it as bash(command="ls")',
    '<project>\n<name>bash</name>\n</project>',
  ])('is not seen in %j', (text) => expect(isCallInText(text, ['bash'])).toBe(false));

  test.each([
    ...APIS.map((api) => [api, { text: QWEN }]),
    ['chat', { text: 'Listing.', finish: 'tool_calls' }],
    ['messages', { text: 'Listing.', finish: 'tool_calls' }],
  ])('on %s, %j is not done: the model is told and asked again', async (api, reply) => {
    const p = await project({ script: [reply, bash('touch ran'), 'Done.'] });
    const { code } = await p.run('Go.', ...on(api));
    expect([code, p.has('ran'), p.server.refused]).toEqual([0, true, []]);
    expect(p.server.requests[1].messages.at(-1).content).toContain('nothing ran');
  });

  test('again and again ends the run, naming the likely cause', async () => {
    const p = await project({ script: () => QWEN });
    const { code, events } = await p.run('Go.');
    expect(code).not.toBe(0);
    expect(events().at(-1).message).toContain('tool-call parser');
  });
});

describe('<think>', () => {
  test.each([
    ['<think>Hm.</think>\n\nYes.', 'Hm.', 'Yes.'],
    ['\n<think>a < b</think>', 'a < b', ''],
    ['<think>Cut of', 'Cut of', ''],
    ['Strip <think>…</think> from it.', '', 'Strip <think>…</think> from it.'],
    ['<th', '', '<th'],
    ['<thought>Hm.</thought>Yes.', 'Hm.', 'Yes.'],
    ['[THINK]a[0][/THINK]Yes.', 'a[0]', 'Yes.'],
    ['Hm.\n</think>\n\nYes.', 'Hm.\n', 'Yes.'],
    ['It ends in:\n```\n</think>\n```', '', 'It ends in:\n```\n</think>\n```'],
  ])('%j is read alike in one piece and by character', async (text, reasoning, content) => {
    for (const pieces of [[text], [...text]]) {
      const chunks = pieces.map((piece) => chunk({ content: piece }));
      expect(await read(...chunks, chunk({}, 'stop'), DONE)).toMatchObject({
        reasoning,
        message: { content },
      });
    }
  });

  test.each(APIS)('on %s, alone it is no answer, and it is never shown as text', async (api) => {
    const p = await project({ script: ['<think>Hm.</think>', '<think>Ah.</think>Done.'] });
    const { events } = await p.run('Go.', ...on(api));
    const shown = events('text.delta').filter(({ channel }) => channel === 'text');
    expect([events().at(-1).answer, shown.map(({ text }) => text).join('')]).toEqual([
      'Done.',
      'Done.',
    ]);
    expect(p.server.refused).toEqual([]);
  });
});

test.each([
  ['chat', event({ type: 'ping' })],
  ['chat', chunk({})],
  ['chat', chunk({ content: '', reasoning_content: '', tool_calls: [{ index: 0 }] })],
  ['messages', event({ type: 'ping' })],
  [
    'messages',
    event({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: '' } }),
  ],
  ['responses', event({ type: 'response.in_progress', response: {} })],
  ['responses', event({ type: 'response.output_text.delta', delta: '' })],
])('on %s, the idle limit holds against %j for ever', async (api, keepAlive) => {
  const server = await rawServer((response) => {
    const timer = setInterval(() => response.write(keepAlive), 5);
    response.on('close', () => clearInterval(timer));
  });
  const { ask } = clientOf(server, { settings: { api }, idleTimeoutMs: 40 });
  expect((await ask({ patienceMs: 0 })).failure.message).toContain('idle');
});

test.each(APIS)('on %s, half a surrogate pair goes both ways as U+FFFD', async (api) => {
  const server = await strictServer([
    { text: 'a\ud83d', calls: [{ name: 'ls', args: '{"p":"\\ud83d"}' }] },
    'Done.',
  ]);
  const { ask } = clientOf(server, { settings: { api } });
  const { message } = (await ask()).reply;
  const result = {
    role: 'tool',
    tool_call_id: message.tool_calls[0].id,
    content: '\ude00 😀 \\ud83d',
  };
  await ask({ messages: [hello, message, result] });

  expect(server.requests[1].messages.slice(1)).toMatchObject([
    { content: 'a\uFFFD', tool_calls: [{ function: { arguments: '{"p":"\uFFFD"}' } }] },
    { content: '\uFFFD 😀 \\ud83d' },
  ]);
});

test.each([
  ['Copilot', 'prompt token count of 14000 exceeds the limit of 12288', 12_288],
  [
    'Ollama',
    "input length (14000 tokens) exceeds the model's maximum context length (12288 tokens)",
    12_288,
  ],
  ['Anthropic', 'prompt is too long: 14000 tokens > 12288 maximum', 12_288],
  ['MiniMax', 'invalid params, context window exceeds limit (2013)'],
  ['OpenAI', 'Your input exceeds the context window of this model.'],
])("%s's overflow leads to a compaction", async (_, message, window = undefined) => {
  const { files, script } = longTask(9);
  const p = await project({
    files,
    script: (request, i) =>
      request.promptTokens > 12_288 ? { error: { status: 400, message } } : script(request, i),
  });
  const { code, events } = await p.run(TASK);
  const learnt = events('context.pressure').at(-1).contextWindow;
  expect([code, events('context.compacted').length > 0]).toEqual([0, true]);
  expect(window ? learnt === window : learnt > 8000 && learnt < 16_000).toBe(true);
});

describe('while a request waits to be retried', () => {
  /** The clock stands still, so the wait would never end by itself. */
  async function waiting(settings = {}) {
    const busy = { error: { status: 503 } };
    const p = await project({ script: [busy, 'Done.'], ...settings });
    const { agent, events } = await p.open();
    const ended = agent.run(TASK);
    await waitFor(() => events('request.retried')[0]);
    return { ...p, agent, events, ended };
  }

  test('a message gets through', async () => {
    const { agent, ended, server } = await waiting();
    agent.send({ type: 'message.send', text: 'Also the docs.' });
    expect((await ended).reason).toBe('done');
    expect(promptOf(server.requests[1])).toContain('Also the docs.');
  });

  test('another model takes over', async () => {
    const { agent, ended, server } = await waiting();
    agent.send({ type: 'model.set', model: 'other' });
    expect([(await ended).reason, server.requests[1].model]).toEqual(['done', 'other']);
  });

  test.each([
    ['step', {}],
    [
      'summary',
      {
        ...longTask(40),
        contextWindow: 8000,
        summary: (_, i) => (i ? 'Fine.' : { error: { status: 503 } }),
      },
    ],
  ])('a pause holds a %s', async (_, settings) => {
    const { agent, events, ended } = await waiting(settings);
    agent.send({ type: 'run.pause' });
    await waitFor(() => events('phase.changed').at(-1).phase === 'paused');
    agent.send({ type: 'run.unpause' });
    expect([(await ended).reason, events('notice.raised')]).toEqual(['done', []]);
  });

  test('the passed-in clock ends the wait', async () => {
    const { clock, ended } = await waiting();
    clock.advance(250);
    expect((await ended).reason).toBe('done');
  });
});
