import { describe, expect, test } from '@jest/globals';
import { callsOf, chunk, DONE, END, event, fragment, read } from './streams.js';

const TALLY = event({ choices: [], usage: { prompt_tokens: 9, completion_tokens: 2 } });

describe('two calls are told apart', () => {
  const [A, B] = ['{"path":"a"}', '{"path":"b"}'];
  test.each([
    [
      'by index, interleaved',
      [
        [{ index: 0, id: 'x' }, 'ls', ''],
        [{ index: 1, id: 'y' }, 'ls', B],
        [{ index: 0 }, undefined, A],
      ],
    ],
    [
      'when both have index 0',
      [
        [{ index: 0, id: 'x' }, 'ls', A],
        [{ index: 0, id: 'y' }, 'ls', B],
      ],
    ],
    [
      'with no index and no id',
      [
        [{}, 'ls', A],
        [{}, 'ls', '{"path":'],
        [{}, undefined, '"b"}'],
      ],
    ],
    [
      'when they share an id',
      [
        [{ index: 0, id: 'x' }, 'ls', A],
        [{ index: 0, id: 'x' }, 'ls', B],
      ],
    ],
    [
      'when every fragment repeats the name and id',
      [
        [{ id: 'x' }, 'ls', '{"path":'],
        [{ id: 'x' }, 'ls', '"a"}'],
        [{ id: 'y' }, 'ls', B],
      ],
    ],
    [
      'when every fragment has a new id',
      [
        [{ index: 1, id: 'x' }, 'ls', '{"path":'],
        [{ index: 1, id: 'y' }, '', '"a"}'],
        [{ index: 2, id: 'z' }, 'ls', B],
      ],
    ],
    [
      'when arguments are objects',
      [
        [{ index: 0 }, 'ls', { path: 'a' }],
        [{ index: 1 }, 'ls', { path: 'b' }],
      ],
    ],
  ])('%s', async (_, fragments) => {
    const reply = await read(...fragments.map((parts) => fragment(...parts)), END);
    expect(callsOf(reply)).toEqual([
      ['ls', A],
      ['ls', B],
    ]);
    expect(new Set(reply.message.tool_calls.map(({ id }) => id).filter(Boolean)).size).toBe(2);
  });
});

describe('the end of a reply', () => {
  const whole = fragment({ index: 0, id: 'x' }, 'ls', '{}');
  const half = fragment({ index: 1, id: 'y' }, 'bash', '{"command":"rm -r bu');
  const bare = fragment({ index: 0, id: 'x' }, 'ls', '');

  test.each([
    ['text that just stops', [chunk({ content: 'The ans' })]],
    ['a whole call that others might have followed', [whole]],
    ['half a call, closed by a gateway', [whole, half, DONE]],
    ['half a call, with usage', [half, TALLY, DONE]],
    ['a name whose arguments never came', [bare, DONE]],
    ['an empty chunk in place of an error', [chunk({ content: 'The ans' }), chunk({})]],
    ['an event that is not JSON', [chunk({ content: 'a' }), 'data: {"cho\n\n', END]],
    ['a finish that reports a failure', [chunk({ content: 'a' }, 'network_error'), DONE]],
  ])('%s is to be retried', async (_, parts) => {
    expect(await read(...parts)).toMatchObject({ cause: 'transient' });
  });

  test.each([
    ['a finish and no [DONE]', [whole, chunk({}, 'stop')]],
    ['[DONE] and no finish', [whole, DONE]],
    ['no arguments at all', [bare, END]],
    ['usage alone', [bare, TALLY]],
  ])('a call with %s is whole', async (_, parts) => {
    expect(callsOf(await read(...parts))).toEqual([['ls', '{}']]);
  });

  test('the output limit drops the call that it cut, and keeps the others', async () => {
    const reply = await read(whole, half, chunk({}, 'length'), DONE);
    expect([reply.truncated, callsOf(reply)]).toEqual([true, [['ls', '{}']]]);
    expect((await read(half, chunk({}, 'length'))).message).toEqual({
      role: 'assistant',
      content: '',
    });
  });

  test('broken JSON that the model finished is kept, so that it can be told', async () => {
    expect(callsOf(await read(half, END))).toEqual([['bash', '{"command":"rm -r bu']]);
  });

  test.each([
    ['model_context_window_exceeded', 'overflow'],
    ['sensitive', 'rejected'],
    ['content_filter', 'rejected'],
    ['function_call_filter: MALFORMED_FUNCTION_CALL', 'bad-call'],
  ])('the finish %s means %s', async (finish, cause) => {
    expect(await read(chunk({}, finish), DONE)).toMatchObject({ cause });
  });

  test.each([
    [
      'after the finish',
      chunk({}, 'stop') + event({ error: { code: 502, message: 'Gone.' } }),
      'transient',
    ],
    ['as an event', `event: error\n${event({ message: 'Rate limit reached.' })}`, 'rate-limit'],
    ['as an event of plain text', 'event: error\ndata: Prompt too long\n\n', 'overflow'],
    ['as a field', 'error: {"code":400,"message":"Bad grammar."}\n\n', 'rejected'],
    ['inside a choice', event({ choices: [{ error: { code: 402, message: 'Pay.' } }] }), 'quota'],
  ])('an error %s is found', async (_, tail, cause) => {
    expect(await read(chunk({ content: 'a' }), tail, DONE)).toMatchObject({ cause });
  });
});

