import { countTurns, since } from '../attempt.js';
import type { Rule } from './rule.js';

/** Earlier calls are made again, in any order, and tell nothing that was not known. */
export const nothingNew: Rule = ({ history, last }) => {
  const attempts = since(history, ({ progress, reread }) => progress || reread);
  const calls = new Set(attempts.map(({ call }) => call)).size;
  // Going over many things once more is a review. A third look is needed to make it a loop.
  if (calls < 2 || last.repeats < 3) return undefined;
  const count = countTurns(attempts);
  return {
    kind: 'no-progress',
    count,
    // Wide parallel steps hold few turns, and there the repeats of one call say more.
    patience: Math.min(3, count / last.repeats),
    message: `The last ${count} steps only repeated earlier calls and brought nothing new.`,
    attempts,
  };
};
