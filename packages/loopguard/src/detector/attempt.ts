import { maySpellSamePath } from './fingerprint/arguments.js';
import type { Fingerprint } from './fingerprint/index.js';

/** A fingerprint in its place in the history. */
export interface Attempt extends Fingerprint {
  /** Counts model calls. Parallel calls share a turn, and a turn is one try. */
  turn: number;
  /** It showed something new, or may have changed something. */
  progress: boolean;
  /** In how many turns this call has had this result, with no progress in between. */
  repeats: number;
  /** A compaction has since taken the result out of the model's sight. */
  forgotten: boolean;
  /** It fetched again what a compaction took away. */
  reread: boolean;
  /** It was skipped, or has not run yet; the result is that of its last run. */
  skipped: boolean;
}

export type History = readonly Attempt[];

/** Places a fingerprint after the history. */
export function toAttempt(print: Fingerprint, turn: number, history: History): Attempt {
  const index = history.findLastIndex((earlier) => isRepeat(earlier, print));
  const previous = history[index];
  const progress = !previous && bringsNews(print, history);
  const unbroken = previous && !history.slice(index + 1).some((later) => later.progress);
  // Not a spread with added fields, which alone would cost a tenth of a check.
  return Object.assign({}, print, {
    turn,
    progress,
    repeats: unbroken ? previous.repeats + (previous.turn === turn ? 0 : 1) : 1,
    forgotten: false,
    reread: previous?.forgotten === true && print.outcome !== 'error',
    skipped: false,
  });
}

/** A new call is progress, unless all that it got was an error that is already known. */
function bringsNews(print: Fingerprint, history: History): boolean {
  return print.outcome !== 'error' || !history.some(({ result }) => result === print.result);
}

/** The same call with the same result. */
export function isRepeat(a: Fingerprint, b: Fingerprint): boolean {
  if (a.result !== b.result || a.action !== b.action) return false;
  return a.call === b.call || (!a.edit && maySpellSamePath(a.path, b.path));
}

/** The attempts after the last one that `ends` accepts. */
export const since = (history: History, ends: (attempt: Attempt) => boolean): History =>
  history.slice(history.findLastIndex(ends) + 1);

export function countTurns(attempts: History): number {
  return attempts.filter((attempt, i) => attempt.turn !== attempts[i - 1]?.turn).length;
}

/** One line of evidence. */
export function describe({ tool, asked, got, skipped }: Attempt): string {
  return `${tool} ${asked} → ${skipped ? '(not run)' : got || '(no output)'}`;
}
