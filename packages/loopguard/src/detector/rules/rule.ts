import type { Attempt, History } from '../attempt.js';
import type { Hash } from '../fingerprint/hash.js';
import type { LoopKind } from '../verdict.js';

export interface Finding {
  kind: LoopKind;
  /** Tries without progress so far. */
  count: number;
  /** How many tries weigh as one plain repeat. Weaker evidence takes longer to raise an alarm. */
  patience: number;
  /** The same, for `confirmed` alone. It is higher where good work can look like this for a while. */
  patienceToStop?: number;
  /** The time that the calls took is no excuse. */
  despiteWaiting?: true;
  message: string;
  attempts: History;
  /** Names a loop whose calls keep changing, so that a user can dismiss it. */
  key?: Hash;
}

export interface Scene {
  /** Oldest first, ending with `last`. */
  history: History;
  /** The end of the history, from the call that last took the caller's world to a new state. */
  unmoved: History;
  last: Attempt;
  /** The words of the user's last message. */
  names: readonly number[];
  windowSize: number;
}

/** Says whether the last attempt continues one kind of loop. */
export type Rule = (scene: Scene) => Finding | undefined;
