import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { inspectTranscript } from '../../src/frontends/inspect/analyse/inspection.js';
import { readSaved } from '../../src/frontends/inspect/read/load.js';
import { plainText, Unreadable } from '../../src/frontends/inspect/transcript.js';
import { claude, codex, OUTLINE, pi, SAMPLES, text } from './samples.js';
import { jsonLines, times, user } from './transcripts.js';

const read = (saved) =>
  readSaved(Buffer.from(typeof saved === 'string' ? saved : JSON.stringify(saved)));

/** The conversation in a few words a message, without what the user did not write. */
const outline = ({ messages }) =>
  messages
    .filter(({ role, isInjected }) => role !== 'system' && !isInjected)
    .map((message) => {
      const calls = (message.tool_calls ?? []).map(
        ({ function: it }) => `${it.name} ${it.arguments}`,
      );
      const words = plainText(message)
        .replace(/<returncode>.*\n/, '')
        .trim();
      return [`${message.role}:`, words, ...calls].filter(Boolean).join(' ');
    });

test.each(SAMPLES)('%s: %s', async (format, _, saved) => {
  const transcript = read(saved);
  expect([outline(transcript), transcript.warnings]).toEqual([OUTLINE, []]);
  expect(await inspectTranscript(transcript)).toMatchObject({
    format,
    prompts: 1,
    steps: 2,
    calls: 1,
    unpaired: [],
  });
});

test('a Claude Code log is read along its last branch, through a compaction, with parallel calls', async () => {
  const use = (id) => [{ type: 'tool_use', id, name: 'Read', input: { id } }];
  const answer = (id) => [{ type: 'tool_result', tool_use_id: id, content: id }];
  const transcript = read(
    jsonLines([
      claude('1', 'in another file', 'user', 'Go'),
      claude('2', '1', 'assistant', use('a'), 'reply'),
      claude('3', '2', 'user', answer('a')),
      claude('4', '2', 'assistant', use('b'), 'reply'),
      { ...claude('s', null, 'user', 'A subagent’s task'), isSidechain: true },
      claude('5', '4', 'user', answer('b')),
      claude('6', '5', 'user', 'Taken back'),
      claude('7', '6', 'assistant', use('c'), 'abandoned'),
      { type: 'system', uuid: '8', parentUuid: null, logicalParentUuid: '5' },
      { ...claude('9', '8', 'user', 'A summary'), isCompactSummary: true },
      claude('10', '9', 'user', 'Go on'),
    ]),
  );
  expect(outline(transcript)).toEqual([
    'user: Go',
    'assistant: Read {"id":"a"} Read {"id":"b"}',
    'tool: a',
    'tool: b',
    'user: Go on',
  ]);
  expect(transcript.warnings).toEqual(['Read the last branch, and left out 2 messages on others.']);
});

test.each([
  [
    'pi',
    jsonLines([
      { type: 'session' },
      pi('1', null, user('One')),
      pi('2', '1', user('Undone')),
      pi('3', '1', user('Two')),
    ]),
  ],
  [
    'Codex',
    jsonLines([
      codex(user('One')),
      codex(user('Undone')),
      { type: 'event_msg', payload: { type: 'thread_rolled_back', num_turns: 1 } },
      codex(user('Two')),
    ]),
  ],
  [
    'opencode',
    {
      info: { revert: { messageID: 'Undone' } },
      messages: ['One', 'Two', 'Undone'].map((id) => ({
        info: { id, role: 'user' },
        parts: [text(id)],
      })),
    },
  ],
])('what the user took back in %s is left out', (_, saved) => {
  const transcript = read(saved);
  expect(outline(transcript)).toEqual(['user: One', 'user: Two']);
  expect(transcript.warnings).toEqual([expect.stringContaining('left out 1 message')]);
});

