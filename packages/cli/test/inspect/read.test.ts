import { gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { documentsIn } from '../../src/frontends/inspect/read/json.js';
import { readSaved } from '../../src/frontends/inspect/read/load.js';
import { Unreadable } from '../../src/frontends/inspect/transcript.js';
import { ask, jsonLines, result, times, user } from './transcripts.js';

const MESSAGES = [user('Fix the café'), ask('1', 'bash', { command: 'ls' }), result('1', 'a\r\nb')];
const HEADER = { type: 'log.opened', version: 1, id: 'ab', cwd: '.', project: '.' };
const ADDED = { type: 'message.added', id: '1', text: 'Go', source: 'direct' };

const read = (text) => readSaved(Buffer.from(text));
function refusal(text) {
  try {
    return read(text);
  } catch (error) {
    if (error instanceof Unreadable) return `${error.line ?? '-'}: ${error.message}`;
    throw error;
  }
}

const FORMS = {
  array: JSON.stringify(MESSAGES, null, 2),
  request: JSON.stringify({ messages: MESSAGES, tools: null }, null, '\t'),
  lines: jsonLines(MESSAGES),
  'jq output': MESSAGES.map((message) => JSON.stringify(message, null, 2)).join('\n'),
};
const SAVINGS = {
  BOM: (text) => Buffer.from(`\ufeff${text}`),
  CRLF: (text) => Buffer.from(text.replaceAll('\n', '\r\n')),
  'blank lines': (text) => Buffer.from(`\n${text.replaceAll('\n', '\n \n')}\n\n`),
  'UTF-16LE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'UTF-16BE with no mark': (text) => Buffer.from(text, 'utf16le').swap16(),
  'Windows-1252': (text) => Buffer.from(text, 'latin1'),
};

test.each(Object.keys(SAVINGS))('every form is read when saved with %s', (saving) => {
  for (const text of Object.values(FORMS)) {
    expect(readSaved(SAVINGS[saving](text)).messages).toEqual(MESSAGES);
  }
  expect(readSaved(SAVINGS[saving](jsonLines([HEADER, ADDED]))).messages[1].content).toBe('Go');
});

test('the liberties of SDKs and older APIs are mended', () => {
  const { messages } = read(
    jsonLines([
      { role: 'assistant', content: 'Hi', tool_calls: null, function_call: null, name: null },
      { role: 'assistant', tool_calls: [{ function: { name: 'ls', arguments: { path: '.' } } }] },
      { role: 'tool', content: { files: [] } },
      { role: 'assistant', content: null, function_call: { name: 'pwd', arguments: '{}' } },
      { role: 'function', name: 'pwd', content: '/' },
    ]),
  );
  expect(messages).toMatchObject([
    { role: 'assistant', content: 'Hi' },
    { tool_calls: ask('', 'ls', { path: '.' }).tool_calls },
    result('', '{"files":[]}'),
    ask('pwd', 'pwd', {}),
    result('pwd', '/'),
  ]);
});

const HI = JSON.stringify(user('Hi'));

test.each([
  [' \n', '-: it is empty'],
  ['[]', '1: it has no messages'],
  ['\nUser: hello', '2: expected a JSON value, but found ‹User: hello›'],
  [`${HI}\n\n{"role":"user","content":"cut`, '3: a string is not closed'],
  [`[\n${HI},\n${HI}\n\n`, '3: expected a comma or ], but the text ends'],
  [`[\n${HI}\n${HI}]`, '3: expected a comma'],
  [`[\n${HI},\n]`, '3: expected a JSON value, but found ‹]›. JSON allows no comma'],
  ["[{'role': 'user'}]", 'json.dump'],
  ['{"role":"user","content":"C:\\work"}', '1: a string has a backslash that starts no escape'],
  [`[\n${HI},\n{"type":"human"}]`, '3: message 2 has no "role"; its keys are ["type"]'],
  [`${HI}\n{"role":"robot"}`, '2: message 2 has the role "robot"'],
  [`${HI}\nnull`, '2: message 2 is null'],
  ['{"role":"assistant","tool_calls":[{}]}', 'has no "function" with a "name" in its call 1'],
  [
    `${JSON.stringify(MESSAGES[1])}\n{"role":"user","content":[{"type":"tool_result"}]}`,
    '2: message 2 has a "tool_result" part',
  ],
  ['{"messages":"Hi"}', '"messages" is not a list'],
  [`{"messages":[${HI}],\n"tools":[1]}`, '2: "tools" is not a list of tools'],
  [`{"messages":[${HI}]}\n{"messages":[${HI}]}`, '2: more follows a whole conversation'],
  [jsonLines([HEADER]), 'the session has no messages yet'],
  [jsonLines([HEADER, { type: 'history.reply' }]), '2: this record is damaged'],
])('%j is refused with its line and cause', (text, cause) => {
  expect(refusal(text)).toContain(cause);
});

test('what is not text, or is past a limit, is refused', () => {
  expect(refusal(gzipSync(HI))).toContain('compressed');
  expect(refusal(Buffer.from([0x89, 0x50, 0, 0, 1]))).toContain('not UTF-8 or UTF-16');
  expect(refusal('['.repeat(1e6))).toContain('more than 100 deep');
  expect(refusal(jsonLines(times(20_001, () => user(''))))).toContain('the limit is 20,000');
});

test("a log's damaged lines are passed over with a warning, and a newer format is refused", () => {
  const { messages, warnings } = read(`${jsonLines([HEADER, ADDED])}\n{"type":"hist`);
  expect(messages).toHaveLength(2);
  expect(warnings).toEqual(['Passed over 1 damaged line, from line 3.']);
  expect(() => read(jsonLines([{ ...HEADER, version: 99 }]))).toThrow('Upgrade');
});

test('the reader agrees with JSON.parse, on whole and on damaged text', () => {
  const outcome = (parse) => {
    try {
      return parse();
    } catch {
      return 'refused';
    }
  };
  const damage = fc.constantFrom('', '', ...'",:[]{}\\0-e\n');
  fc.assert(
    fc.property(fc.json({ maxDepth: 4 }), fc.nat(), damage, (json, position, char) => {
      const at = position % json.length;
      const text = json.slice(0, at) + char + json.slice(at);
      const values = documentsIn(text).map(({ value }) => value);
      const ours = values.length === 1 && values[0] !== undefined ? values[0] : 'refused';
      expect(JSON.stringify(ours)).toBe(JSON.stringify(outcome(() => JSON.parse(text))));
    }),
    { seed: 7, numRuns: 1000 },
  );
});
