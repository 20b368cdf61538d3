import { styleText } from 'node:util';
import { codeOf, messageOf, UsageError } from '../base/errors.js';

export type Style = Parameters<typeof styleText>[0];
export type Paint = (style: Style, text: string) => string;

export const hasTerminal = (): boolean =>
  process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb';

export function requireTerminal(alternative: string): void {
  if (!hasTerminal()) throw new UsageError(`The dashboard needs a terminal. ${alternative}`);
}

/** Colours for a terminal that wants them; otherwise the text as it is. */
export function painterFor(stream: NodeJS.WriteStream, env = process.env): Paint {
  const wanted = stream.isTTY && !env.NO_COLOR && env.TERM !== 'dumb';
  return (style, text) => (wanted ? styleText(style, text, { validateStream: false }) : text);
}

/** JSON leaves some characters raw that a terminal would obey. */
export function safeJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(
    /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** A closed pipe or terminal is the reader's choice. Any other failure to write loses output. */
function readerLeft(error: unknown): boolean {
  return ['EPIPE', 'ECONNRESET', 'EIO'].includes(codeOf(error) ?? '');
}

/** Returns the function that waits for all output, and resolves to false if some of it was lost. */
export function watchOutput(): () => Promise<boolean> {
  const { stdout, stderr } = process;
  const write = (stream: NodeJS.WriteStream, text: string) =>
    new Promise((done) => stream.write(text, done));
  let failure: unknown;
  stdout.on('error', (error: Error) => (failure ??= error));
  stderr.on('error', () => {});

  return async () => {
    await write(stdout, '');
    const lost = failure !== undefined && !readerLeft(failure);
    await write(stderr, lost ? `Cannot write the output: ${messageOf(failure)}.\n` : '');
    return !lost;
  };
}

/** Columns padded to their widest cell. */
export function table(rows: string[][]): string {
  const width = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const widths = rows[0]?.map((_, column) => width(column)) ?? [];
  const line = (row: string[]) => row.map((cell, i) => cell.padEnd(widths[i] ?? 0)).join('  ');
  return rows.map((row) => line(row).trimEnd()).join('\n');
}
