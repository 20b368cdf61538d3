import { UNICODE_RUNS } from './unicode-runs.js';

// One bit for each class of character that tiktoken's patterns tell apart.
export const UPPER = 1;
export const LOWER = 2;
export const CASELESS = 4;
export const MARK = 8;
export const DIGIT = 16;
export const NEWLINE = 32;
export const SPACE = 64;
export const SYMBOL = 128;

/** The letters of `UNICODE_RUNS`, in the order of the bits above. */
const RUN_LETTERS = 'Ulcmdnsx';

let byCodePoint: Uint8Array | undefined;

function expandRuns(): Uint8Array {
  const table = new Uint8Array(0x110000);
  let code = 0;
  for (const [, letter = '', length] of UNICODE_RUNS.matchAll(/([a-z])(\d*)/gi)) {
    table.fill(1 << RUN_LETTERS.indexOf(letter), code, (code += Number(length || 1)));
  }
  return table;
}

/** The length in UTF-8 of the character that begins with the byte `lead`. */
export function widthOf(lead: number): number {
  return lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
}

/**
 * Gives each byte of valid UTF-8 from `start` to `end` the class of its character. The entry
 * after them is 0, which is in no class, so that a scan stops there.
 */
export function classify(bytes: Uint8Array, start: number, end: number, classes: Uint8Array): void {
  const table = (byCodePoint ??= expandRuns());
  for (let at = start; at < end;) {
    const lead = bytes[at] ?? 0;
    if (lead < 0x80) {
      classes[at++] = table[lead] ?? SYMBOL;
      continue;
    }
    const width = widthOf(lead);
    let code = lead & (0x7f >> width);
    for (let next = 1; next < width; next++) code = (code << 6) | ((bytes[at + next] ?? 0) & 0x3f);
    for (const next = at + width; at < next; at++) classes[at] = table[code] ?? SYMBOL;
  }
  classes[end] = 0;
}
