/** Remembers recent results by key. When it is full it starts again, which is cheap and enough. */
export class Memo<T> {
  readonly #known = new Map<string, T>();
  readonly #size: number;

  constructor(size: number) {
    this.#size = size;
  }

  get(key: string, compute: () => T): T {
    const known = this.#known.get(key);
    if (known !== undefined) return known;
    const value = compute();
    if (this.#known.size >= this.#size) this.#known.clear();
    this.#known.set(key, value);
    return value;
  }
}
