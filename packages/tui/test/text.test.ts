import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { InputDecoder } from '../src/terminal/input-decoder.js';
import { parseDiff } from '../src/text/diff.js';
import { formatDuration, formatTokens } from '../src/text/format.js';
import { lineText, lineWidth, span, truncate } from '../src/text/line.js';
import { markdown } from '../src/text/markdown.js';
import { wrap, wrapCode } from '../src/text/wrap.js';

const SEEDED = { seed: 5, numRuns: 300 };
const made = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 60, size: 'max' });
const prose = made('a', 'word', ' ', '\n', '語', '🚀', '👩‍👩‍👧', 'é', '\t', '\x1b').map((parts) =>
  parts.join(''),
);
const widths = fc.integer({ min: 2, max: 40 });
const draw = (source, width = 40) => markdown(source, width).map((row) => lineText(row).trimEnd());

test('wrapping fits the width and loses nothing', () => {
  fc.assert(
    fc.property(prose, widths, (text, width) => {
      const line = [span(text)];
      const [words, code] = [wrap(line, width), wrapCode(line, width)];
      for (const row of [...words, ...code, truncate(line, width)]) {
        expect(lineWidth(row)).toBeLessThanOrEqual(width);
      }
      expect(code.map(lineText).join('')).toBe(lineText(line).replaceAll('\n', ''));
      expect(words.map(lineText).join('').replaceAll(' ', '')).toBe(
        lineText(line).replace(/\s/g, ''),
      );
    }),
    SEEDED,
  );
});

describe('Markdown', () => {
  test('fits the width, however it is cut off or nested', () => {
    const marks = made(
      '# ',
      '> ',
      '- ',
      '1. ',
      '```',
      '|',
      '|-|',
      '**',
      '`',
      '[a](b)',
      '\n',
      '\n\n',
      '  ',
      '語 text',
    );
    fc.assert(
      fc.property(marks, widths, (parts, width) => {
        for (const row of markdown(parts.join(''), width + 20)) {
          expect(lineWidth(row)).toBeLessThanOrEqual(width + 20);
        }
      }),
      SEEDED,
    );
  });

  test.each([
    ['lists', '9. a\n   - b\n10. c', [' 9. a', '    • b', '10. c']],
    ['tasks', '- [x] a\n- [ ] b', ['• [x] a', '• [ ] b']],
    ['loose tasks', '- [x] a\n\n- [ ] b', ['• [x] a', '• [ ] b']],
    ['quotes', '> a\n> b', ['│ a', '│ b']],
    ['links', '[docs](https://a.test) <https://b.test>', ['docs (https://a.test) https://b.test']],
    ['tables', '|a|n|\n|-|-:|\n|語|100|', ['a     n', '──  ───', '語  100']],
    ['what only looks like HTML', 'Map<K, V> & <b> `&lt;`', ['Map<K, V> & <b> &lt;']],
    [
      'an unfinished fence',
      '```py\nx = 1',
      [`╭─ py ${'─'.repeat(33)}╮`, `│ ${'x = 1'.padEnd(37)}│`, `╰${'─'.repeat(38)}╯`],
    ],
  ])('draws %s', (_, source, rows) => {
    expect(draw(source)).toEqual(rows);
  });

  test('survives nesting without end', () => {
    expect(draw(`${'>'.repeat(4900)} deep`).at(-1)).toContain('deep');
  });
});

test("a diff's lines are not taken for its header", () => {
  expect(parseDiff('--- a\n+++ b\n@@ -3 +3 @@\n--- comment\n+++ i;\n@@ -9 +9 @@\n x\n')).toEqual([
    { sign: '-', text: '-- comment', number: 3 },
    { sign: '+', text: '++ i;', number: 3 },
    { sign: '@', text: '⋮' },
    { sign: ' ', text: 'x', number: 9 },
  ]);
});

test('a diff of several files names each', () => {
  const diff =
    '--- a/x.ts\n+++ b/x.ts\n@@ -1 +1 @@\n-a\n+b\n--- a/y.ts\n+++ /dev/null\n@@ -1 +0,0 @@\n-c\n';
  expect(parseDiff(diff).map(({ sign, text }) => sign + text)).toEqual([
    '@x.ts',
    '-a',
    '+b',
    '@y.ts',
    '-c',
  ]);
});

test('figures round into the next unit', () => {
  expect([999, 1000, 9960, 999_600].map(formatTokens)).toEqual(['999', '1k', '10k', '1M']);
  expect([999.7, 9990, 61_000].map(formatDuration)).toEqual(['1.0s', '10s', '1m 01s']);
});

test('a sequence that is cut short is no Escape', async () => {
  const inputs = [];
  const decoder = new InputDecoder((input) => inputs.push(input));
  decoder.write('\x1b[<64;3');
  // Timers of one length run in order, so the decoder has given up by then.
  await setTimeout(2000);
  await setImmediate();
  decoder.write('a');
  expect(inputs).toEqual([{ type: 'text', text: 'a' }]);
});

test('input means the same wherever its bytes are split', () => {
  const decode = (chunks) => {
    const inputs = [];
    const decoder = new InputDecoder((input) => inputs.push(input));
    for (const chunk of chunks) decoder.write(chunk);
    return inputs;
  };
  const bytes = Buffer.from(
    '語\x1b[1;5D\x1bOA\x1b[<64;3;4M\x1b[M`#$\x1b[I\x1b]11;rgb:f/f/f\x1b\\\x1b]11;rgb:00/00/00\x07\x1b[200~a\r\x1b[Ab\x1b[201~\r',
  );
  for (let cut = 0; cut < bytes.length; cut++) {
    expect(decode([bytes.subarray(0, cut), bytes.subarray(cut)])).toEqual([
      { type: 'text', text: '語' },
      { type: 'key', name: 'ctrl+left' },
      { type: 'key', name: 'up' },
      { type: 'mouse', action: 'wheel-up', x: 2, y: 3 },
      { type: 'mouse', action: 'wheel-up', x: 2, y: 3 },
      { type: 'paste', text: 'a\n\x1b[Ab' },
      { type: 'key', name: 'enter' },
    ]);
  }
});