describe('a body that is not a stream', () => {
  test('is read as a whole completion', async () => {
    const message = {
      content: 'Hi.',
      tool_calls: [{ id: 'x', function: { name: 'ls', arguments: '{}' } }],
    };
    const reply = await read(JSON.stringify({ choices: [{ message }] }, null, 2));
    expect(reply.message).toMatchObject(message);
  });

  test.each([
    ['{"error":"The prompt is greater than the context length"}', 'overflow'],
    ['{"error":"Unexpected endpoint or method."}', 'rejected'],
    ['<html><title>Sign in</title></html>', 'rejected'],
    ['{"choices":[{"mess', 'transient'],
    [': keep-alive\n\n', 'empty'],
  ])('%s means %s', async (body, cause) => {
    expect(await read(body)).toMatchObject({ cause });
  });
});

test('signed reasoning is joined into the blocks that were signed', async () => {
  const detail = (fields) =>
    chunk({ reasoning_details: [{ type: 'reasoning.text', index: 0, ...fields }] });
  const reply = await read(
    detail({ text: 'One ' }),
    detail({ text: 'thought.', signature: '' }),
    detail({ signature: 'sig' }),
    detail({ text: 'Another.' }),
    detail({ type: 'reasoning.encrypted', data: 'abc' }),
    detail({ type: 'reasoning.encrypted', data: 'def' }),
    END,
  );
  expect(reply.reasoning).toBe('One thought.Another.');
  expect(reply.message.reasoning_details).toMatchObject([
    { text: 'One thought.', signature: 'sig' },
    { text: 'Another.' },
    { data: 'abc' },
    { data: 'def' },
  ]);
});

test.each([
  [
    { usage: { prompt_tokens: 9, completion_tokens: 2 }, timings: { cache_n: 8 } },
    { cachedTokens: 8 },
  ],
  [
    { usage: { prompt_tokens: 9, prompt_cache_hit_tokens: 4, cost: 0.5 } },
    { cachedTokens: 4, cost: 0.5 },
  ],
  [{ usage: { prompt_tokens: 9, completion_tokens: 2, total_tokens: 30 } }, { outputTokens: 21 }],
  [{ x_groq: { usage: { prompt_tokens: 9, completion_tokens: 2 } } }, { outputTokens: 2 }],
])('usage is read from %j', async (fields, usage) => {
  const reply = await read(chunk({}, 'stop'), event({ choices: [], ...fields }), DONE);
  expect(reply.usage).toMatchObject({ inputTokens: 9, ...usage });
});
