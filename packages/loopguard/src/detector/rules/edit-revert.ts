import { countTurns, since, type Attempt, type History } from '../attempt.js';
import { hash } from '../fingerprint/hash.js';
import type { Rule } from './rule.js';

/** Edits to one file undo each other or change nothing, whatever happens between them. */
export const editRevert: Rule = ({ history, last }) => {
  if (!last.edit || last.outcome === 'error') return undefined;
  const edits = history.filter((a) => a.edit && a.path === last.path && a.outcome !== 'error');
  const attempts = since(edits, (edit) => !isFutile(edit, edits.slice(0, edits.indexOf(edit))));
  const count = countTurns(attempts);
  return {
    kind: 'edit-revert',
    count,
    patience: 1,
    message: `${count} edits to one file undid each other or changed nothing.`,
    attempts,
    key: hash(last.path),
  };
};

/** It puts back text that was there before. */
function isFutile({ edit }: Attempt, earlier: History): boolean {
  if (!edit) return false;
  if (edit.from === null)
    return earlier.some((a) => a.edit?.from === null && a.edit.to === edit.to);
  if (edit.from === edit.to) return true;
  // Taking out several debugging lines also restores old text, but only once for each place.
  const latest = earlier.at(-1)?.edit;
  return latest?.to === edit.from && earlier.some((a) => a.edit?.from === edit.to);
}
