import encodings from './encodings.cjs';

export type EncodingName = 'o200k_base' | 'cl100k_base';

/** The rank of bytes that are not a token. It sorts after every real rank. */
export const NO_RANK = 0x3fffffff;

/** A power of two, and over twice the size of the larger vocabulary, so that probes are short. */
const SLOTS = 1 << 19;
const RANK_BITS = 18;
const RANK_MASK = (1 << RANK_BITS) - 1;

/**
 * One of tiktoken's vocabularies, as a hash table from bytes to rank. Three typed arrays hold it
 * in a few megabytes, where a Map of its 200,000 strings would take tens.
 */
export class Vocabulary {
  /** Every token, end to end: the one of rank `r` lies from `offsets[r]` to `offsets[r + 1]`. */
  readonly #tokens: Uint8Array;
  readonly #offsets: Uint32Array;
  /** 0 if free; else rank + 1, under the hash's high bits, which settle most misses at once. */
  readonly #slots = new Int32Array(SLOTS);

  constructor(name: EncodingName) {
    const { tokens, offsets } = decodeTokens(readTokenList(name));
    this.#tokens = tokens;
    this.#offsets = offsets;
    for (let rank = 0; rank < offsets.length - 1; rank++) {
      const hash = hashOf(tokens, offsets[rank] ?? 0, offsets[rank + 1] ?? 0);
      let slot = hash & (SLOTS - 1);
      while (this.#slots[slot] !== 0) slot = (slot + 1) & (SLOTS - 1);
      this.#slots[slot] = (hash & ~RANK_MASK) | (rank + 1);
    }
  }

  /** The rank of the token that has exactly these bytes, or `NO_RANK`. */
  rankOf(bytes: Uint8Array, start: number, end: number, hash = hashOf(bytes, start, end)): number {
    for (let slot = hash & (SLOTS - 1); ; slot = (slot + 1) & (SLOTS - 1)) {
      const entry = this.#slots[slot] ?? 0;
      if (entry === 0) return NO_RANK;
      const rank = (entry & RANK_MASK) - 1;
      if ((entry ^ hash) >>> RANK_BITS === 0 && this.#spells(rank, bytes, start, end)) return rank;
    }
  }

  #spells(rank: number, bytes: Uint8Array, start: number, end: number): boolean {
    let offset = this.#offsets[rank] ?? 0;
    if (this.#offsets[rank + 1] !== offset + end - start) return false;
    for (let at = start; at < end; at++) if (bytes[at] !== this.#tokens[offset++]) return false;
    return true;
  }
}

// Reading a global in the hottest loop is slow inside a `vm` context, such as a Jest test.
const { imul } = Math;

/** FNV-1a, with the high bits folded into the low ones. */
export function hashOf(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0x811c9dc5 | 0;
  for (let at = start; at < end; at++) hash = imul(hash ^ (bytes[at] ?? 0), 0x01000193);
  return hash ^ (hash >>> 15);
}

/** The tokens in order of rank, in base64, between blanks. As bytes, to make no more strings. */
function readTokenList(name: EncodingName): Uint8Array {
  const { bpe_ranks: list } = load(name) as { bpe_ranks?: string };
  const opening = '! 0 ';
  if (!list?.startsWith(opening)) throw new Error(`${name} is not a vocabulary of tiktoken 1.x.`);
  return new TextEncoder().encode(list).subarray(opening.length);
}

/** Throws now what a count would throw much later, by loading a small file from beside the large ones. */
export function checkVocabularies(): void {
  load('registry');
}

function load(name: keyof typeof encodings): unknown {
  try {
    return encodings[name]();
  } catch (cause) {
    const hint = 'Install it, and in a bundle do not leave it external.';
    throw new Error(`Cannot load the vocabularies of the tiktoken package. ${hint}`, { cause });
  }
}

function decodeTokens(list: Uint8Array): { tokens: Uint8Array; offsets: Uint32Array } {
  const digits = new Int8Array(128).fill(-1);
  const alphabet = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
  for (let digit = 0; digit < 64; digit++) digits[alphabet.charCodeAt(digit)] = digit;

  const tokens = new Uint8Array(Math.ceil((list.length * 3) / 4));
  const offsets = new Uint32Array(RANK_MASK);
  let [count, length, pending, bits] = [0, 0, 0, 0];
  for (let at = 0; at < list.length; at++) {
    const character = list[at] ?? 0;
    const digit = digits[character] ?? -1;
    if (digit >= 0) {
      pending = (pending << 6) | digit;
      bits += 6;
      if (bits >= 8) tokens[length++] = pending >> (bits -= 8);
    } else if (character === 0x20) {
      offsets[++count] = length;
      bits = 0;
    }
  }
  offsets[++count] = length;
  return { tokens, offsets: offsets.subarray(0, count + 1) };
}
