export interface Restorable {
  /** Gives the terminal back. Harmless when it has been given back already. */
  leave(): void;
  enter(): void;
}

const FATAL_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;
const HAS_JOB_CONTROL = process.platform !== 'win32';

/** Gives the terminal back however the process ends or stops, without changing how it does. */
export class ProcessHooks {
  readonly #terminal: Restorable;

  constructor(terminal: Restorable) {
    this.#terminal = terminal;
    // A crash comes here too, before Node prints the error.
    process.on('exit', this.#onExit);
    // First in line, so that a host's `once` listener is still there to be counted.
    for (const signal of FATAL_SIGNALS) process.prependListener(signal, this.#onFatal);
    if (HAS_JOB_CONTROL) process.on('SIGTSTP', this.#onStop);
  }

  /** Does what Ctrl+Z does outside raw mode: stops the whole job, a wrapper such as npx too. */
  suspend(): void {
    if (HAS_JOB_CONTROL) this.#stop(0);
  }

  dispose(): void {
    process.off('exit', this.#onExit);
    for (const signal of FATAL_SIGNALS) process.off(signal, this.#onFatal);
    process.off('SIGTSTP', this.#onStop);
  }

  readonly #onExit = (): void => this.#terminal.leave();

  readonly #onStop = (): void => this.#stop(process.pid);

  readonly #onFatal = (signal: NodeJS.Signals): void => {
    const hostHandlesIt = process.listenerCount(signal) > 1;
    if (hostHandlesIt) return;
    this.#terminal.leave();
    this.dispose();
    process.kill(process.pid, signal);
  };

  #stop(pid: number): void {
    this.#terminal.leave();
    process.off('SIGTSTP', this.#onStop);
    // Returns when the job is continued, or at once if there is no shell to continue it.
    process.kill(pid, 'SIGTSTP');
    process.on('SIGTSTP', this.#onStop);
    this.#terminal.enter();
    // A stopped job is not told of a resize.
    process.kill(process.pid, 'SIGWINCH');
  }
}
