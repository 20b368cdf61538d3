import { stripVTControlCharacters } from 'node:util';

/** Controls but the newline, lone surrogates, and the marks that reorder or hide text. */
const UNSAFE = /[^\P{Cc}\n]|[\p{Cs}\p{Bidi_Control}\u200b\u2028\u2029\u2060-\u2064\ufeff]/gu;
const CONTROL_PICTURES = 0x2400;

/** Shows what a terminal would obey. Nothing is dropped, so nothing can hide in a command. */
export function printable(text: string): string {
  return text.replace(UNSAFE, (character) => {
    if (character === '\t') return '    ';
    const code = character.charCodeAt(0);
    if (code < 0x20) return String.fromCharCode(CONTROL_PICTURES + code);
    return `<U+${code.toString(16).toUpperCase().padStart(4, '0')}>`;
  });
}

/** A program's output as it would stand on a screen: no colour codes, and progress bars at rest. */
export function outputLines(output: string): string[] {
  const text = stripVTControlCharacters(output).trimEnd();
  if (!text) return [];
  return text.split('\n').map((line) => line.split('\r').findLast((part) => part !== '') ?? '');
}
