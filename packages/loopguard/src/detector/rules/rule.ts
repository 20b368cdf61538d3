import type { Attempt, History } from '../attempt.js';
import type { Hash } from '../fingerprint/hash.js';
import type { LoopKind } from '../verdict.js';

export interface Finding {
  kind: LoopKind;
  /** Fruitless tries so far. */
  count: number;
  /** How many tries weigh as one plain repeat. Weaker evidence takes longer to raise an alarm. */
  patience: number;
  message: string;
  attempts: History;
  /** Names a loop whose calls keep changing, so that a user can dismiss it. */
  key?: Hash;
}

export interface Scene {
  /** Oldest first, ending with `last`. */
  history: History;
  last: Attempt;
  windowSize: number;
}

/** Says whether the last attempt continues one kind of loop. */
export type Rule = (scene: Scene) => Finding | undefined;
