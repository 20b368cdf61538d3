/** How sure the detector is. `likely` and `confirmed` are alarms. */
export type LoopStatus = 'none' | 'suspicious' | 'likely' | 'confirmed';

/** The rule that fired. Later releases may add kinds. */
export type LoopKind =
  'exact-repeat' | 'cycle' | 'no-progress' | 'same-error' | 'edit-revert' | 'text-repeat';

export interface LoopVerdict {
  status: LoopStatus;
  /** Null when the status is `none`. */
  kind: LoopKind | null;
  /** How many fruitless attempts the rule has counted. */
  count: number;
  /** What keeps happening, in one sentence. Empty when the status is `none`. */
  message: string;
  /** The latest attempts that show it, one line each, oldest first. */
  evidence: string[];
}
