import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { callsOf, chunk, DONE, END, event, fragment, read, readPieces } from './streams.js';

const runs = { seed: 20_260, numRuns: 300 };
const words = fc.array(fc.string({ unit: 'binary', maxLength: 6 }), { maxLength: 4 });
const replies = fc.record({
  reasoning: words,
  text: words,
  calls: fc.array(
    fc.tuple(
      fc.constantFrom('ls', 'bash'),
      fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 1 }), { maxKeys: 2 }).map(JSON.stringify),
    ),
    { maxLength: 3 },
  ),
  indexing: fc.constantFrom(
    (n) => n,
    (n) => n + 1,
    () => 0,
    () => undefined,
  ),
  size: fc.integer({ min: 1, max: 30 }),
  lineEnd: fc.constantFrom('\n', '\r\n', '\r'),
  comment: fc.constantFrom('', ': keep-alive\n\n'),
});

function streamOf({ reasoning, text, calls, indexing, size, lineEnd, comment }) {
  const events = [
    ...reasoning.map((piece) => chunk({ reasoning: piece })),
    ...text.map((piece) => chunk({ content: piece })),
    ...calls.flatMap(([name, args], n) => [
      fragment({ index: indexing(n), id: `id${n}` }, name, ''),
      ...args
        .match(new RegExp(`.{1,${size}}`, 'gs'))
        .map((piece) => fragment({ index: indexing(n) }, '', piece)),
    ]),
    chunk({}, 'stop'),
    DONE,
  ];
  return Buffer.from(events.join(comment).replaceAll('\n', lineEnd));
}

const isWhole = (reply, { reasoning, text, calls }) =>
  expect([reply.reasoning, reply.message.content ?? '', callsOf(reply)]).toEqual([
    reasoning.join(''),
    text.join(''),
    calls,
  ]);

test('where the network splits a reply makes no difference', () =>
  fc.assert(
    fc.asyncProperty(replies, fc.integer({ min: 1, max: 40 }), async (sent, step) => {
      const bytes = streamOf(sent);
      const pieces = [];
      for (let at = 0; at < bytes.length; at += step) pieces.push(bytes.subarray(at, at + step));
      isWhole(await readPieces(pieces), sent);
    }),
    runs,
  ));

test('a cut at any byte gives a retry or all of it, never a part', () =>
  fc.assert(
    fc.asyncProperty(replies, fc.nat(), async (sent, cut) => {
      const bytes = streamOf(sent);
      const outcome = await readPieces([bytes.subarray(0, cut % bytes.length)]);
      if (outcome.cause) expect(['transient', 'empty']).toContain(outcome.cause);
      else isWhole(outcome, sent);
    }),
    runs,
  ));

test('fields of the wrong type never throw, nor reach the message', () => {
  const junk = fc.jsonValue({ maxDepth: 2 });
  const call = fc.record({
    index: junk,
    id: junk,
    function: fc.record({ name: junk, arguments: junk }),
  });
  const delta = fc.record({
    content: junk,
    reasoning_details: junk,
    tool_calls: fc.oneof(junk, fc.array(call)),
  });
  return fc.assert(
    fc.asyncProperty(
      fc.array(
        fc.oneof(
          junk.map(event),
          delta.map((fields) => chunk(fields)),
        ),
      ),
      async (events) => {
        const { message } = await read(...events, END);
        const strings = [message.content ?? '', ...callsOf({ message }).flat()];
        expect(strings.filter((value) => typeof value !== 'string')).toEqual([]);
      },
    ),
    runs,
  );
});
