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
  permissions?: unknown;
  prompts: LoopPromptMemory;
}

export function parseGuardState(state: unknown): StoredGuard {
  const schema = z.object({
    version: z.literal(1),
    // The detector and the manager check their own parts.
    detector: z.looseObject({ version: z.literal(1) }),
    permissions: z.optional(z.unknown()),
    prompts: z.object({ askedAt: z.nullable(z.number()), denied: z.boolean() }),
  });
  return parseStored(schema, state, 'LoopGuard');
}
