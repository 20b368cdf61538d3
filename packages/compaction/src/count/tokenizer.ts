import { classify } from './character-classes.js';
import { Merger } from './merge.js';
import { PieceCache } from './piece-cache.js';
import { cl100kPieceEnd, o200kPieceEnd, type PieceScanner } from './pieces.js';
import { hashOf, NO_RANK, Vocabulary, type EncodingName } from './vocabulary.js';

/** Texts up to this many bytes share one pair of buffers. A longer one gets its own. */
const SHARED_BYTES = 1 << 17;

const buffers = (size: number) => ({ bytes: new Uint8Array(size), classes: new Uint8Array(size) });

/** Counts as tiktoken's `encode_ordinary` does: text to UTF-8, to pieces, to tokens. */
export class Tokenizer {
  readonly #vocabulary: Vocabulary;
  readonly #merger: Merger;
  readonly #pieceEnd: PieceScanner;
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
    classify(bytes, written, classes);

    let count = 0;
    for (let start = 0, end; start < written; start = end) {
      end = this.#pieceEnd(bytes, classes, start);
      count += end - start === 1 ? 1 : this.#countPiece(bytes, start, end);
    }
    return count;
  }

  #countPiece(bytes: Uint8Array, start: number, end: number): number {
    const hash = hashOf(bytes, start, end);
    if (this.#vocabulary.rankOf(bytes, start, end, hash) !== NO_RANK) return 1;
    const known = this.#cache.get(hash, bytes, start, end);
    if (known > 0) return known;
    const piece = bytes.subarray(start, end);
    const count = this.#merger.count(piece);
    this.#cache.set(hash, piece, count);
    return count;
  }
}
