import { lineText, span, truncate, type Frame, type Size } from '../text/line.js';
import { Canvas } from './canvas.js';
import { InputDecoder } from './input-decoder.js';
import type { Input } from './keys.js';
import { Palette } from './palette.js';
import { ProcessHooks } from './process-hooks.js';

export interface TerminalInput extends NodeJS.ReadableStream {
  isTTY?: boolean;
  setRawMode?(raw: boolean): unknown;
}

export interface TerminalOutput extends NodeJS.WritableStream {
  isTTY?: boolean;
  columns?: number;
  rows?: number;
}

export interface TerminalListener {
  onInput(input: Input): void;
  /** The screen is blank, or has another size. */
  onStale(): void;
  /** Nothing more can be read or written. */
  onGone(): void;
}

const BRACKETED_PASTE = [2004];
/** Buttons and the wheel, dragging, and positions as numbers. */
const MOUSE = [1000, 1002, 1006];
/** Off, so that a glyph wider than we think cannot spill into the next row. */
const AUTO_WRAP = [7];
/** Has the terminal show a frame all at once. */
const SYNCHRONIZED = [2026];

const SAVE_TITLE = '\x1b[22;0t';
const RESTORE_TITLE = '\x1b[23;0t';
const BELL = '\x07';
const LONGEST_LABEL = 200;

/** A request to the terminal itself, which draws nothing. */
const osc = (request: string): string => `\x1b]${request}${BELL}`;
const label = (text: string): string => lineText(truncate([span(text)], LONGEST_LABEL));

const modes = (numbers: number[], on: boolean): string =>
  numbers.map((mode) => `\x1b[?${mode}${on ? 'h' : 'l'}`).join('');

/** A terminal, borrowed: raw keys in, frames out, and all as it was when it is given back. */
export class Terminal {
  readonly #input: TerminalInput;
  readonly #output: TerminalOutput;
  readonly #listener: TerminalListener;
  readonly #decoder: InputDecoder;
  readonly #hooks = new ProcessHooks(this);
  #canvas: Canvas | undefined;
  readonly #palette = new Palette();
  #mouse = true;
  #title = '';
  #askedBackground = false;
  /** True while another program has the terminal. */
  #away = false;
  #closed = false;

  constructor(input: TerminalInput, output: TerminalOutput, listener: TerminalListener) {
    this.#input = input;
    this.#output = output;
    this.#listener = listener;
    this.#decoder = new InputDecoder(
      (decoded) => listener.onInput(decoded),
      (background) => {
        this.#palette.background = background;
        listener.onStale();
      },
    );
    input.on('data', this.#onData).on('end', this.#onGone).on('error', this.#onGone);
    output.on('resize', this.repaint).on('error', this.#onGone);
  }

  get size(): Size {
    return { width: this.#output.columns || 80, height: this.#output.rows || 24 };
  }

  enter(): void {
    if (this.#away || this.#closed) return;
    this.#title = '';
    this.#input.setRawMode?.(true);
    this.#input.resume();
    this.#canvas = new Canvas(this.size, this.#palette, (text) => {
      this.#output.write(modes(SYNCHRONIZED, true) + text + modes(SYNCHRONIZED, false));
    });
    this.#output.write(
      SAVE_TITLE +
        modes(BRACKETED_PASTE, true) +
        modes(AUTO_WRAP, false) +
        modes(MOUSE, this.#mouse),
    );
    this.#listener.onStale();
  }

  leave(): void {
    const canvas = this.#canvas;
    if (!canvas) return;
    this.#canvas = undefined;
    // An empty title first, for a terminal that saves none.
    this.#output.write(osc('2;') + RESTORE_TITLE);
    this.#output.write(modes([...BRACKETED_PASTE, ...MOUSE], false) + modes(AUTO_WRAP, true));
    canvas.close();
    this.#input.setRawMode?.(false);
    this.#input.pause();
  }

  draw(frame: Frame): void {
    this.#canvas?.draw(frame);
    if (!this.#palette.needsBackground || this.#askedBackground) return;
    this.#askedBackground = true;
    this.#output.write(osc('11;?'));
  }

  setTitle(title: string): void {
    if (!this.#canvas || title === this.#title) return;
    this.#title = title;
    this.#output.write(osc(`2;${label(title)}`));
  }

  /** Rings, and asks for a desktop notification. Some terminals know both ways, so one is used. */
  notify(text: string): void {
    const { TERM = '', VTE_VERSION, KONSOLE_VERSION, TMUX } = process.env;
    const knows777 = VTE_VERSION || KONSOLE_VERSION || /^(rxvt|foot)/.test(TERM);
    const request = osc(
      knows777 ? `777;notify;Longhaul;${label(text)}` : `9;Longhaul: ${label(text)}`,
    );
    // tmux drops a request that it does not know, unless asked to pass it on.
    this.#output.write(BELL + (TMUX ? `\x1bPtmux;\x1b${request}\x1b\\` : request));
  }

  /** Gives the terminal to another program until `use` has settled. */
  async lend<T>(use: () => Promise<T>): Promise<T> {
    if (this.#input !== process.stdin) throw new Error('No other program can use this terminal.');
    this.leave();
    this.#away = true;
    try {
      return await use();
    } finally {
      this.#away = false;
      this.enter();
    }
  }

  readonly repaint = (): void => {
    this.#canvas?.reset(this.size);
    this.#listener.onStale();
  };

  /** Says whether the dashboard has the mouse now. */
  toggleMouse(): boolean {
    this.#mouse = !this.#mouse;
    this.#output.write(modes(MOUSE, this.#mouse));
    return this.#mouse;
  }

  /** Asks the terminal to set the clipboard, which works over SSH too. */
  copy(text: string): void {
    this.#output.write(osc(`52;c;${Buffer.from(text).toString('base64')}`));
  }

  /** Any other terminal than the process's own has no shell to go back to. */
  suspend(): void {
    if (this.#input === process.stdin) this.#hooks.suspend();
  }

  close(): void {
    this.#closed = true;
    this.leave();
    this.#hooks.dispose();
    this.#decoder.dispose();
    this.#input.off('data', this.#onData).off('end', this.#onGone);
    this.#output.off('resize', this.repaint);
    // After a hang-up, the writes above fail a moment later.
    setImmediate(() => {
      this.#input.off('error', this.#onGone);
      this.#output.off('error', this.#onGone);
    });
  }

  readonly #onData = (chunk: Buffer | string): void => this.#decoder.write(chunk);

  readonly #onGone = (): void => this.#listener.onGone();
}
