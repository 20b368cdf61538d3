import type {
  PermissionAnswer,
  PermissionPromptHandler,
  PermissionRequest,
} from '../prompt/handler.js';

/** Resolves as `work` does, or with nothing as soon as the signal aborts. */
async function unlessAborted<T>(work: Promise<T>, signal?: AbortSignal): Promise<T | undefined> {
  if (!signal) return work;
  let onAbort = () => {};
  const aborted = new Promise<undefined>((resolve) => {
    onAbort = () => resolve(undefined);
    if (signal.aborted) onAbort();
  });
  signal.addEventListener('abort', onAbort);
  try {
    return await Promise.race([aborted, work]);
  } finally {
    signal.removeEventListener('abort', onAbort);
  }
}

/** Puts questions to a handler one at a time, however many calls are in flight. */
export class Questions {
  readonly #handler: PermissionPromptHandler;
  #queue: Promise<unknown> = Promise.resolve();
  #stops = 0;

  constructor(handler: PermissionPromptHandler) {
    this.#handler = handler;
  }

  /**
   * `request` is called when the question's turn comes, since an earlier answer may have settled it;
   * `settle` runs before the next turn. It gets no answer if there was no request, the handler
   * failed, or the signal aborted.
   */
  async ask<T>(
    request: () => PermissionRequest | undefined,
    settle: (answer: PermissionAnswer | undefined) => T,
    signal?: AbortSignal,
  ): Promise<T> {
    const [ahead, stops] = [this.#queue, this.#stops];
    let release = () => {};
    const done = new Promise<void>((resolve) => (release = resolve));
    this.#queue = ahead.then(() => done);
    try {
      await unlessAborted(ahead, signal);
      // Whoever has just said "stop" does not want the rest of the step's questions.
      if (stops !== this.#stops) return settle({ choice: 'stop' });
      const question = signal?.aborted ? undefined : request();
      const answer = question && (await unlessAborted(this.#prompt(question, signal), signal));
      if (answer?.choice === 'stop') this.#stops++;
      return settle(signal?.aborted ? undefined : answer);
    } finally {
      release();
    }
  }

  async #prompt(request: PermissionRequest, signal?: AbortSignal) {
    try {
      return await this.#handler.prompt(request, signal ? { signal } : {});
    } catch {
      return undefined;
    }
  }
}
