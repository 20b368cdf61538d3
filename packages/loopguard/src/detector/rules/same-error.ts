import { countTurns, since, type History } from '../attempt.js';
import type { Rule } from './rule.js';

/** The errors since something last worked. */
export function failingStreak(history: History): History {
  const streak = since(history, ({ progress, outcome }) => progress && outcome !== 'error');
  return streak.filter(({ outcome }) => outcome === 'error');
}

/** The arguments change, and the errors are ones that this streak has already met. */
export const sameError: Rule = ({ history, last }) => {
  if (last.outcome !== 'error' || last.progress) return undefined;
  const errors = failingStreak(history);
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
