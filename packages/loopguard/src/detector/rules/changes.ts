/** Loops in which things are changed, and nothing comes of it. */
import {
  countDistinct,
  countTurns,
  from,
  madeChange,
  since,
  type Attempt,
  type History,
} from '../attempt.js';
import { normalizePath } from '../fingerprint/arguments.js';
import { hash } from '../fingerprint/hash.js';
import type { Rule } from './rule.js';

/** The caller's world comes back to one state again and again, whatever the calls and outputs say. */
export const sameState: Rule = ({ unmoved, last }) => {
  if (last.visit < 2) return undefined;
  return {
    kind: 'edit-revert',
    count: last.visit,
    patience: 1,
    despiteWaiting: true,
    message: `Changes keep undoing each other: the work is back in the same state, ${last.visit} times now.`,
    attempts: unmoved.filter(({ visit }) => visit > 1),
    key: hash('world'),
  };
};

/** Edits to one file undo each other or change nothing, whatever happens between them. */
export const editRevert: Rule = ({ history, last }) => {
  if (!last.edit || last.outcome === 'error') return undefined;
  const edits = history.filter((a) => a.edit && a.path === last.path && a.outcome !== 'error');
  const attempts = since(edits, (edit) => !isFutile(edit, edits.slice(0, edits.indexOf(edit))));
  // An insertion that is made again undoes nothing, and is a matter for `sameWrite`.
  const grows = last.literal && (last.progress || /append|insert/i.test(last.tool));
  if (grows && attempts.every(({ call }) => call === last.call)) return undefined;
  const count = countTurns(attempts);
  return {
    kind: 'edit-revert',
    count,
    patience: 1,
    despiteWaiting: true,
    message: `${count} edits to one file undid each other or changed nothing.`,
    attempts,
    key: hash(last.path),
  };
};

/** It puts back text that was there before. */
function isFutile({ edit, literal, progress }: Attempt, earlier: History): boolean {
  if (!edit) return false;
  if (edit.from === null) {
    const again = earlier.some((a) => a.edit?.from === null && a.edit.to === edit.to);
    return again && (literal || !progress);
  }
  if (edit.from === edit.to) return true;
  // Taking out several debugging lines also restores old text, but only once for each place.
  const latest = earlier.at(-1)?.edit;
  return latest?.to === edit.from && earlier.some((a) => a.edit?.from === edit.to);
}

/** The same text is written or inserted several times running. A file that only grows looks new. */
export const sameWrite: Rule = ({ history, last }) => {
  if (!last.literal) return undefined;
  const movesOn = (other: Attempt) =>
    madeChange(other) || (other.progress && !namesTarget(other, last));
  const running = since(history, (other) => other.call !== last.call && movesOn(other));
  const attempts = running.filter(({ call }) => call === last.call);
  const count = countTurns(attempts);
  return {
    kind: 'same-write',
    count,
    patience: 1,
    message: `The same ${last.tool} call has written the same text ${count} times.`,
    attempts,
  };
};

/** Whether a call names the file that a write changes, by its whole path or by the end of it. */
function namesTarget({ path, asked }: Attempt, { target }: Attempt): boolean {
  return [path, ...(asked.match(/[\w./~-]+/g) ?? [])].some((word) =>
    normalizePath(word)
      .split('/')
      .some((_, i, parts) => hash(parts.slice(i).join('/')) === target),
  );
}

/** A check gives one result again and again, and nothing that is done in between moves it. */
export const stalledCheck: Rule = ({ history, last }) => {
  const failed = last.outcome === 'error';
  // Looking a file up again between tasks is no check of anything, and a green build is no stall.
  if (!failed && (last.path || last.acknowledged || last.outcome === 'empty' || last.progress)) {
    return undefined;
  }
  const runs = history.filter(({ call }) => call === last.call);
  const attempts = since(runs, ({ result }) => result !== last.result);
  const count = countTurns(attempts);
  if (count < 2 || isBatch(history, attempts)) return undefined;
  return {
    kind: 'no-progress',
    count,
    patience: last.receipt ? 4 : failed ? 1.5 + 1.5 * shareOfIdeas(history, attempts) : 3,
    // A short answer may be a linter's way to say that all is well. A call that fails, but itself
    // takes the world further each time, may be working through a queue.
    patienceToStop: last.receipt ? Infinity : last.visit === 1 ? 6 : failed ? 3 : 4,
    message: `The same ${last.tool} call gave the same result ${count} times: nothing done in between has affected it.`,
    attempts,
  };
};

/** A tool only gives answers that it has given before, while other tools make the run look busy. */
export const exhaustedTool: Rule = ({ history, last }) => {
  // A batch earns one receipt for each item, and a list of names as many empty searches.
  const tells = ({ acknowledged, outcome, receipt, stale }: Attempt) =>
    !acknowledged && outcome !== 'empty' && (stale || !receipt);
  if (!tells(last) || !history.some((a) => a.result === last.result && a !== last))
    return undefined;
  const uses = history.filter(({ tool }) => tool === last.tool);
  const firstWith = ({ result }: Attempt) => uses.find((use) => use.result === result);
  const known = since(uses, (use) => firstWith(use) === use || !tells(use) || use.reread);
  const first = known[0] && firstWith(known[0]);
  if (!first) return undefined;

  const attempts = [first, ...known];
  const count = countTurns(attempts);
  const answers = countDistinct(attempts, ({ result }) => result);
  const oneCall = attempts.every(({ call }) => call === last.call);
  if (oneCall || answers * 2 > count || isBatch(history, attempts)) return undefined;
  const oneError = answers === 1 && last.outcome === 'error';
  return {
    kind: oneError ? 'same-error' : 'same-answer',
    count,
    patience: 1.5 + 0.5 * shareOfIdeas(history, attempts),
    patienceToStop: oneError ? 2 : 4,
    message: `The last ${count} tries of ${last.tool} all ended in ${oneError ? 'the same error' : 'results that it had given before'}.`,
    attempts,
    key: last.gist,
  };
};

/** A change to many files, with one old failure beside it, is a batch. */
function isBatch(history: History, checks: History): boolean {
  const changes = from(history, checks[0]).filter(madeChange);
  return countDistinct(changes, ({ target, call }) => target ?? call) * 2 > countTurns(checks);
}

/** A new call, or an old one after a change, tests an idea. To try again after a look does not. */
function shareOfIdeas(history: History, tries: History): number {
  let ideas = 0;
  let changed = false;
  for (const attempt of from(history, tries[0])) {
    changed ||= madeChange(attempt);
    if (!tries.includes(attempt)) continue;
    if (changed || tries.find(({ call }) => call === attempt.call) === attempt) ideas++;
    changed = false;
  }
  return (ideas - 1) / (tries.length - 1);
}
