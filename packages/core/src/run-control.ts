/**
 * Pause, resume and stop for one run. A pause interrupts nothing: it holds the run when that next
 * reaches `gate`. A stop aborts `signal` at once, and is final.
 */
export class RunControl {
  readonly #abort = new AbortController();
  #pause?: { over: Promise<void>; end: () => void };

  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  get paused(): boolean {
    return this.#pause !== undefined;
  }

  get stopped(): boolean {
    return this.signal.aborted;
  }

  pause(): void {
    if (this.paused || this.stopped) return;
    let end = () => {};
    const over = new Promise<void>((resolve) => (end = resolve));
    this.#pause = { over, end };
  }

  resume(): void {
    this.#pause?.end();
    this.#pause = undefined;
  }

  /** `reason` becomes `signal.reason`. */
  stop(reason?: unknown): void {
    this.#abort.abort(reason);
    this.resume();
  }

  /** Waits while paused. True if the run may go on, false if it was stopped. */
  async gate(): Promise<boolean> {
    while (this.#pause) await this.#pause.over;
    return !this.stopped;
  }
}
