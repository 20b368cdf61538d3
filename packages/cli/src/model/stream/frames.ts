import { parseJson } from '../../base/json.js';

export type Frame =
  | { type: 'data' | 'error'; value: unknown }
  | { type: 'done' }
  /** An event that is not JSON: part of the reply is missing. */
  | { type: 'garbled' }
  /** All of a body that turned out not to be an event stream. */
  | { type: 'document'; text: string };

const FIELD = /^(data|error|event|id|retry|): ?/;

/**
 * Splits server-sent events. `openai`'s reader hides what tells a whole reply from a cut one:
 * `[DONE]`, keep-alive comments, and a body that is not a stream at all.
 */
export class FrameSplitter {
  readonly #decoder = new TextDecoder();
  #unfinishedLine = '';
  #afterReturn = false;
  #data = '';
  #isError = false;
  /** The lines that are not fields, until the first event shows that this is a stream. */
  #document: string[] | undefined = [];

  push(bytes: Uint8Array): Frame[] {
    const text = this.#decoder.decode(bytes, { stream: true });
    if (text === '') return [];
    // A CRLF may be split between two pieces.
    const lines = (this.#afterReturn ? text.replace(/^\n/, '') : text).split(/\r\n?|\n/);
    this.#afterReturn = text.endsWith('\r');
    lines[0] = this.#unfinishedLine + lines[0];
    this.#unfinishedLine = lines.pop() ?? '';
    return lines.flatMap((line) => this.#read(line));
  }

  end(): Frame[] {
    const frames = [this.#unfinishedLine, ''].flatMap((line) => this.#read(line));
    const text = this.#document?.join('\n').trim();
    return text ? [{ type: 'document', text }] : frames;
  }

  #read(line: string): Frame[] {
    if (line === '') {
      const garbled = this.#data.trim() !== '';
      const frame: Frame = this.#isError
        ? { type: 'error', value: this.#data.trim() }
        : { type: 'garbled' };
      this.#data = '';
      this.#isError = false;
      return garbled ? [frame] : [];
    }

    const [prefix = '', field] = FIELD.exec(line) ?? [];
    const value = line.slice(prefix.length);
    // The start of a field's name is a stream that was cut, not a document.
    if (field === undefined && !'data'.startsWith(line)) this.#document?.push(line);
    if (field === 'error' || (field === 'event' && value.trim() === 'error')) this.#isError = true;
    return field === 'data' || field === 'error' ? this.#readData(value) : [];
  }

  /** An event is complete once it parses, as some servers leave out the blank line after it. */
  #readData(line: string): Frame[] {
    this.#document = undefined;
    if (this.#data === '' && line.trim() === '[DONE]') return [{ type: 'done' }];
    const value = parseJson(this.#data + line);
    this.#data = value === undefined ? `${this.#data}${line}\n` : '';
    return value === undefined ? [] : [{ type: this.#isError ? 'error' : 'data', value }];
  }
}
