import { Tiktoken } from 'tiktoken/lite';

const CLASSES = {
  U: String.raw`[\p{Lu}\p{Lt}]`,
  l: String.raw`\p{Ll}`,
  c: String.raw`[\p{Lm}\p{Lo}]`,
  m: String.raw`\p{M}`,
  d: String.raw`\p{N}`,
  n: String.raw`[\r\n]`,
  s: String.raw`\s`,
  x: '.',
};

/**
 * Asks tiktoken's own regex engine for the class of every code point, and writes the answers in
 * the form of src/count/unicode-runs.ts. Each class matches its own number of trailing dashes,
 * and each byte is a token, so the number of tokens names the class.
 */
export function tiktokenRuns() {
  const bytes = Array.from({ length: 256 }, (_, byte) => Buffer.from([byte]).toString('base64'));
  const pattern = Object.values(CLASSES).map((members, index) => members + '-'.repeat(index));
  const encoder = new Tiktoken(`! 0 ${bytes.join(' ')}`, {}, `^(?:${pattern.join('|')})`);
  const letters = Object.keys(CLASSES);
  const dashes = '-'.repeat(letters.length);

  let runs = '';
  let [current, length] = ['x', 0];
  for (let code = 0; code <= 0x10ffff; code++) {
    const character = String.fromCodePoint(code);
    const tokens = encoder.encode_ordinary(character + dashes).length;
    const letter = letters[tokens - Buffer.byteLength(character)];
    if (letter !== current) {
      runs += current + (length > 1 ? length : '');
      [current, length] = [letter, 0];
    }
    length++;
  }
  encoder.free();
  return runs + current + length;
}
