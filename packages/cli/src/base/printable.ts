import { stripVTControlCharacters } from 'node:util';

/** Control characters but tab and newline, and the marks that reorder text on a screen. */
const UNSAFE = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Text that a terminal will show and not obey. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(UNSAFE, '');
}

/** Printable text on one line of at most `width` characters. */
export function oneLine(text: string, width: number): string {
  const start = text.trimStart().slice(0, 16 * width);
  const characters = [...printable(start).replace(/\s+/g, ' ').trim()];
  return characters.length > width
    ? `${characters.slice(0, width - 1).join('')}…`
    : characters.join('');
}
