import { countTurns, since } from '../attempt.js';
import type { Rule } from './rule.js';

/** Work goes on between the runs of a check, and for a long time none of it moves the result. */
export const stalled: Rule = ({ history, last }) => {
  if (last.progress || last.receipt || last.edit || last.outcome === 'empty') return undefined;
  // Looking a file up again between tasks is no check of anything.
  if (last.outcome === 'ok' && last.path) return undefined;
  const unmoved = since(
    history,
    ({ call, result }) => call === last.call && result !== last.result,
  );
  const attempts = unmoved.filter(({ call }) => call === last.call);
  const count = countTurns(attempts);
  // A change to many files, with one old failure beside it, is a batch.
  const edited = new Set(unmoved.filter(({ edit }) => edit).map(({ path }) => path));
  if (edited.size * 2 > count) return undefined;
  return {
    kind: 'no-progress',
    count,
    patience: last.outcome === 'error' ? 3 : 4,
    message: `The same ${last.tool} call gave the same result ${count} times: nothing done in between has affected it.`,
    attempts,
  };
};
