import { NO_RANK, type Vocabulary } from './vocabulary.js';

/**
 * Byte-pair encoding: join the neighbours that make the token of lowest rank, leftmost first, until
 * none make a token. A tree finds each pair in logarithmic time; tiktoken searches the whole piece
 * for it, and so takes quadratic time on a long one.
 */
export class Merger {
  readonly #vocabulary: Vocabulary;
  readonly #window: number;
  /**
   * A tournament tree. Leaf `i` holds the rank of the part that begins at byte `i` joined with the
   * next part, and every other node the lower of its two children.
   */
  readonly #tree: Int32Array;
  /** Each part's length, at its first byte and at its last. No token is longer than 128 bytes. */
  readonly #lengths: Uint8Array;

  /** `window` is the most bytes that are merged at once, and sets the memory that it takes. */
  constructor(vocabulary: Vocabulary, window = 4096) {
    this.#vocabulary = vocabulary;
    this.#window = window;
    this.#tree = new Int32Array(2 * leavesFor(window));
    this.#lengths = new Uint8Array(leavesFor(window));
  }

  /**
   * The number of tokens in a piece. A long piece is merged in overlapping windows, each beginning
   * with a token of the one before. Tokens are right if each pair of neighbours would also come out
   * of its own bytes alone, so windows that agree on the token they share give the exact count.
   */
  count(piece: Uint8Array): number {
    let count = 0;
    let seam = { at: 0, tokensBefore: 0, length: 0 };
    let merged: Uint8Array | undefined;
    for (let start = 0; ; start += seam.at, count += seam.tokensBefore) {
      const window = piece.subarray(start, start + this.#window);
      const isLast = start + window.length === piece.length;
      // In a run of one character the windows repeat, and the work need not.
      const isRepeat = !isLast && merged?.every((byte, at) => byte === window[at]);
      const tokens = isRepeat ? 0 : this.#merge(window);
      merged = window;

      if (start > 0 && this.#lengths[0] !== seam.length) break;
      if (isLast) return count + tokens;
      seam = this.#seam();
      if (seam.at === 0) break;
    }
    return new Merger(this.#vocabulary, piece.length).count(piece);
  }

  /** The token three quarters through the window: so far from the cut that it should not feel it. */
  #seam(): { at: number; tokensBefore: number; length: number } {
    for (let at = 0, tokensBefore = 0; ; tokensBefore++) {
      const length = this.#lengths[at] ?? 0;
      if (at + length > this.#window * 0.75) return { at, tokensBefore, length };
      at += length;
    }
  }

  #merge(bytes: Uint8Array): number {
    const vocabulary = this.#vocabulary;
    const tree = this.#tree;
    const lengths = this.#lengths;
    const size = bytes.length;
    const leaves = leavesFor(size);
    for (let at = 0; at < leaves; at++) {
      lengths[at] = 1;
      tree[leaves + at] = at + 1 < size ? vocabulary.rankOf(bytes, at, at + 2) : NO_RANK;
    }
    for (let node = leaves - 1; node > 0; node--) tree[node] = lowerChild(tree, node);

    let parts = size;
    for (; tree[1] !== NO_RANK; parts--) {
      const left = lowestLeaf(tree, leaves) - leaves;
      const right = left + (lengths[left] ?? 0);
      const next = right + (lengths[right] ?? 0);
      lengths[left] = lengths[next - 1] = next - left;

      const withNext =
        next < size ? vocabulary.rankOf(bytes, left, next + (lengths[next] ?? 0)) : NO_RANK;
      setLeaf(tree, leaves + right, NO_RANK);
      setLeaf(tree, leaves + left, withNext);
      if (left > 0) {
        const previous = left - (lengths[left - 1] ?? 0);
        setLeaf(tree, leaves + previous, vocabulary.rankOf(bytes, previous, next));
      }
    }
    return parts;
  }
}

/** The least power of two that is at least `size`. */
function leavesFor(size: number): number {
  return 1 << (32 - Math.clz32(size - 1));
}

function lowerChild(tree: Int32Array, node: number): number {
  const left = tree[2 * node] ?? NO_RANK;
  const right = tree[2 * node + 1] ?? NO_RANK;
  return left < right ? left : right;
}

function lowestLeaf(tree: Int32Array, leaves: number): number {
  const lowest = tree[1];
  let node = 1;
  while (node < leaves) node = tree[2 * node] === lowest ? 2 * node : 2 * node + 1;
  return node;
}

function setLeaf(tree: Int32Array, leaf: number, rank: number): void {
  for (let node = leaf; tree[node] !== rank; rank = lowerChild(tree, node)) {
    tree[node] = rank;
    if (node === 1) return;
    node >>= 1;
  }
}
