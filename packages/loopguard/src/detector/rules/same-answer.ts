import { countTurns, since, type Attempt } from '../attempt.js';
import type { Rule } from './rule.js';

/**
 * Calls that really differ all get one answer: nothing found, or the same long text, which is how
 * a refusal looks when it has no error flag. Receipts are spared, as a batch earns one for each item.
 */
export const sameAnswer: Rule = ({ history, last }) => {
  if (last.outcome === 'error' || (last.receipt && !last.phrased)) return undefined;
  const streak = since(history, ({ progress, result }) => progress && result !== last.result);
  const attempts = streak.filter(({ result }) => result === last.result);
  if (attempts.every(({ call }) => call === last.call)) return undefined;
  const count = countTurns(attempts);
  const empty = last.outcome === 'empty';
  return {
    kind: 'same-answer',
    count,
    patience: patienceFor(last),
    message: `${count} different calls ${empty ? 'found nothing' : 'got the same answer'}.`,
    attempts,
    key: last.result,
  };
};

function patienceFor({ outcome, receipt, phrased }: Attempt): number {
  if (outcome !== 'empty' && !receipt) return 1.5;
  // Making sure that a list of names is unused takes many empty searches. Rephrasing should not.
  return phrased ? 2 : 4;
}
