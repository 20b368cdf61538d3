const SLOTS = 1 << 14;
/** A slot is a piece's length, its count, and its bytes. */
const SLOT_BYTES = 64;
const HEADER = 2;

/**
 * The counts of recent pieces that are not one token: the names, paths and rulers that a transcript
 * repeats. It is one megabyte for good, and holds copies of bytes, so it keeps no text alive.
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

  set(hash: number, piece: Uint8Array, count: number): void {
    if (piece.length > SLOT_BYTES - HEADER) return;
    const slot = (hash & (SLOTS - 1)) * SLOT_BYTES;
    this.#slots[slot] = piece.length;
    this.#slots[slot + 1] = count;
    this.#slots.set(piece, slot + HEADER);
  }
}
