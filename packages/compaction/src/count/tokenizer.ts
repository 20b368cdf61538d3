import { classify } from './character-classes.js';
import { Merger } from './merge.js';
import { PieceCache } from './piece-cache.js';
import { cl100kPieceEnd, o200kPieceEnd, seamTable, type PieceScanner } from './pieces.js';
import { hashOf, NO_RANK, Vocabulary, type EncodingName } from './vocabulary.js';

/** Texts up to this many bytes share one pair of buffers. A longer one gets its own. */
const SHARED_BYTES = 1 << 17;

const { imul } = Math;
const buffers = (size: number) => ({ bytes: new Uint8Array(size), classes: new Uint8Array(size) });

/** Counts as tiktoken's `encode_ordinary` does: text to UTF-8, to pieces, to tokens. */
export class Tokenizer {
  readonly #vocabulary: Vocabulary;
  readonly #merger: Merger;
  readonly #pieceEnd: PieceScanner;
  readonly #seams = seamTable();
  readonly #cache = new PieceCache();
  readonly #shared = buffers(SHARED_BYTES);
  readonly #utf8 = new TextEncoder();

  constructor(encoding: EncodingName) {
    this.#vocabulary = new Vocabulary(encoding);
    this.#merger = new Merger(this.#vocabulary);
    this.#pieceEnd = encoding === 'o200k_base' ? o200kPieceEnd : cl100kPieceEnd;
  }

  count(text: string): number {
    // A UTF-16 unit is at most three bytes. A lone surrogate becomes U+FFFD, as it does in tiktoken.
    const fits = text.length * 3 < SHARED_BYTES;
    const { bytes, classes } = fits ? this.#shared : buffers(this.#utf8.encode(text).length + 1);
    const { written } = this.#utf8.encodeInto(text, bytes);
    const seams = this.#seams;
    let count = 0;
    // A seam is far cheaper to find than the end of a piece, and what lies between two recurs.
    for (let start = 0, end; start < written; start = end) {
      let pair = bytes[start] ?? 0;
      let hash = pair;
      for (end = start + 1; end < written; end++) {
        pair = ((pair << 8) | (bytes[end] ?? 0)) & 0xffff;
        if (seams[pair]) break;
        hash = imul(hash, 0x01000193) ^ pair;
      }
      hash ^= hash >>> 15;
      count +=
        this.#cache.get(hash, bytes, start, end) ||
        this.#cache.set(hash, bytes, start, end, this.#countSpan(bytes, classes, start, end));
    }
    return count;
  }

  #countSpan(bytes: Uint8Array, classes: Uint8Array, from: number, to: number): number {
    classify(bytes, from, to, classes);
    let count = 0;
    for (let start = from, end; start < to; start = end) {
      end = this.#pieceEnd(bytes, classes, start);
      count += end - start === 1 ? 1 : this.#countPiece(bytes, start, end);
    }
    return count;
  }

  #countPiece(bytes: Uint8Array, start: number, end: number): number {
    const hash = hashOf(bytes, start, end);
    if (this.#vocabulary.rankOf(bytes, start, end, hash) !== NO_RANK) return 1;
    return (
      this.#cache.get(hash, bytes, start, end) ||
      this.#cache.set(hash, bytes, start, end, this.#merger.count(bytes.subarray(start, end)))
    );
  }
}
