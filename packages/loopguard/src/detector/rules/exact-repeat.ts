import { isRepeat } from '../attempt.js';
import type { Rule } from './rule.js';

/** One call gets one result again and again, and nothing new happens in between. */
export const exactRepeat: Rule = ({ history, last, windowSize }) => {
  if (last.repeats < 2) return undefined;
  const attempts = history.slice(-windowSize).filter((attempt) => isRepeat(attempt, last));
  if (attempts.length < 2) return undefined;
  return {
    kind: 'exact-repeat',
    count: last.repeats,
    patience: 1,
    message: `The same ${last.tool} call was made ${last.repeats} times, and its result has not changed.`,
    attempts: attempts.slice(-last.repeats),
  };
};
