/**
 * In a framework, a conversation's state travels in the metadata of its own replies. Each note holds
 * only what has changed since the notes before it, as a JSON merge patch (RFC 7396), so a summary is
 * stored once.
 */
import { isEqual } from '../history/snapshot.js';

/** The key under which a reply's metadata holds its note. */
export const STATE_KEY = 'longhaulCompaction';

export type Note = Record<string, unknown>;

const isNote = (value: unknown): value is Note =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** What these notes add up to, oldest first. */
export function stateOf(notes: readonly unknown[]): Note {
  return notes.filter(isNote).reduce(
    // A note of version 1 was the whole state, but for a compaction that an earlier one held.
    (state, note) =>
      note.version === 1 ? { compacted: state.compacted, ...note } : patched(state, note),
    {},
  );
}

function patched(state: Note, note: Note): Note {
  const fields = new Map(Object.entries(state));
  for (const [key, value] of Object.entries(note)) {
    const old = fields.get(key);
    if (value === null) fields.delete(key);
    else fields.set(key, isNote(value) ? patched(isNote(old) ? old : {}, value) : value);
  }
  return Object.fromEntries(fields);
}

/** The note that turns `stored` into `state`. */
export function noteFor(stored: Note, state: Note): Note {
  const changed = Object.keys({ ...stored, ...state }).filter(
    (key) => !isEqual(stored[key], state[key]),
  );
  return Object.fromEntries(
    changed.map((key) => {
      const [old, value] = [stored[key], state[key]];
      return [key, isNote(old) && isNote(value) ? noteFor(old, value) : (value ?? null)];
    }),
  );
}
