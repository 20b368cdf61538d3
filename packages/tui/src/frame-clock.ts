/** At most 30 frames a second, and fewer when they are slow, to leave the agent its thread. */
const FRAME_MS = 33;
const REST_PER_MS_DRAWN = 4;

/** Decides when to draw: once for any number of events, and never while nothing changes. */
export class FrameClock {
  readonly #draw: () => number | undefined;
  #timer: NodeJS.Timeout | undefined;
  #dueAt = Infinity;
  #restUntil = 0;
  #stopped = false;

  /** `draw` returns how soon the frame will be out of date by itself, if ever. */
  constructor(draw: () => number | undefined) {
    this.#draw = draw;
  }

  /** For a change, which can wait for the next frame. */
  soon(): void {
    if (this.#dueAt > this.#restUntil) this.#drawAt(this.#restUntil);
  }

  /** Brings forward a frame that is due: the echo of a key should not wait. */
  hurry(): void {
    if (this.#dueAt < Infinity) this.now();
  }

  now(): void {
    this.#drawAt(0);
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }

  #drawAt(time: number): void {
    if (this.#stopped || time >= this.#dueAt) return;
    clearTimeout(this.#timer);
    this.#dueAt = time;
    this.#timer = setTimeout(() => this.#tick(), Math.max(0, time - performance.now()));
  }

  #tick(): void {
    this.#dueAt = Infinity;
    const start = performance.now();
    const staleIn = this.#draw();
    const end = performance.now();
    const rest = Math.min((end - start) * REST_PER_MS_DRAWN, 10 * FRAME_MS);
    this.#restUntil = Math.max(start + FRAME_MS, end + rest);
    if (staleIn !== undefined) this.#drawAt(Math.max(this.#restUntil, end + staleIn));
  }
}
