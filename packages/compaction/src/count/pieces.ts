/**
 * tiktoken cuts text into pieces with a regular expression, and no token spans two pieces. These
 * are its two expressions written as scanners: they work on UTF-8 and take
 * linear time on any input. Each branch quotes the part of the expression that it stands for.
 */
import {
  CASELESS,
  DIGIT,
  LOWER,
  MARK,
  NEWLINE,
  SPACE,
  SYMBOL,
  UPPER,
  widthOf,
} from './character-classes.js';

/** Where the piece that begins at `start` ends. `classes` comes from `classify`. */
export type PieceScanner = (bytes: Uint8Array, classes: Uint8Array, start: number) => number;

const LETTER = UPPER | LOWER | CASELESS;
const EITHER_CASE = CASELESS | MARK;
const WHITESPACE = SPACE | NEWLINE;
const PUNCTUATION = SYMBOL | MARK;

const [BLANK, APOSTROPHE, SLASH] = [0x20, 0x27, 0x2f];

export const o200kPieceEnd: PieceScanner = (bytes, classes, start) => {
  // [^\r\n\p{L}\p{N}]? before a word
  const word = is(classes, start, SPACE | SYMBOL) ? after(bytes, start) : start;
  if (is(classes, word, LETTER | MARK)) {
    return contractionEnd(bytes, classes, casedWordEnd(classes, word));
  }
  return nonWordEnd(bytes, classes, start, true);
};

export const cl100kPieceEnd: PieceScanner = (bytes, classes, start) => {
  const contraction = contractionEnd(bytes, classes, start);
  if (contraction > start) return contraction;
  // [^\r\n\p{L}\p{N}]?\p{L}+
  const word = is(classes, start, SPACE | PUNCTUATION) ? after(bytes, start) : start;
  if (is(classes, word, LETTER)) return skip(classes, word, LETTER);
  return nonWordEnd(bytes, classes, start, false);
};

/** Two ASCII characters between which both expressions always cut, whatever stands around them. */
const SEAM = /[a-z][^a-z']|\d\D|\S[ \t]|[^\s\d]\d|\n[^\s/]/i;

/** Holds 1 for each seam, at 256 times its first byte plus its second. */
export function seamTable(): Uint8Array {
  const seams = new Uint8Array(1 << 16);
  for (let pair = 0; pair < 0x8000; pair++) {
    if (!(pair & 0x80) && SEAM.test(String.fromCharCode(pair >> 8, pair & 0x7f))) seams[pair] = 1;
  }
  return seams;
}

/** `upper* lower+ | upper+ lower*`, where marks and caseless letters are both upper and lower. */
function casedWordEnd(classes: Uint8Array, start: number): number {
  const upperEnd = skip(classes, start, UPPER | EITHER_CASE);
  if (is(classes, upperEnd, LOWER)) return skip(classes, upperEnd, LOWER | EITHER_CASE);
  for (let end = upperEnd; end > start; end--) {
    if (is(classes, end - 1, EITHER_CASE)) return end;
  }
  return upperEnd;
}

/** `(?i:'s|'t|'re|'ve|'m|'ll|'d)?`, where the long s is a case of s. */
function contractionEnd(bytes: Uint8Array, classes: Uint8Array, start: number): number {
  if (bytes[start] !== APOSTROPHE || !is(classes, start, SYMBOL)) return start;
  if (!is(classes, start + 1, LETTER)) return start;
  const second = is(classes, start + 2, LETTER) ? (bytes[start + 2] ?? 0) : 0;
  const letters = String.fromCharCode(bytes[start + 1] ?? 0, second);
  if (/^[stmd]/i.test(letters)) return start + 2;
  return letters === '\xc5\xbf' || /re|ve|ll/i.test(letters) ? start + 3 : start;
}

function nonWordEnd(bytes: Uint8Array, classes: Uint8Array, start: number, slashes: boolean) {
  // \p{N}{1,3}
  if (is(classes, start, DIGIT)) {
    let end = start;
    for (let digits = 0; digits < 3 && is(classes, end, DIGIT); digits++) end = after(bytes, end);
    return end;
  }

  // ' ?[^\s\p{L}\p{N}]+[\r\n]*', where o200k_base also takes slashes among the line ends
  const first = bytes[start] === BLANK ? start + 1 : start;
  if (!is(classes, first, PUNCTUATION)) return whitespaceEnd(bytes, classes, start);
  let end = skip(classes, first, PUNCTUATION);
  while (is(classes, end, slashes && bytes[end] === SLASH ? SYMBOL : NEWLINE)) end++;
  return end;
}

/** `\s*[\r\n]+|\s+(?!\S)|\s+`: through the last line end, or else leave one space for what follows. */
function whitespaceEnd(bytes: Uint8Array, classes: Uint8Array, start: number): number {
  let end = start;
  let last = start;
  let lineEnd = start;
  while (is(classes, end, WHITESPACE)) {
    last = end;
    end = after(bytes, end);
    if (is(classes, last, NEWLINE)) lineEnd = end;
  }
  if (lineEnd > start) return lineEnd;
  return last === start || classes[end] === 0 ? end : last;
}

function is(classes: Uint8Array, at: number, wanted: number): boolean {
  return ((classes[at] ?? 0) & wanted) !== 0;
}

function skip(classes: Uint8Array, at: number, wanted: number): number {
  while (is(classes, at, wanted)) at++;
  return at;
}

function after(bytes: Uint8Array, at: number): number {
  return at + widthOf(bytes[at] ?? 0);
}
