import { afterAll, describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { get_encoding } from 'tiktoken';
import { Merger } from '../../src/count/merge.js';
import { countTokens, hasExactTokenizer } from '../../src/count/tokens.js';
import { UNICODE_RUNS } from '../../src/count/unicode-runs.js';
import { Vocabulary } from '../../src/count/vocabulary.js';
import { tiktokenRuns } from './tiktoken-runs.js';

/** Something from every class and branch of the two patterns, and the traps of JavaScript's own. */
const FRAGMENTS = [
  ...[
    'a',
    'the',
    'A',
    'HTTP',
    'Word',
    'é',
    'É',
    'ǅ',
    'ʰ',
    '中',
    'あ',
    'ا',
    'क',
    '\u0301',
    '\u093e',
  ],
  ...["'", "'s", "'S", "'ſ", "'t", "'re", "'rE", "'VE", "'m", "'ll", "'l", "'d", '’s', 'ſ', 'K'],
  ...['0', '12', '٣', '½', 'Ⅷ', '𝟗', ' ', '  ', '\t', '\n', '\r', '\r\n', '\v', '\x1c', '\x85'],
  ...[
    '\xa0',
    '\u2028',
    '\u3000',
    '\ufeff',
    '\u180e',
    '/',
    '.',
    '==',
    '_',
    '{"',
    '\0',
    '😀',
    '\u200d',
  ],
  ...['\ud83d', '\ude00', '\ufffd', '<|endoftext|>', '\u0295', '\ua7ce', '\u{10940}', '\u{323b0}'],
];
const fragment = fc.constantFrom(...FRAGMENTS);
const joined = (part, maxLength) =>
  fc.array(part, { maxLength, size: 'max' }).map((parts) => parts.join(''));
const codeUnit = fc.integer({ min: 0, max: 0xffff }).map((code) => String.fromCharCode(code));
const codePoint = fc.integer({ min: 0, max: 0x33fff }).map((code) => String.fromCodePoint(code));
const run = fc.tuple(fragment, fc.nat(300)).map(([text, times]) => text.repeat(times));

describe.each([
  ['o200k_base', 'gpt-4o'],
  ['cl100k_base', 'gpt-4'],
])('%s', (encoding, model) => {
  const tiktoken = get_encoding(encoding);
  const expected = (text) => tiktoken.encode_ordinary(text).length;
  afterAll(() => tiktoken.free());

  test.each([
    ['mixtures of every kind of character', joined(fragment, 24), 4000],
    [
      'any code points, lone surrogates too',
      joined(fc.oneof(codeUnit, codePoint, fragment), 30),
      1500,
    ],
    ['runs', joined(run, 4), 150],
  ])('equals tiktoken on %s', (_, texts, numRuns) => {
    const property = fc.property(texts, (text) => countTokens(text, model) === expected(text));
    fc.assert(property, { seed: 1, numRuns });
  });

  test.each([
    [
      'a long file',
      readFileSync(new URL('../../../../package-lock.json', import.meta.url), 'utf8').slice(
        0,
        100_000,
      ),
    ],
    ['Chinese', '上下文窗口满了以后，最早的几轮对话会被压缩成摘要。'.repeat(50)],
    [
      'base64',
      Buffer.from(Array.from({ length: 9000 }, (_, n) => (n * n) % 251)).toString('base64'),
    ],
    ['a piece longer than a window', 'thequickbrownfox'.repeat(300) + 'z'.repeat(5000)],
    ['blanks longer than three windows', ' '.repeat(13_001)],
  ])('equals tiktoken on %s', (_, text) => {
    expect(countTokens(text, model)).toBe(expected(text));
  });

  test('is exact even with windows so small that they disagree', () => {
    const vocabulary = new Vocabulary(encoding);
    const words = joined(fc.constantFrom('a', 'aaaa', 'in', 'ter', 'nation', 'al', 's', '中'), 60);
    const property = fc.property(words, fc.integer({ min: 2, max: 40 }), (word, window) => {
      const piece = `zq${word}`;
      return new Merger(vocabulary, window).count(Buffer.from(piece)) === expected(piece);
    });
    fc.assert(property, { seed: 2, numRuns: 1000 });
  });

  test.each(['a', ' ', '\n', '=', '─', '😀'])(
    'counts a million of %j, where tiktoken throws',
    (character) => {
      // Runs merge from the left in blocks, so each further 640 characters add the same number.
      const [one, two] = [320 + 640, 320 + 1280].map((times) => expected(character.repeat(times)));
      expect(countTokens(character.repeat(1_000_000), model)).toBe(one + 1561 * (two - one));
    },
  );
});

test("every code point has the class that tiktoken gives it, whatever Node's Unicode", () => {
  expect(UNICODE_RUNS.replaceAll('\n', '')).toBe(tiktokenRuns());
});

test('the model chooses the vocabulary', () => {
  const count = (model) => countTokens('お誕生日おめでとう', model);
  const older = [
    'gpt-4',
    'gpt-4-turbo',
    'gpt-35-turbo',
    'openai/gpt-3.5-turbo',
    'ft:gpt-4-0613:acme::1',
  ];
  const newer = [
    'gpt-4o',
    'gpt-4.1-mini',
    'GPT-5',
    'o3',
    'chatgpt-4o-latest',
    'openai:gpt-5.1-codex',
    'gpt-6.2-sol',
  ];
  expect(older.map(count)).toEqual(older.map(() => 9));
  expect([...newer, 'qwen3', undefined].map(count)).toEqual([...newer, 0, 0].map(() => 8));
  expect([...older, ...newer].filter((model) => !hasExactTokenizer(model))).toEqual([]);
});

test.each([
  'claude-sonnet-4',
  'qwen3:8b',
  'openai/gpt-oss-20b',
  'gpt-j-6b',
  'gpt4all',
  'olmo2',
  '',
])('counts for %j are estimates', (model) => expect(hasExactTokenizer(model)).toBe(false));

test('anything but a string is refused by name', () => {
  expect(() => countTokens(null)).toThrow('countTokens takes a string, and was given null.');
});
