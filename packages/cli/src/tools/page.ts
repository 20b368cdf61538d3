const NOTE_CHARACTERS = 200;

/** As many lines as fit in one result, with room left for notes. The first line always fits. */
export class Page {
  readonly #lines: string[] = [];
  #room: number;

  constructor(limit: number) {
    this.#room = limit - NOTE_CHARACTERS;
  }

  get length(): number {
    return this.#lines.length;
  }

  /** False, from then on, once a line did not fit. */
  add(line: string): boolean {
    this.#room -= line.length + 1;
    if (this.#room < 0 && this.length > 0) return false;
    this.#lines.push(line);
    return true;
  }

  /** The lines, and then in brackets each note that applies. */
  text(...notes: (string | false | undefined)[]): string {
    return [...this.#lines, ...notes.flatMap((note) => (note ? `[${note}]` : []))].join('\n');
  }
}
