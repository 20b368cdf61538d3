import * as z from 'zod/mini';
import { parseStored } from '../stored.js';

/** Plain JSON. Store it as it is: only `version` is a public field. */
export interface GuardState {
  version: 1;
}

/** What the guard remembers of its questions about loops. */
export interface LoopPromptMemory {
  askedAt: number | null;
  /** A confirmed loop was denied, and nothing else has happened since. */
  denied: boolean;
}

export interface StoredGuard extends GuardState {
  detector: { version: 1 };
  permissions?: { version: 1 } | undefined;
  prompts: LoopPromptMemory;
}

export function parseGuardState(state: unknown): StoredGuard {
  // The detector and the manager check their own parts.
  const part = z.looseObject({ version: z.literal(1) });
  const schema = z.object({
    version: z.literal(1),
    detector: part,
    permissions: z.optional(part),
    prompts: z.object({ askedAt: z.nullable(z.number()), denied: z.boolean() }),
  });
  return parseStored(schema, state, 'LoopGuard');
}
