import { expect, test } from '@jest/globals';
import { countRequest, ResponsesCompactor } from '../../src/adapters/responses.js';
import { page, reader, serve, TASK, WINDOW } from './scenario.js';
import { RESPONSES } from './vendors.js';

const { model } = RESPONSES;
const task = { role: 'user', content: TASK };
const long = page(1).repeat(20);
const clipped = expect.stringContaining('clipped');
const prepare = async (history, contextWindow = WINDOW) =>
  (await new ResponsesCompactor({ model, contextWindow }).prepare(history)).input;

test('custom calls and patches are clipped in their own fields, and a lost answer gets its type', async () => {
  const operation = (diff) => ({ type: 'create_file', path: 'a.txt', diff });
  const custom = (input) => ({ type: 'custom_tool_call', call_id: 'a', name: 'run', input });
  const patch = (diff) => ({
    type: 'apply_patch_call',
    call_id: 'b',
    status: 'completed',
    operation: operation(diff),
  });
  const output = (output) => ({ type: 'custom_tool_call_output', call_id: 'a', output });
  const input = await prepare([task, custom(long), patch(long), output(long), task]);

  expect(input).toEqual([
    task,
    custom(clipped),
    patch(clipped),
    output(clipped),
    { type: 'apply_patch_call_output', call_id: 'b', status: 'failed', output: expect.any(String) },
    task,
  ]);
  await RESPONSES.connect(await serve(reader(0)), model).ask(input, {});
});

test('a clipped reply keeps its phase, and loses its reasoning and the ids that need that', async () => {
  const said = (text) => ({
    type: 'message',
    role: 'assistant',
    phase: 'commentary',
    status: 'completed',
    content: [{ type: 'output_text', text, annotations: [] }],
  });
  const [call, result] = [RESPONSES.call('a', {}), RESPONSES.result('a', 'A')];
  const reasoning = { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'abc' };
  const history = [
    task,
    reasoning,
    { ...said(long), id: 'msg_1' },
    { ...call, id: 'fc_1' },
    result,
  ];
  expect(await prepare(history)).toEqual([task, said(clipped), call, result]);
});

test("OpenAI's own tools pass through, and an old screenshot gives way to another", async () => {
  const search = {
    type: 'web_search_call',
    id: 'ws_1',
    status: 'completed',
    action: { type: 'search', query: 'ledger' },
  };
  const image_url = 'https://example.com/screen.png';
  const look = (n) => [
    { type: 'computer_call', id: `cu_${n}`, call_id: `c${n}`, action: { type: 'screenshot' } },
    {
      type: 'computer_call_output',
      call_id: `c${n}`,
      output: { type: 'computer_screenshot', image_url },
    },
  ];
  expect(await prepare([task, search, ...look(0)])).toEqual([task, search, ...look(0)]);

  const input = await prepare([task, ...[...Array(12).keys()].flatMap(look)], 16_000);
  const screens = input.flatMap(({ output }) => output ?? []);
  expect(screens.at(0)).toEqual({
    type: 'computer_screenshot',
    image_url: expect.stringMatching(/^data:image/),
  });
  expect(screens.at(-1)).toEqual({ type: 'computer_screenshot', image_url });
});

test('what is stored at OpenAI cannot be counted, and is refused', async () => {
  await expect(prepare([task, { type: 'item_reference', id: 'msg_1' }])).rejects.toThrow(
    'history[1] refers to a stored item',
  );
  expect(() => countRequest({ model, input: 'Hello', previous_response_id: 'resp_1' })).toThrow(
    'previous_response_id',
  );
  expect(countRequest({ model, input: TASK })).toBe(countRequest({ model, input: [task] }));
});

const scripts = Array.from({ length: 12 }, (_, n) => `cat > f${n} <<E\n${page(n).repeat(2)}\nE`);
test.each([
  ['shell_call', 'action', { commands: scripts }, { commands: [clipped] }],
  [
    'local_shell_call',
    'action',
    { type: 'exec', command: scripts },
    { type: 'exec', command: [clipped] },
  ],
  [
    'computer_call',
    'actions',
    scripts.map((text) => ({ type: 'type', text })),
    scripts.map(() => ({ type: 'type', text: clipped })),
  ],
])('a clipped %s keeps the shape of its %s', async (type, field, whole, expected) => {
  const input = await prepare([task, { type, call_id: 'a', [field]: whole }]);
  expect(input[1]).toEqual({ type, call_id: 'a', [field]: expected });
});

test.each(
  [
    [{ type: 'web_search_call', id: 'ws_1', action: { type: 'search', query: 'ledger' } }],
    [
      { type: 'computer_call', id: 'cu_1', call_id: 'a', action: { type: 'wait' } },
      { type: 'computer_call_output', call_id: 'a', output: { type: 'computer_screenshot' } },
    ],
  ].map((items) => [items[0].type, items]),
)('a %s, which must have its id, keeps the reasoning that the id needs', async (_type, items) => {
  const reasoning = (id) => ({ type: 'reasoning', id, summary: [], encrypted_content: 'abc' });
  const [call, result] = [RESPONSES.call('b', {}), RESPONSES.result('b', 'B')];
  const kept = [task, reasoning('rs_1'), ...items, task];
  const compactor = new ResponsesCompactor({ model, contextWindow: 16_000 });
  await compactor.prepare([task], { instructions: 'Old.' });
  const history = [...kept, reasoning('rs_2'), { ...call, id: 'fc_1' }, result];
  const { input } = await compactor.prepare(history, { instructions: 'New.' });
  expect(input).toEqual([...kept, call, result]);
});
