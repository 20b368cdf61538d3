import { AIMessage } from '@langchain/core/messages';
import { expect, test } from '@jest/globals';
import { toChatMessages, toChatTools } from '../src/formats/index.js';
import { countRequest, SessionCompactor } from '../src/index.js';

const model = 'gpt-4o';
const task = { role: 'user', content: 'Go.' };
const said = (role, part) => ({ role, content: [part] });
const compactor = () => new SessionCompactor({ model, contextWindow: 8000 });
const naming = (entry) =>
  expect.objectContaining({ name: 'TypeError', message: expect.stringContaining(entry) });

test.each([
  ['compaction/anthropic', said('assistant', { type: 'tool_use', id: 'a', name: 'ls', input: {} })],
  ['compaction/anthropic', said('user', { type: 'tool_result', tool_use_id: 'a', content: 'A' })],
  ['compaction/responses', { type: 'function_call_output', call_id: 'a', output: 'A' }],
  ['compaction/responses', { type: 'reasoning', id: 'rs_1', summary: [] }],
  ['compaction/responses', said('assistant', { type: 'output_text', text: 'A' })],
  ['compaction/ai-sdk', said('tool', { type: 'tool-result', toolCallId: 'a', output: {} })],
  ['compaction/ai-sdk', said('user', { type: 'image', image: 'https://example.com/a.png' })],
  ['compaction/ai-sdk', { id: '1', role: 'user', parts: [{ type: 'text', text: 'A' }] }],
  ['compaction/ai-sdk', { role: 'assistant', content: '', toolInvocations: [{}] }],
  ['compaction/ai-sdk', { role: 'user', content: '', parts: [{ type: 'text', text: 'A' }] }],
  ['compaction/ai-sdk', { role: 'assistant', content: 'A', parts: [{ type: 'tool-invocation' }] }],
  ['compaction/langchain', new AIMessage('A')],
  ['compaction/langchain', new AIMessage('A').toJSON()],
  ['Gemini', { role: 'model', parts: [{ text: 'A' }] }],
  ['Converse', said('user', { toolResult: { toolUseId: 'a', content: [] } })],
])('a message for %s is refused by name: %#', async (entry, message) => {
  const messages = [task, message];
  expect(() => countRequest({ model, messages })).toThrow(naming(entry));
  expect(() => compactor().describe(messages)).toThrow(naming(entry));
  await expect(compactor().prepare(messages)).rejects.toEqual(naming(entry));
});

test.each([
  ['compaction/anthropic', { name: 'ls', input_schema: { type: 'object' } }],
  ['compaction/responses', { type: 'function', name: 'ls', parameters: {} }],
])('a tool for %s is refused by name', async (entry, tool) => {
  expect(() => countRequest({ model, messages: [task], tools: [tool] })).toThrow(naming(entry));
  await expect(compactor().prepare([task], { tools: [tool] })).rejects.toEqual(naming(entry));
});

test.each([
  ['compaction/anthropic', { system: 'Be brief.', messages: [task] }],
  ['compaction/responses', { input: [task] }],
  ['Gemini', { contents: [] }],
])('a request for %s is refused by name', (entry, request) => {
  expect(() => countRequest({ model, ...request })).toThrow(naming(entry));
});

test('a format that has no reader is refused with those that have', () => {
  expect(() => toChatMessages('gemini', [])).toThrow('anthropic, responses, langchain');
  expect(() => toChatTools('langchain', [])).toThrow('anthropic, responses.');
});

const call = { id: 'a', type: 'function', function: { name: 'ls', arguments: '{}' } };
test.each([
  [task, { parts: [{ type: 'text', text: 'Go.' }] }],
  [task, { parts: ['Go.'] }],
  [{ role: 'assistant', content: '' }, { parts: [] }],
  [{ role: 'assistant', content: 'A' }, { toolInvocations: [] }],
  [
    { role: 'assistant', tool_calls: [call] },
    { parts: [{ type: 'tool-ls' }], toolInvocations: [{}] },
  ],
])('the chat message %j may also have %j', async (bare, extra) => {
  const messages = [{ ...bare, ...extra }];
  expect(countRequest({ model, messages })).toBe(countRequest({ model, messages: [bare] }));
  expect((await compactor().prepare(messages)).messages[0]).toBe(messages[0]);
});

test.each(['instructions', 'input', 'contents'])('a chat request may also have %s', (field) => {
  const request = { model, messages: [task] };
  expect(countRequest({ ...request, [field]: 'A' })).toBe(countRequest(request));
});
