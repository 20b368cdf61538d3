/**
 * Lets a pause, a message or a command break into a request that keeps failing, which could
 * otherwise hold them up for all of `retry_time`. A reply that is arriving is never given up.
 */
export class GiveWay {
  #controller = new AbortController();
  #isAsked = false;
  #isRetrying = false;

  /** Aborts when the requests of this round are to be given up, and made again in a later one. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  beginRound(): void {
    this.#isAsked = false;
    this.#controller = new AbortController();
  }

  ask(): void {
    this.#isAsked = true;
    if (this.#isRetrying) this.#controller.abort();
  }

  /** True from a failed attempt until a later one brings something. */
  set retrying(isRetrying: boolean) {
    this.#isRetrying = isRetrying;
    if (isRetrying && this.#isAsked) this.#controller.abort();
  }
}
