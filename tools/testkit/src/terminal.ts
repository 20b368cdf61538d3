import type * as Pty from '@lydell/node-pty';
import type * as Xterm from '@xterm/headless';
import { createRequire } from 'node:module';
import { PassThrough, Writable } from 'node:stream';
import { waitFor } from './wait-for.js';

const require = createRequire(import.meta.url);

export const KEYS = {
  enter: '\r',
  escape: '\x1b',
  tab: '\t',
  backspace: '\x7f',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  home: '\x1b[H',
  end: '\x1b[F',
  pageUp: '\x1b[5~',
  pageDown: '\x1b[6~',
  ctrl: (letter: string) => String.fromCharCode(letter.toUpperCase().charCodeAt(0) - 0x40),
  paste: (text: string) => `\x1b[200~${text.replaceAll('\n', '\r')}\x1b[201~`,
};

export interface ScreenSize {
  /** 80 by 24 unless given. */
  columns?: number;
  rows?: number;
}

/** What a person at a terminal would see, through a real terminal emulator. */
export class Screen {
  readonly xterm: Xterm.Terminal;
  /** Every byte that the program has written. */
  raw = '';
  /** Kept until the screen changes, since waiting reads it again and again. */
  #text: string | undefined;

  constructor({ columns = 80, rows = 24 }: ScreenSize) {
    // Loaded on first use: most tests need no terminal.
    const { Terminal } = require('@xterm/headless') as typeof Xterm;
    this.xterm = new Terminal({ cols: columns, rows, allowProposedApi: true });
    this.xterm.onWriteParsed(() => (this.#text = undefined));
    this.xterm.onResize(() => (this.#text = undefined));
  }

  get lines(): string[] {
    const buffer = this.xterm.buffer.active;
    return Array.from({ length: this.xterm.rows }, (_, y) =>
      (buffer.getLine(buffer.baseY + y)?.translateToString() ?? '').trimEnd(),
    );
  }

  get text(): string {
    return (this.#text ??= this.lines.join('\n'));
  }

  /** True if a shell would find the screen as it left it. */
  get isRestored(): boolean {
    const { buffer, modes } = this.xterm;
    const cursorShown = this.raw.lastIndexOf('?25l') <= this.raw.lastIndexOf('25h');
    const modesOff =
      !modes.bracketedPasteMode && modes.mouseTrackingMode === 'none' && modes.wraparoundMode;
    return (
      buffer.active.type === 'normal' && cursorShown && modesOff && !modes.applicationCursorKeysMode
    );
  }

  write(data: string): void {
    this.raw += data;
    this.xterm.write(data);
  }

  /** Resolves when all that was written is on the screen. */
  flushed(): Promise<void> {
    return new Promise((resolve) => this.xterm.write('', resolve));
  }

  /** Waits for a whole frame that shows this, and returns its text. */
  shows(wanted: string | RegExp): Promise<string> {
    return this.#until(`to show ${wanted}`, () => this.#has(wanted));
  }

  hides(unwanted: string | RegExp): Promise<string> {
    return this.#until(`to stop showing ${unwanted}`, () => !this.#has(unwanted));
  }

  #has(wanted: string | RegExp): boolean {
    return typeof wanted === 'string' ? this.text.includes(wanted) : wanted.test(this.text);
  }

  async #until(what: string, condition: () => boolean): Promise<string> {
    try {
      return await waitFor(
        () => !this.xterm.modes.synchronizedOutputMode && condition() && this.text,
      );
    } catch {
      throw new Error(`Waited in vain for the screen ${what}:\n${this.text}`);
    }
  }
}

export interface TerminalOptions extends ScreenSize {
  cwd?: string;
  /** The whole environment, `process.env` unless given. `TERM` is xterm-256color unless set here. */
  env?: NodeJS.ProcessEnv;
}

/** A program in a real pseudo-terminal. */
export class PseudoTerminal extends Screen {
  /** `signal` is 0 unless one ended the program. The screen is up to date by then. */
  readonly exited: Promise<{ code: number; signal: number }>;
  readonly #pty: Pty.IPty;
  #running = true;

  constructor(command: string, args: string[], options: TerminalOptions = {}) {
    super(options);
    const { cols, rows } = this.xterm;
    const { cwd, env } = options;
    const { spawn } = require('@lydell/node-pty') as typeof Pty;
    const name = env?.TERM ?? 'xterm-256color';
    this.#pty = spawn(command, args, { name, cols, rows, cwd, env: { ...(env ?? process.env) } });
    this.#pty.onData((data) => this.write(data));
    this.exited = new Promise((resolve) => {
      this.#pty.onExit(({ exitCode, signal = 0 }) => {
        this.#running = false;
        void this.flushed().then(() => resolve({ code: exitCode, signal }));
      });
    });
  }

  get pid(): number {
    return this.#pty.pid;
  }

  type(...keys: string[]): void {
    for (const key of keys) this.#pty.write(key);
  }

  resize(columns: number, rows: number): void {
    this.xterm.resize(columns, rows);
    this.#pty.resize(columns, rows);
  }

  /** Signals the program, if it is still running, and waits for its end. */
  kill(signal: NodeJS.Signals = 'SIGKILL'): PseudoTerminal['exited'] {
    if (this.#running) this.#pty.kill(signal);
    return this.exited;
  }
}

/** A pair of streams that pass for a terminal, for a program in this process. */
export class StreamTerminal extends Screen {
  readonly input = Object.assign(new PassThrough(), {
    isTTY: true,
    isRaw: false,
    setRawMode: (raw: boolean): void => void (this.input.isRaw = raw),
  });
  readonly output = Object.assign(
    new Writable({
      write: (chunk: Buffer, _encoding, done) => {
        this.write(chunk.toString());
        done();
      },
    }),
    { isTTY: true, columns: this.xterm.cols, rows: this.xterm.rows },
  );

  type(...keys: string[]): void {
    for (const key of keys) this.input.write(key);
  }

  resize(columns: number, rows: number): void {
    this.xterm.resize(columns, rows);
    Object.assign(this.output, { columns, rows }).emit('resize');
  }
}
