import { constants } from 'node:os';
import { isatty } from 'node:tty';

/** Turns signals and a closed stdout into one abort, whose reason says which it was. */
export class Shutdown {
  readonly #abort = new AbortController();
  readonly #stops: (() => void)[] = [];
  /** As a shell reports death by that signal. */
  exitCode?: number;

  constructor() {
    // With no terminal, as under nohup, a hang-up is not meant for us.
    const attached = [0, 1, 2].some(isatty);
    this.#on(process, 'SIGINT', () => this.#begin('SIGINT'));
    this.#on(process, 'SIGTERM', () => this.#begin('SIGTERM'));
    this.#on(process, 'SIGHUP', () => attached && !this.exitCode && this.#begin('SIGHUP'));
    this.#on(process.stdout, 'error', () => !this.exitCode && this.#begin('SIGPIPE'));
  }

  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  /** Calls `listener` when the shutdown begins, or now if it has. */
  notify(listener: () => void): void {
    if (this.signal.aborted) listener();
    else this.signal.addEventListener('abort', listener);
  }

  dispose(): void {
    for (const stop of this.#stops) stop();
  }

  #begin(name: NodeJS.Signals): void {
    // npm and the terminal may both deliver one Ctrl+C, so a second signal only sets a deadline.
    if (this.exitCode) return void setTimeout(() => process.exit(this.exitCode), 1000).unref();
    this.exitCode = 128 + constants.signals[name];
    this.#abort.abort(name === 'SIGPIPE' ? 'The output was closed.' : `Received ${name}.`);
  }

  #on(source: NodeJS.EventEmitter, event: string, listener: () => void): void {
    source.on(event, listener);
    this.#stops.push(() => source.off(event, listener));
  }
}

/** Runs `work` with signals handled. A signal decides the exit code, whatever `work` says. */
export async function withShutdown(work: (shutdown: Shutdown) => Promise<number>): Promise<number> {
  const shutdown = new Shutdown();
  try {
    const code = await work(shutdown);
    return shutdown.exitCode ?? code;
  } finally {
    shutdown.dispose();
  }
}
