const SHOWN_MS = 4000;

/** A word to the user, which stands in for the key hints until the next key or for a moment. */
export class Flash {
  text = '';
  readonly #onExpiry: () => void;
  #timer: NodeJS.Timeout | undefined;

  constructor(onExpiry: () => void) {
    this.#onExpiry = onExpiry;
  }

  show(text: string): void {
    this.clear();
    this.text = text;
    this.#timer = setTimeout(() => {
      this.clear();
      this.#onExpiry();
    }, SHOWN_MS);
  }

  clear(): void {
    clearTimeout(this.#timer);
    this.text = '';
  }
}
