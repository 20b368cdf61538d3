import { flag, number, object, oneOf, orNull, parseStored, type Reader } from '../stored.js';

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

/** The detector and the manager check the rest of their own parts. */
const part: Reader<{ version: 1 }> = (value, path) => ({
  ...(value as object),
  ...object({ version: oneOf(1) })(value, path),
});

const storedGuard = object<StoredGuard>({
  version: oneOf(1),
  detector: part,
  permissions: (value, path) => (value === undefined ? undefined : part(value, path)),
  prompts: object({ askedAt: orNull(number), denied: flag }),
});

export const parseGuardState = (state: unknown): StoredGuard =>
  parseStored(storedGuard, state, 'LoopGuard');
