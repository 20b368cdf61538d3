import { expect, test } from '@jest/globals';
import { scratchDir } from '@longhaul/testkit';
import fc from 'fast-check';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { linesBackwards, linesFrom } from '../../src/session/lines.js';
import { readRecords } from '../../src/session/log-reader.js';
import { LogWriter } from '../../src/session/log-writer.js';

const file = join(scratchDir(), 'log.jsonl');
const seeded = { seed: 20_240_607, numRuns: 60 };

/** Short, or long enough for characters of several bytes to straddle the reader's chunks. */
const text = fc
  .tuple(fc.string({ unit: 'grapheme', maxLength: 8 }), fc.constantFrom(1, 1, 9000))
  .map(([piece, times]) => piece.repeat(times));

test('lines read the same forwards, backwards and from any line on', () => {
  fc.assert(
    fc.property(fc.array(text, { minLength: 1 }), (lines) => {
      writeFileSync(file, lines.map((line) => `${line}\n`).join(''));
      const read = [...linesFrom(file)];
      expect(read.map((line) => line.text)).toEqual(lines);
      expect([...linesFrom(file, read[0].end)]).toEqual(read.slice(1));
      expect([...linesBackwards(file)].reverse()).toEqual([...lines, '']);
    }),
    seeded,
  );
});

test('a log cut at any byte keeps every whole record, and takes new ones', () => {
  fc.assert(
    fc.property(fc.array(text, { minLength: 1 }), fc.nat(), (contents, cut) => {
      const records = contents.map((content) => ({ type: 'history.note', content }));
      const body = Buffer.from(records.map((record) => `${JSON.stringify(record)}\n`).join(''));
      const kept = cut % (body.length + 1);
      writeFileSync(
        file,
        Buffer.concat([Buffer.from('{"type":"log.opened"}\n'), body.subarray(0, kept)]),
      );
      // A record that lacks only its newline is whole.
      const whole = records.slice(0, String(body.subarray(0, kept + 1)).split('\n').length - 1);

      const damaged = [];
      const read = () =>
        [...readRecords(file, (line) => damaged.push(line))].filter((r) => r.type !== 'log.torn');
      expect(read()).toEqual(whole);
      const writer = new LogWriter(file, () => 0);
      writer.append('{"type":"goal.set"}');
      writer.close();
      expect(read()).toEqual([...whole, { type: 'goal.set' }]);
      expect(damaged).toEqual([]);
    }),
    seeded,
  );
});
