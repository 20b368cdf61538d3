/** How sure the detector is. `likely` and `confirmed` are alarms. */
export type LoopStatus = 'none' | 'suspicious' | 'likely' | 'confirmed';

/** The rule that fired. Later releases may add kinds. */
export type LoopKind =
  | 'exact-repeat'
  | 'cycle'
  | 'no-progress'
  | 'same-error'
  | 'same-answer'
  | 'edit-revert'
  | 'same-write'
  | 'renumbered'
  | 'empty-search'
  | 'dead-terminal'
  | 'long-wait'
  | 'text-repeat';

export interface LoopVerdict {
  status: LoopStatus;
  /** Null when the status is `none`. */
  kind: LoopKind | null;
  /** How many tries without progress the rule has counted. */
  count: number;
  /** What keeps happening, in one sentence. Empty when the status is `none`. */
  message: string;
  /** The latest attempts that show it, one line each, oldest first. */
  evidence: string[];
}

export const STATUSES: readonly LoopStatus[] = ['none', 'suspicious', 'likely', 'confirmed'];

export const noLoop = (): LoopVerdict => ({
  status: 'none',
  kind: null,
  count: 0,
  message: '',
  evidence: [],
});

/** With threshold 3: the third attempt is suspicious, the fourth likely, the sixth confirmed. */
export function statusOf(count: number, threshold: number): LoopStatus {
  if (count >= confirmedAt(threshold)) return 'confirmed';
  if (count >= threshold + 1) return 'likely';
  return count >= threshold ? 'suspicious' : 'none';
}

export const confirmedAt = (threshold: number): number => threshold + 3;

export const isAlarm = ({ status }: LoopVerdict): boolean =>
  status === 'likely' || status === 'confirmed';
