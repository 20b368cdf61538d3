import * as z from 'zod/mini';
import { parseStored } from '../stored.js';
import type { Attempt } from './attempt.js';

/** Plain JSON. Store it as it is: only `version` is a public field. */
export interface DetectorState {
  version: 1;
}

export interface Memory extends DetectorState {
  history: Attempt[];
  /** The caller's number for the latest turn, if it gave one. */
  step: number | null;
  /** Keys of the replies since the last call. */
  replies: string[];
  /** Keys of the loops that a user chose to let run. */
  dismissed: string[];
  /** How many repeats the user asked for. */
  requested: number;
}

export const emptyMemory = (): Memory => ({
  version: 1,
  history: [],
  step: null,
  replies: [],
  dismissed: [],
  requested: 0,
});

/** The schema is built on use, since most processes never restore anything. */
export function restoreMemory(state: unknown): Memory {
  const [text, flag, count] = [z.string(), z.boolean(), z.int().check(z.gte(0))];
  const attempt = z.object({
    tool: text,
    call: text,
    action: text,
    path: text,
    subjects: z.nullable(z.array(text)),
    edit: z.nullable(z.object({ from: z.nullable(text), to: text })),
    result: text,
    gist: text,
    outcome: z.enum(['ok', 'error', 'empty']),
    receipt: flag,
    waited: count,
    asked: text,
    got: text,
    turn: count,
    progress: flag,
    repeats: count,
    forgotten: flag,
    reread: flag,
    skipped: flag,
  });
  const memory = z.object({
    version: z.literal(1),
    history: z.array(attempt),
    step: z.nullable(z.number()),
    replies: z.array(text),
    dismissed: z.array(text),
    requested: count,
  });
  return parseStored(memory, state, 'DoomLoopDetector');
}
