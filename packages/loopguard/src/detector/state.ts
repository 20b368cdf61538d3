import * as z from 'zod/mini';
import { parseStored } from '../stored.js';
import type { Attempt } from './attempt.js';
import type { Hash } from './fingerprint/hash.js';

/** Plain JSON. Store it as it is: only `version` is a public field. */
export interface DetectorState {
  version: 1;
}

export interface Memory extends DetectorState {
  history: Attempt[];
  /** The caller's number for the latest turn, if it gave one. */
  step: number | null;
  /** Keys of the replies since the last call. */
  replies: Hash[];
  /** Keys of the loops that a user chose to let run. */
  dismissed: Hash[];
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
    call: count,
    action: count,
    path: text,
    subjects: z.nullable(z.array(count)),
    edit: z.nullable(z.object({ from: z.nullable(count), to: count })),
    result: count,
    gist: count,
    outcome: z.enum(['ok', 'error', 'empty']),
    receipt: flag,
    phrased: flag,
    pending: flag,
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
    replies: z.array(count),
    dismissed: z.array(count),
    requested: count,
  });
  return parseStored(memory, state, 'DoomLoopDetector');
}