test('a loop is found across the notices that an agent injects', async () => {
  const steps = times(6, (i) => [
    claude(`a${i}`, undefined, 'assistant', [
      { type: 'tool_use', id: `${i}`, name: 'Bash', input: { command: 'make' } },
    ]),
    claude(`b${i}`, undefined, 'user', [
      { type: 'tool_result', tool_use_id: `${i}`, content: 'No rule', is_error: true },
    ]),
    claude(`c${i}`, undefined, 'user', '<system-reminder>Keep a list.</system-reminder>'),
  ]);
  const { loops, prompts, tokens } = await inspectTranscript(
    read(jsonLines([claude('0', null, 'user', 'Go'), ...steps])),
  );
  expect([loops, prompts]).toMatchObject([[{ status: 'confirmed', lastStep: 6 }], 1]);
  expect(tokens.byRole.find(({ role }) => role === 'user').messages).toBe(1);
});

test("a log's line that was cut short is passed over with a warning", () => {
  const [one, two] = [claude('1', null, 'user', 'One'), claude('3', '2', 'user', 'Two')].map((it) =>
    JSON.stringify(it),
  );
  const transcript = read([one, '{"type":"user","message":{"cont', two].join('\n'));
  expect(outline(transcript)).toEqual(['user: One', 'user: Two']);
  expect(transcript.warnings).toEqual(['Passed over 1 damaged line, from line 2.']);
});

test('a reply of mini-swe-agent with two commands runs neither, and the complaint is no prompt', async () => {
  const two = { role: 'assistant', content: '```bash\nls\n```\n```bash\npwd\n```' };
  const messages = [user('Go'), two, user('Give exactly one command.')];
  const transcript = read({ trajectory_format: 'mini-swe-agent-1', messages });
  expect(await inspectTranscript(transcript)).toMatchObject({ calls: 0, prompts: 1, unpaired: [] });
});

test('calls in a form that is not read are not passed over in silence', () => {
  const { warnings } = read([
    user('Go'),
    { role: 'assistant', content: '<function=bash>ls</function>' },
  ]);
  expect(warnings).toEqual([expect.stringContaining('calls in their text')]);
});

test.each([
  ['Gemini CLI', { projectHash: '1', messages: [{ type: 'user', content: 'Go' }] }],
  ['OpenHands', [{ id: 0, source: 'user', action: 'message', message: 'Go' }]],
  ["Gemini's contents", { contents: [{ role: 'user', parts: [{ text: 'Go' }] }] }],
  ['Converse', [{ role: 'assistant', content: [{ toolUse: { name: 'ls' } }] }]],
  ['SWE-agent', { trajectory: [], history: [user('Go')] }],
  ['Cursor', jsonLines([{ role: 'user', message: { content: [text('Go')] } }])],
  ['Pydantic AI', [{ kind: 'request', parts: [{ part_kind: 'user-prompt' }] }]],
  ['"toolCalls"', [{ role: 'assistant', content: '', toolCalls: [{ id: '1' }] }]],
  ['only OpenAI has', { input: [{ type: 'item_reference', id: 'msg_1' }] }],
  ['inspect reads OpenAI', { events: [] }],
])('another format is refused with the words %s', (words, saved) => {
  expect(() => read(saved)).toThrow(words);
});

test('with any one value of a sample spoilt, it is still read or is refused with a cause', async () => {
  const junk = fc.constantFrom(undefined, null, 7, 'x', [], [null], {}, true);
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...SAMPLES),
      fc.nat(120),
      junk,
      async ([, , saved], place, value) => {
        const documents =
          typeof saved === 'string' ? saved.split('\n').map((line) => JSON.parse(line)) : [saved];
        const spoil = (key, old) => (key !== '' && place-- === 0 ? value : old);
        try {
          await inspectTranscript(
            read(documents.map((it) => JSON.stringify(it, spoil)).join('\n')),
          );
        } catch (error) {
          expect(error).toBeInstanceOf(Unreadable);
        }
      },
    ),
    { seed: 3, numRuns: 1500 },
  );
});
