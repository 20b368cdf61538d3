import { countTurns, since } from '../attempt.js';
import type { Rule } from './rule.js';

/** A tool gives one error whatever it is asked, while other tools make the run look busy. */
export const failingTool: Rule = ({ history, last }) => {
  if (last.outcome !== 'error') return undefined;
  const uses = history.filter(({ tool }) => tool === last.tool);
  const attempts = since(uses, ({ result }) => result !== last.result);
  if (attempts.every(({ call }) => call === last.call)) return undefined;
  const count = countTurns(attempts);
  return {
    kind: 'same-error',
    count,
    patience: 2,
    message: `The last ${count} tries of ${last.tool} all ended in the same error.`,
    attempts,
    key: last.gist,
  };
};
