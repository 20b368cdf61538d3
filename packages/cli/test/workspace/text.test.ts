import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { decodeSaved, encode } from '../../src/base/decode.js';
import { replace } from '../../src/workspace/editing/replace.js';
import { LineBuffer } from '../../src/workspace/line-buffer.js';
import { SavedOutput } from '../../src/workspace/saved-output.js';
import { bytesOf, textFileOf } from '../../src/workspace/text-file.js';
import { KEY, savedPath, scratch } from './scratch.js';

const textOf = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units) });

test('whatever is read as text is written back as the same bytes', () => {
  const marks = fc.constantFrom([], [0xef, 0xbb, 0xbf], [0xff, 0xfe], [0xfe, 0xff]);
  fc.assert(
    fc.property(marks, marks, fc.uint8Array(), (first, second, rest) => {
      const bytes = Buffer.from([...first, ...second, ...rest]);
      const file = textFileOf(bytes);
      expect(bytesOf(file.text, file)).toEqual(bytes);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('a replacement leaves all else as it was, however line ends are mixed', async () => {
  const text = textOf('a', '\n', '\r\n');
  await fc.assert(
    fc.asyncProperty(text, text, text, async (before, inside, after) => {
      const old = `<${inside.replaceAll('\r', '')}>`;
      expect(await replace(`${before}<${inside}>${after}`, old, 'new')).toMatchObject({
        ok: true,
        text: `${before}new${after}`,
      });
    }),
    { seed: 1 },
  );
});

test('however a stream is split, no text is lost and no key or character is cut', () => {
  const redact = (text: string) => text.replaceAll(KEY, '[redacted]');
  const stream = textOf(KEY, '😀', '\r\n', 'x'.repeat(4090), '😀'.repeat(4100));
  fc.assert(
    fc.property(stream, fc.integer({ min: 5, max: 9000 }), (text, size) => {
      const bytes = Buffer.from(text);
      const buffer = new LineBuffer(redact);
      const pieces = [];
      for (let at = 0; at < bytes.length; at += size) {
        pieces.push(buffer.push(bytes.subarray(at, at + size)));
      }
      pieces.push(buffer.flush());
      expect(pieces.map(redact).join('')).toBe(redact(text));
      expect(pieces.every((piece) => piece.isWellFormed())).toBe(true);
    }),
    { seed: 1, numRuns: 50 },
  );
});

test('output is given whole if it fits, and else saved whole and cut to the limit', () => {
  const { root } = scratch();
  const pieces = fc.array(textOf('\n', '😀'.repeat(20), 'a few words'));
  fc.assert(
    fc.property(pieces, fc.integer({ min: 300, max: 900 }), (texts, limit) => {
      const output = new SavedOutput(root, limit);
      for (const text of texts) output.write(text);
      const [result, whole] = [output.finish(), texts.join('')];
      if (whole.length <= limit) return expect(result).toBe(whole);
      const [head, tail] = result.split(/\n\[Middle.*\]\n/);
      expect(result.length).toBeLessThanOrEqual(limit);
      expect(result.isWellFormed() && whole.startsWith(head) && whole.endsWith(tail)).toBe(true);
      expect(readFileSync(savedPath(result), 'utf8')).toBe(whole);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test.each(['model = "è"', 'x = "año"', 'café', 'until = "très “bien” à côté"', '# Größe ändern'])(
  'a short setting in Windows-1252 is not taken for another encoding: %s',
  (text) => expect(decodeSaved(encode(text, 'Windows-1252'))).toBe(text),
);
