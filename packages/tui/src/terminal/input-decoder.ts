import { StringDecoder } from 'node:string_decoder';
import { characterName, ESC, readOldMouse, readSequence, type Input } from './keys.js';
import type { Rgb } from './palette.js';

const PASTE_START = `${ESC}[200~`;
const PASTE_END = `${ESC}[201~`;

/** How long the rest of a sequence may take before its ESC counts as the Escape key. */
const ESCAPE_MS = 30;
/** How long a paste or a longer sequence may stall on a slow link before it counts as ended. */
const STALL_MS = 2000;

// These match what follows an ESC.
const OLD_MOUSE = /^\[M([^]{3})/;
const SEQUENCE = /^[[O]([0-?]*)[ -/]*([@-~])/;
const UNFINISHED = /^(\[M[^]{0,2}|[[O][0-?]*[ -/]*|\](1|11|11;[\w:/]*\p{Cc}?)?)?$/u;
/** The terminal's answer when asked for its background. It ends with BEL, or with ESC and `\`. */
const BACKGROUND = /^\]11;([\w:/]*)(?:\cG|\p{Cc}\\)/u;

/**
 * Turns a terminal's bytes into keys, text, pastes and mouse actions. `node:readline` would split
 * a mouse report into typed digits, and a paste into one event a character.
 */
export class InputDecoder {
  readonly #utf8 = new StringDecoder('utf8');
  readonly #emit: (input: Input) => void;
  readonly #onBackground?: (color: Rgb) => void;
  #unread = '';
  #timer: NodeJS.Timeout | undefined;

  constructor(emit: (input: Input) => void, onBackground?: (color: Rgb) => void) {
    this.#emit = emit;
    this.#onBackground = onBackground;
  }

  write(chunk: Buffer | string): void {
    this.#unread += typeof chunk === 'string' ? chunk : this.#utf8.write(chunk);
    this.#drain(false);
  }

  dispose(): void {
    clearTimeout(this.#timer);
    this.#unread = '';
  }

  #drain(overdue: boolean): void {
    clearTimeout(this.#timer);
    while (this.#unread) {
      const next = read(this.#unread, overdue);
      if (!next) return this.#awaitRest();
      this.#unread = this.#unread.slice(next.length);
      if (next.input) this.#emit(next.input);
      if (next.background) this.#onBackground?.(next.background);
    }
  }

  #awaitRest(): void {
    const waiting = this.#unread;
    // After a busy spell, timers run before input is read: let the rest arrive first.
    const giveUp = () => setImmediate(() => this.#unread === waiting && this.#drain(true));
    this.#timer = setTimeout(giveUp, waiting.length > 2 ? STALL_MS : ESCAPE_MS);
  }
}

interface Reading {
  length: number;
  input?: Input;
  background?: Rgb;
}

/** The first input in `data`, or nothing while more of it may be on the way. */
function read(data: string, overdue: boolean): Reading | undefined {
  if (data.startsWith(PASTE_START)) return readPaste(data, overdue);
  if (data.startsWith(ESC)) return readEscape(data.slice(1), overdue);
  const [text] = /^\P{Cc}+/u.exec(data) ?? [];
  if (text) return { length: text.length, input: { type: 'text', text } };
  return { length: 1, input: { type: 'key', name: characterName(data.charAt(0)) } };
}

function readPaste(data: string, overdue: boolean): Reading | undefined {
  const found = data.indexOf(PASTE_END);
  if (found < 0 && !overdue) return undefined;
  const end = found < 0 ? data.length : found;
  // Terminals send a pasted newline as a carriage return.
  const text = data.slice(PASTE_START.length, end).replace(/\r\n?/g, '\n');
  return { length: end + PASTE_END.length, input: { type: 'paste', text } };
}

function readEscape(rest: string, overdue: boolean): Reading | undefined {
  const [answer, color = ''] = BACKGROUND.exec(rest) ?? [];
  if (answer) return { length: 1 + answer.length, background: readColor(color) };
  if (UNFINISHED.test(rest)) {
    if (!overdue) return undefined;
    // Half a mouse report must not pass for Escape, which would interrupt the run.
    if (rest) return { length: 1 + rest.length };
  }
  const [report, bytes = ''] = OLD_MOUSE.exec(rest) ?? [];
  if (report) return { length: 1 + report.length, input: readOldMouse(bytes) };
  const [sequence, parameters = '', final = ''] = SEQUENCE.exec(rest) ?? [];
  if (sequence) return { length: 1 + sequence.length, input: readSequence(parameters, final) };
  return readAlt(rest) ?? { length: 1, input: { type: 'key', name: 'escape' } };
}

/** Reads `rgb:ffff/8000/0000`, where a level may have one to four digits. */
function readColor(text: string): Rgb | undefined {
  const levels = /^rgba?:(\w+)\/(\w+)\/(\w+)/.exec(text)?.slice(1) ?? [];
  const [red, green = 0, blue = 0] = levels.map(
    (hex) => parseInt(hex.repeat(2).slice(0, 2), 16) || 0,
  );
  return red === undefined ? undefined : [red, green, blue];
}

/** Alt is an ESC before a key. Before a run of text, it is the Escape key and then typing. */
function readAlt(rest: string): Reading | undefined {
  const [first = ''] = rest.split(ESC, 1);
  if (/^[ -\x7f\r\b]$/.test(first)) {
    return { length: 2, input: { type: 'key', name: `alt+${characterName(first)}` } };
  }
  const arrow = rest.startsWith(ESC) && /^[[O]([A-D])/.exec(rest.slice(1));
  return arrow ? { length: 4, input: readSequence('1;3', arrow[1] ?? '') } : undefined;
}
