import { maySpellSamePath } from './fingerprint/arguments.js';
import type { Fingerprint } from './fingerprint/index.js';
import { SLOW } from './fingerprint/wait.js';

/** A fingerprint in its place in the history. */
export interface Attempt extends Fingerprint {
  /** Counts model calls. Parallel calls share a turn, and a turn is one try. */
  turn: number;
  /** If it moved the caller's world: 1 for a new state, 2 for the first return to one, and so on. */
  visit: number;
  /** It showed something new, or may have changed something. */
  progress: boolean;
  /** Its result was known, and it was not the next call of a batch. */
  stale: boolean;
  /** In how many turns this call has had this result, with no progress in between. */
  repeats: number;
  /** The seconds waited since the last progress. */
  idle: number;
  /** A compaction has since taken the result out of the model's sight. */
  forgotten: boolean;
  /** It fetched again what a compaction took away. */
  reread: boolean;
  /** It was skipped, or has not run yet; the result is that of its last run. */
  skipped: boolean;
}

export type History = readonly Attempt[];

/** Of two calls' words, the share that must be common to both for them to ask one question. */
const SIMILAR = 0.6;

/** Places a fingerprint after the history, by adding to it: a copy would cost a third of a check. */
export function toAttempt(
  print: Fingerprint,
  { turn, visit }: Pick<Attempt, 'turn' | 'visit'>,
  history: History,
): Attempt {
  const index = history.findLastIndex((earlier) => isRepeat(earlier, print));
  const previous = visit === 1 ? undefined : history[index];
  const alike = visit === 1 ? [] : history.filter(({ result }) => result === print.result);
  const failed = print.outcome === 'error';
  // A new call is progress, unless all that it got was an error that is already known.
  const progress = !previous && !(failed && alike.length > 0);
  const unbroken = previous && !history.slice(index + 1).some((later) => later.progress);
  // To make a slow call again is to wait for something. A slow failure is still just a failure.
  const slow = previous && print.took >= SLOW && (!failed || print.pending);
  const waited = slow ? Math.max(print.waited, print.took) : print.waited;
  return Object.assign(print, {
    turn,
    visit,
    progress,
    stale: !progress || restates(print, alike),
    repeats: unbroken ? previous.repeats + (previous.turn === turn ? 0 : 1) : 1,
    waited,
    idle: waited + (progress ? 0 : (history.at(-1)?.idle ?? 0)),
    forgotten: false,
    reread: previous?.forgotten === true && !failed,
    skipped: false,
  });
}

/** The same call with the same result. */
export function isRepeat(a: Fingerprint, b: Fingerprint): boolean {
  if (a.result !== b.result || a.action !== b.action) return false;
  return a.call === b.call || (!a.edit && maySpellSamePath(a.path, b.path));
}

/**
 * Whether a call asks what one of the earlier ones did: it names nothing new, or it has mostly the
 * same words in a new form. The next call of a batch has a new name in an old form.
 */
export function restates(call: Fingerprint, earlier: readonly Fingerprint[]): boolean {
  const { subjects, form, outcome, target } = call;
  if (!subjects || call.edit) return false;
  // To search for another name with other options, or to change a file in another way, is new.
  const reshaped = outcome !== 'empty' && target === null && earlier.every((a) => a.form !== form);
  const needed = subjects.length * (reshaped ? SIMILAR : 1);
  return earlier.some(
    ({ tool, subjects: known }) =>
      tool === call.tool && known && subjects.filter((w) => known.includes(w)).length >= needed,
  );
}

/** Whether it did change something, as far as can be told. */
export const madeChange = ({ visit, target, progress, outcome }: Attempt): boolean =>
  visit > 0 || (target !== null && progress && outcome !== 'error');

/** The attempts after the last one that `ends` accepts. */
export const since = (history: History, ends: (attempt: Attempt) => boolean): History =>
  history.slice(history.findLastIndex(ends) + 1);

/** The part of the history that begins with this attempt. */
export const from = (history: History, first: Attempt | undefined): History =>
  first ? history.slice(history.indexOf(first)) : [];

export function countTurns(attempts: History): number {
  return attempts.filter((attempt, i) => attempt.turn !== attempts[i - 1]?.turn).length;
}

export const countDistinct = (attempts: History, key: (attempt: Attempt) => unknown): number =>
  new Set(attempts.map(key)).size;

/** One line of evidence. */
export function describe({ tool, asked, got, skipped }: Attempt): string {
  return `${tool} ${asked} → ${skipped ? '(not run)' : got || '(no output)'}`;
}
