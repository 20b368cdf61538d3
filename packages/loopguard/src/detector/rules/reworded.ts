import { countTurns, since, type Attempt } from '../attempt.js';
import type { Rule } from './rule.js';

/**
 * One question is put in other words, or with other options or offsets, and gets the same answer.
 * Batch work differs in that each call names something new.
 */
export const reworded: Rule = ({ history, last }) => {
  if (last.outcome === 'error' || last.edit) return undefined;
  const streak = since(history, ({ progress, result }) => progress && result !== last.result);
  const alike = streak.filter(({ tool, result }) => tool === last.tool && result === last.result);
  const again = alike.filter((attempt, i) => alike.slice(0, i).some((a) => covers(a, attempt)));
  const first = alike.find((attempt) => again[0] && covers(attempt, again[0]));
  // Where most calls name something new, the odd overlap is part of a batch.
  if (!first || again.at(-1) !== last || again.length * 2 < alike.length) return undefined;

  const attempts = [first, ...again];
  if (attempts.every(({ call }) => call === last.call)) return undefined;
  const count = countTurns(attempts);
  return {
    kind: 'same-answer',
    count,
    patience: 1,
    message: `${count} variations of one ${last.tool} call got the same answer.`,
    attempts,
    key: last.result,
  };
};

function covers({ subjects: earlier }: Attempt, { subjects: later }: Attempt): boolean {
  return earlier !== null && later !== null && later.every((word) => earlier.includes(word));
}
