/** Two multiplicative lanes, 60 bits in all. It tells texts apart; it is not cryptographic. */
export function hash(text: string): string {
  let a = 0x811c9dc5;
  let b = text.length;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    a = Math.imul(a ^ code, 0x01000193);
    b = Math.imul(b ^ code, 0x5bd1e995);
    b ^= b >>> 15;
  }
  return ((a ^ (a >>> 30)) & 0x3fffffff).toString(36) + (b >>> 2).toString(36);
}
