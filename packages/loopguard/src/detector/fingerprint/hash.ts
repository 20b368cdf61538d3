/** 53 bits, so that it is exact in JSON. It tells texts apart; it is not cryptographic. */
export type Hash = number;

const CHUNK = 4096;
const encoder = new TextEncoder();
/** Scratch space: reading a text four bytes at a time is several times faster than by character. */
const bytes = new Uint8Array(3 * CHUNK + 4);
const words = new DataView(bytes.buffer);

export function hash(text: string, seed: Hash = 0): Hash {
  let a = 0x811c9dc5 ^ seed;
  let b = text.length ^ (seed / 2 ** 32);
  for (let from = 0; from < text.length; from += CHUNK) {
    const { written } = encoder.encodeInto(text.slice(from, from + CHUNK), bytes);
    words.setInt32(written, 0);
    for (let i = 0; i < written; i += 4) {
      const word = words.getInt32(i, true);
      a = Math.imul(a ^ word, 0x9e3779b1);
      a ^= a >>> 13;
      b = Math.imul(b ^ word, 0x5bd1e995);
      b ^= b >>> 15;
    }
  }
  return (b >>> 11) * 2 ** 32 + (a >>> 0);
}
