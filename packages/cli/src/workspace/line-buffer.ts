import { StringDecoder } from 'node:string_decoder';

/** Longer than any key. */
const OVERLAP = 4096;

/**
 * Turns a stream's chunks into text that ends at a line end, so that no character, escape code or
 * key is split between two pieces.
 */
export class LineBuffer {
  readonly #decoder = new StringDecoder('utf8');
  readonly #redact: (text: string) => string;
  #pending = '';

  constructor(redact: (text: string) => string) {
    this.#redact = redact;
  }

  push(chunk: Buffer): string {
    let text = this.#pending + this.#decoder.write(chunk);
    // A carriage return at the very end may be the first half of a line end.
    let cut = Math.max(text.lastIndexOf('\n'), text.slice(0, -1).lastIndexOf('\r')) + 1;
    if (text.length - cut > 2 * OVERLAP) {
      // A line without end has to be cut somewhere: whole keys go first, a begun one stays behind.
      text = this.#redact(text);
      cut = characterStart(text, Math.max(0, text.length - OVERLAP));
    }
    this.#pending = text.slice(cut);
    return text.slice(0, cut);
  }

  flush(): string {
    const text = this.#pending + this.#decoder.end();
    this.#pending = '';
    return text;
  }
}

/** The index, moved back if it falls within a surrogate pair: providers refuse half of one. */
export function characterStart(text: string, index: number): number {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index;
}
