import { describe, expect, test } from '@jest/globals';
import { describeModel } from '../../src/model/discover.js';
import { resolveEndpoint } from '../../src/model/endpoint.js';
import { APIS } from '../model/protocols.js';
import { clientOf, hello, tools } from '../model/support.js';
import { startLlama } from './server.js';

const ls = { tool: 'ls', args: { path: 'src' } };

describe.each(APIS)('on %s', (api) => {
  const clientOn = (server, traits?) => clientOf(server, { settings: { api }, traits });

  test('a text reply is streamed, and a repeated prompt is reported as cached', async () => {
    const { ask, deltas } = clientOn(await startLlama({ text: 'All done, and well.' }, 2048));
    const { reply } = await ask();
    expect(reply.message).toMatchObject({ role: 'assistant', content: 'All done, and well.' });
    expect(deltas.length).toBeGreaterThan(1);
    expect((await ask()).reply.usage.cachedTokens).toBeGreaterThan(reply.usage.cachedTokens);
  });

  test('a tool call is read, and taken back with its result', async () => {
    const { ask } = clientOn(await startLlama(ls, 2048));
    const { message } = (await ask({ tools })).reply;
    const [{ id, function: call }] = message.tool_calls;
    expect([call.name, JSON.parse(call.arguments)]).toEqual(['ls', ls.args]);

    const messages = [hello, message, { role: 'tool', tool_call_id: id, content: 'a.ts' }];
    expect(await ask({ tools, messages })).toMatchObject({ ok: true });
  });

  test('a call that the output limit cuts off is dropped', async () => {
    const long = {
      tool: 'ls',
      args: {
        path: 'one/two/three/four/five/six/seven/eight/nine/ten/eleven/twelve/thirteen/fourteen/fifteen',
      },
    };
    // No limit on Responses is lower.
    const { ask } = clientOn(await startLlama(long, 2048), { maxOutputTokens: 16 });
    const { reply } = await ask({ tools, maxTokens: 16 });
    expect([reply.truncated, reply.message.tool_calls]).toEqual([true, undefined]);
  });

  test('a history with broken arguments is still taken', async () => {
    const { ask } = clientOn(await startLlama(ls, 2048));
    const call = { id: 'a', type: 'function', function: { name: 'ls', arguments: '{"pa' } };
    const messages = [
      hello,
      { role: 'assistant', content: null, tool_calls: [call] },
      { role: 'tool', tool_call_id: 'a', content: 'Not JSON.' },
    ];
    expect(await ask({ tools, messages, patienceMs: 0 })).toMatchObject({ ok: true });
  });

  test.each(['llamacpp', undefined])(
    'the loaded window is discovered with the preset %s',
    async (provider) => {
      const { url } = await startLlama(ls, 3072);
      const endpoint = resolveEndpoint({ provider, baseUrl: url, api }, {});
      expect(await describeModel(endpoint, 'any', new AbortController().signal)).toEqual({
        contextWindow: 3072,
        windowSource: 'server',
      });
    },
  );

  test('an overflow is told at once, with the real window', async () => {
    const { ask, retries } = clientOn(await startLlama(ls, 2048));
    const { failure } = await ask({ messages: [{ role: 'user', content: 'word '.repeat(1000) }] });
    expect(failure).toMatchObject({ kind: 'overflow', body: { error: { n_ctx: 2048 } } });
    expect(retries).toEqual([]);
  });
});
