const OPEN = '<loop-guard>';
const CLOSE = '</loop-guard>';

/** Marks words for the model as the guard's own, so that they can be told from a tool's. */
export function asNote(text: string): string {
  // Quoted arguments and output must not be able to end the note.
  return `${OPEN}\n${text.replaceAll(CLOSE, '</loop guard>')}\n${CLOSE}`;
}

/** A result as the tool gave it, before any note was appended. */
export function withoutNotes(text: string): string {
  let kept = '';
  let from = 0;
  for (;;) {
    const start = text.indexOf(OPEN, from);
    const end = start < 0 ? -1 : text.indexOf(CLOSE, start);
    if (end < 0) return kept + text.slice(from);
    kept += text.slice(from, start);
    from = end + CLOSE.length;
  }
}

export const isNote = (text: unknown): boolean => typeof text === 'string' && text.startsWith(OPEN);
