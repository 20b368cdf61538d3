/** Loops in which the calls change, and the failures do not. */
import { countTurns, since, type History } from '../attempt.js';
import type { Rule } from './rule.js';

/** The errors since something last worked. */
function failingStreak(history: History): History {
  const streak = since(history, ({ progress, outcome }) => progress && outcome !== 'error');
  return streak.filter(({ outcome }) => outcome === 'error');
}

/** The arguments change, and the errors are ones that this streak has already met. */
export const sameError: Rule = ({ unmoved, last }) => {
  if (last.outcome !== 'error' || last.progress) return undefined;
  const errors = failingStreak(unmoved);
  const seen = new Set<number>();
  const known = errors.filter(({ result }) => seen.has(result) || !seen.add(result));
  const first = errors.find(({ result }) => result === known[0]?.result);
  if (!first || known.at(-1) !== last) return undefined;

  const attempts = [first, ...known];
  if (attempts.every(({ call }) => call === last.call)) return undefined;
  const count = countTurns(attempts);
  const one = attempts.every(({ result }) => result === last.result);
  return {
    kind: 'same-error',
    count,
    patience: 1,
    message: `${count} tries with different arguments ended in the same ${one ? 'error' : 'few errors'}.`,
    attempts,
    key: last.gist,
  };
};

/** One error that quotes a different argument each time. A few guesses at a name are fair. */
export const guessing: Rule = ({ unmoved, last }) => {
  if (last.outcome !== 'error') return undefined;
  const attempts = failingStreak(unmoved).filter(({ gist }) => gist === last.gist);
  if (attempts.every(({ result }) => result === last.result)) return undefined;
  const count = countTurns(attempts);
  return {
    kind: 'same-error',
    count,
    patience: 1.5,
    message: `${count} guesses in a row failed in the same way.`,
    attempts,
    key: last.gist,
  };
};
