import { expect, test } from '@jest/globals';
import { countRequest, ResponsesCompactor } from '../../src/adapters/responses.js';
import { page, PIXEL, reader, serve, TASK, WINDOW } from './scenario.js';
import { RESPONSES } from './vendors.js';

const { model } = RESPONSES;
const task = { role: 'user', content: TASK };
const long = page(1).repeat(20);
const clipped = expect.stringContaining('clipped');
const prepare = async (history) =>
  (await new ResponsesCompactor({ model, contextWindow: WINDOW }).prepare(history)).input;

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
  const image_url = `data:image/png;base64,${PIXEL}`;
  const look = (n) => [
    { type: 'computer_call', id: `cu_${n}`, call_id: `c${n}`, action: { type: 'screenshot' } },
    {
      type: 'computer_call_output',
      call_id: `c${n}`,
      output: { type: 'computer_screenshot', image_url },
    },
  ];
  expect(await prepare([task, search, ...look(0)])).toEqual([task, search, ...look(0)]);

  const reads = [1, 2, 3, 4, 5, 6, 7].flatMap((n) => [
    RESPONSES.call(`r${n}`, { n }),
    RESPONSES.result(`r${n}`, page(n)),
  ]);
  const input = await prepare([task, ...look(0), ...reads]);
  expect(input[2].output).toEqual({
    type: 'computer_screenshot',
    image_url: expect.not.stringContaining(PIXEL),
  });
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
