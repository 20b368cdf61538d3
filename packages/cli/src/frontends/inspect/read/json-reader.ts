import { oneLine } from '../../../base/printable.js';
import { LIMITS, Unreadable } from '../transcript.js';

const SCALAR = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;
const STRING_STOP = /["\\]|[^ -\uffff]/g;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;

const HINTS: [RegExp, string][] = [
  [/^('|None|True|False)/, 'This looks like Python; save it with json.dump.'],
  [/^[“”‘’]/, 'JSON needs straight quotes.'],
  [/^(\/[/*]|#)/, 'JSON has no comments.'],
  [/^```/, 'Remove the Markdown fence.'],
];

/**
 * Reads JSON values that follow one another: one document, or JSON Lines. `JSON.parse` takes only
 * one, has no limit on depth, and cannot say on which line a value or most mistakes are.
 */
export class JsonReader {
  #at = 0;
  #line = 1;
  #count = 0;
  readonly #lines = new Map<unknown, number>();

  constructor(private readonly text: string) {}

  *values(): Generator<{ value: unknown; line: number }> {
    while (this.#peek() !== undefined) {
      const line = this.#line;
      yield { value: this.#value(1), line };
    }
  }

  /** The line on which an object or array began. */
  lineOf(value: unknown): number | undefined {
    return this.#lines.get(value);
  }

  #value(depth: number): unknown {
    if (++this.#count > LIMITS.values) {
      this.#fail(
        `it holds more than ${LIMITS.values.toLocaleString('en')} values, which is the limit.`,
      );
    }
    const char = this.#peek();
    if (char === '"') return this.#string();
    if (char !== '[' && char !== '{') {
      const scalar = this.#match(SCALAR) ?? this.#expected('a JSON value');
      return JSON.parse(scalar);
    }
    if (depth > LIMITS.depth)
      this.#fail(`it is nested more than ${LIMITS.depth} deep, which is the limit.`);

    const line = this.#line;
    const value =
      char === '['
        ? this.#items(']', () => this.#value(depth + 1))
        : Object.fromEntries(this.#items('}', () => this.#entry(depth + 1)));
    this.#lines.set(value, line);
    return value;
  }

  #items<Item>(close: string, read: () => Item): Item[] {
    const opened = this.#line;
    const items: Item[] = [];
    this.#at++;
    while (!this.#take(close)) {
      if (items.length > 0 && !this.#take(',')) {
        const where = opened === this.#line ? '' : ` to close line ${opened}`;
        this.#expected(`a comma, or ${close}${where}`);
      }
      if (this.#peek() === close) this.#fail(`JSON allows no comma before ${close}.`);
      items.push(read());
    }
    return items;
  }

  #entry(depth: number): [string, unknown] {
    if (this.#peek() !== '"') this.#expected('a key in double quotes');
    const key = this.#string();
    if (!this.#take(':')) this.#expected('a colon');
    return [key, this.#value(depth)];
  }

  #string(): string {
    const start = this.#at++;
    for (;;) {
      STRING_STOP.lastIndex = this.#at;
      this.#at = STRING_STOP.test(this.text) ? STRING_STOP.lastIndex - 1 : this.text.length;
      const char = this.text[this.#at];
      if (char === '"') return JSON.parse(this.text.slice(start, ++this.#at)) as string;
      if (char === undefined || char === '\n') {
        this.#fail('a string is not closed. The line is cut short, or a line break should be \\n.');
      }
      if (char !== '\\')
        this.#fail('a string holds a tab or a control character that is not escaped.');
      if (!this.#match(ESCAPE)) this.#expected('an escape such as \\n or \\\\');
    }
  }

  /** Passes white space, and the byte order marks that joining files leaves between lines. */
  #peek(): string | undefined {
    for (; ; this.#at++) {
      const char = this.text[this.#at];
      if (char === '\n') this.#line++;
      else if (char !== ' ' && char !== '\t' && char !== '\ufeff' && char !== '\u00a0') return char;
    }
  }

  #take(char: string): boolean {
    if (this.#peek() !== char) return false;
    this.#at++;
    return true;
  }

  #match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.text)?.[0];
    this.#at += found?.length ?? 0;
    return found;
  }

  #expected(what: string): never {
    const rest = this.text.slice(this.#at, this.#at + 100).split('\n', 1)[0];
    if (!rest) {
      const lastLine =
        this.#line - (this.text.slice(this.text.trimEnd().length).split('\n').length - 1);
      throw new Unreadable(`expected ${what}, but the text ends here. Was it cut short?`, lastLine);
    }
    const hint = HINTS.find(([pattern]) => pattern.test(rest))?.[1] ?? '';
    this.#fail(`expected ${what}, but found ‹${oneLine(rest, 30)}›. ${hint}`.trimEnd());
  }

  #fail(problem: string): never {
    throw new Unreadable(problem, this.#line);
  }
}
