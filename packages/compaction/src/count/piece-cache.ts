const SLOTS = 1 << 16;
/** A slot is a piece's length, its count, and its bytes. */
const SLOT_BYTES = 64;
const HEADER = 2;

/**
 * The counts of recent pieces and short runs of them: the words, names and rulers that a transcript
 * repeats. It is four megabytes for good, and holds copies of bytes, so it keeps no text alive.
 */
export class PieceCache {
  readonly #slots = new Uint8Array(SLOTS * SLOT_BYTES);

  /** The piece's count, or 0 if it is not here. */
  get(hash: number, bytes: Uint8Array, start: number, end: number): number {
    const slot = (hash & (SLOTS - 1)) * SLOT_BYTES;
    if (this.#slots[slot] !== end - start) return 0;
    for (let at = start, kept = slot + HEADER; at < end; at++, kept++) {
      if (bytes[at] !== this.#slots[kept]) return 0;
    }
    return this.#slots[slot + 1] ?? 0;
  }

  /** Gives `count` back. */
  set(hash: number, bytes: Uint8Array, start: number, end: number, count: number): number {
    if (end - start > SLOT_BYTES - HEADER) return count;
    const slot = (hash & (SLOTS - 1)) * SLOT_BYTES;
    this.#slots[slot] = end - start;
    this.#slots[slot + 1] = count;
    for (let at = start, kept = slot + HEADER; at < end; at++) this.#slots[kept++] = bytes[at] ?? 0;
    return count;
  }
}
