import { countTurns } from '../attempt.js';
import type { Rule } from './rule.js';
import { failingStreak } from './same-error.js';

/** One error that quotes a different argument each time. A few guesses at a name are fair. */
export const guessing: Rule = ({ history, last }) => {
  if (last.outcome !== 'error') return undefined;
  const attempts = failingStreak(history).filter(({ gist }) => gist === last.gist);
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
