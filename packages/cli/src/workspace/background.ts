import { appendFileSync, mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { EventDraft } from '@longhaul/core';
import type { Redactor } from '../base/credentials.js';
import { MAX_PROCESS_LOG_BYTES } from './limits.js';
import { Screen } from './screen.js';
import type { Shell } from './shell.js';

/** More than any one result can show. */
const MAX_UNREAD_CHARACTERS = 256 * 1024;
/** After this much silence, a line with no end is taken for a prompt. */
const PROMPT_MS = 100;

type Hiding = Pick<Redactor, 'redact' | 'stream'>;
export type ProcessEvent = EventDraft<'process.started' | 'process.ended'>;

/** The commands that run on while the agent does other things. */
export class Background {
  onEvent: (event: ProcessEvent) => void = () => {};
  /** A resumed session counts on from its last. */
  lastId = 0;
  readonly #all = new Map<number, BackgroundProcess>();

  constructor(
    private readonly folder: string,
    private readonly hiding: Hiding,
  ) {}

  get running(): BackgroundProcess[] {
    return [...this.#all.values()].filter(({ ending }) => !ending);
  }

  get(id: number): BackgroundProcess | undefined {
    return this.#all.get(id);
  }

  /** Takes over a command's output from here on. */
  add(shell: Shell): BackgroundProcess {
    const id = ++this.lastId;
    const log = join(this.folder, `process-${id}.log`);
    const added = new BackgroundProcess(id, shell, log, this.hiding);
    this.#all.set(id, added);
    this.onEvent({ type: 'process.started', id, command: shell.command });
    void added.ended.then(() => this.onEvent({ type: 'process.ended', id, ...added.ending }));
    return added;
  }

  async stopAll(): Promise<void> {
    await Promise.all(this.running.map((it) => it.stop()));
  }
}

export class BackgroundProcess {
  /** Set once it is over. What was stopped, or left behind by a `&`, has no exit code. */
  ending?: { exitCode?: number };
  /** Resolves once `ending` is set. */
  readonly ended: Promise<void>;
  /** Whether the model has heard of its ending. */
  isReported = false;
  /** Hears each piece of output, with the latest lines before it. */
  onOutput?: (text: string) => void;
  readonly #screen: Screen;
  #unread = '';
  #dropped = 0;
  #logBytes = 0;
  #end: (ending: { exitCode?: number }) => void = () => {};
  #isStopping = false;

  constructor(
    readonly id: number,
    readonly shell: Shell,
    /** Holds the latest output. The part before is beside it, in a file that ends in `.old`. */
    readonly log: string,
    hiding: Hiding,
  ) {
    this.#screen = new Screen(hiding.redact);
    const stream = hiding.stream((text) => {
      const settled = this.#screen.write(text);
      this.#keep(settled);
      this.onOutput?.(settled + this.#screen.held);
    });
    shell.onText = stream.write;
    const quiet = setTimeout(() => shell.flush(), PROMPT_MS).unref();
    shell.process.stdout.on('data', () => quiet.refresh());
    shell.process.unref();

    this.ended = new Promise((resolve) => {
      this.#end = (ending) => {
        stream.end();
        this.#keep(this.#screen.flush());
        this.ending ??= ending;
        resolve();
      };
    });
    void this.#watch();
  }

  get unread(): string {
    return this.#unread + this.#screen.held;
  }

  /** What it has printed since the last read, and how many characters before that are gone. */
  read(): { text: string; dropped: number } {
    this.#keep(this.#screen.flush());
    const result = { text: this.#unread, dropped: this.#dropped };
    [this.#unread, this.#dropped] = ['', 0];
    return result;
  }

  /** Ends it and all that it started, even after it has exited. */
  async stop(): Promise<void> {
    this.#isStopping = true;
    await this.shell.process.stop();
    // Its last words may still be in the pipe.
    await this.shell.closesSoon();
    this.shell.flush();
    this.#end({});
    await this.ended;
  }

  async #watch(): Promise<void> {
    const { shell } = this;
    const exitCode = await shell.exited.catch((error: Error) => {
      shell.onText(`${error.message}\n`);
      return 127;
    });
    const hasLeftJobs = shell.forks && !(await shell.closesSoon());
    if (hasLeftJobs) await shell.closed;
    // One that `bash` handed over has no input, and the code of the command that left it.
    if (!this.#isStopping) this.#end(hasLeftJobs || !shell.process.stdin ? {} : { exitCode });
  }

  #keep(text: string): void {
    if (!text) return;
    const unread = this.#unread + text;
    this.#dropped += Math.max(0, unread.length - MAX_UNREAD_CHARACTERS);
    this.#unread = unread.slice(-MAX_UNREAD_CHARACTERS);
    try {
      if (this.#logBytes === 0) mkdirSync(dirname(this.log), { recursive: true, mode: 0o700 });
      if (this.#logBytes > MAX_PROCESS_LOG_BYTES / 2) {
        this.#logBytes = 0;
        renameSync(this.log, `${this.log}.old`);
      }
      appendFileSync(this.log, text, { mode: 0o600 });
      this.#logBytes += Buffer.byteLength(text);
    } catch {
      // A full disk must not stop a server. Its latest output is still in memory.
    }
  }
}
