/** Loops in which the calls change, and the answers do not. */
import {
  countDistinct,
  countTurns,
  restates,
  since,
  type Attempt,
  type History,
} from '../attempt.js';
import type { Rule } from './rule.js';

/** The attempts that got the last one's result, since any got something else that was new. */
const sameResults = (history: History, last: Attempt): History =>
  since(history, ({ progress, result }) => progress && result !== last.result).filter(
    ({ result }) => result === last.result,
  );

/** Of the longest end of the history in which three attempts in four pass a test, those that do. */
function mostly(history: History, test: (attempt: Attempt) => boolean): History {
  let start = history.length;
  let passed = 0;
  for (let i = history.length - 1; i >= 0; i--) {
    if (test(history[i] as Attempt) && 4 * ++passed >= 3 * (history.length - i)) start = i;
  }
  return history.slice(start).filter(test);
}

/** Leaves out each search that only moves on to a name from the user: a list takes one for each. */
const guesses = (searches: History, names: readonly number[]): History =>
  searches.filter(({ subjects }, i) => {
    const fresh = subjects?.filter((word) => !searches[i - 1]?.subjects?.includes(word)) ?? [];
    return fresh.length === 0 || !fresh.every((word) => names.includes(word));
  });

/** One question is put in other words, or with other options or offsets, and gets the same answer. */
export const reworded: Rule = ({ unmoved, last }) => {
  if (!last.stale || last.outcome === 'error') return undefined;
  const alike = sameResults(unmoved, last).filter(({ tool }) => tool === last.tool);
  const again = alike.filter((attempt, i) => restates(attempt, alike.slice(0, i)));
  const first = alike.find((attempt) => again[0] && restates(again[0], [attempt]));
  // Where most calls name something new, the odd overlap is part of a batch.
  if (!first || again.at(-1) !== last || again.length * 2 < alike.length) return undefined;

  const attempts = [first, ...again];
  if (attempts.every(({ call }) => call === last.call)) return undefined;
  const count = countTurns(attempts);
  return {
    kind: 'same-answer',
    count,
    patience: 1,
    // To put a question in really different ways may be to probe a fault from several sides.
    patienceToStop:
      countDistinct(attempts, ({ form }) => form) > 3 && last.outcome !== 'empty' ? 2 : 1,
    message: `${count} variations of one ${last.tool} call got the same answer.`,
    attempts,
    key: last.result,
  };
};

/**
 * Calls that really differ all get one long answer, which is how a refusal looks when it has no
 * error flag, or a query is rephrased in vain. A batch earns one receipt for each item, and is spared.
 */
export const sameAnswer: Rule = ({ unmoved, last, names }) => {
  const short = last.receipt || last.outcome === 'empty';
  if (last.outcome === 'error' || (short && !last.phrased)) return undefined;
  const alike = sameResults(unmoved, last);
  const attempts = short ? guesses(alike, names) : alike;
  if (attempts.at(-1) !== last || attempts.every(({ call }) => call === last.call))
    return undefined;
  const count = countTurns(attempts);
  return {
    kind: 'same-answer',
    count,
    patience: short ? 2 : 1.5,
    message: `${count} different calls ${last.outcome === 'empty' ? 'found nothing' : 'got the same answer'}.`,
    attempts,
    key: last.result,
  };
};

/** Repeats, rewordings and known errors take turns, with hardly a new answer among them. */
export const fewAnswers: Rule = ({ unmoved, last }) => {
  if (!last.stale) return undefined;
  const attempts = mostly(unmoved, ({ stale, reread }) => stale && !reread);
  const count = countTurns(attempts);
  const answers = countDistinct(attempts, ({ result }) => result);
  // Going over many things once more is a review, and calls that are only repeated are a cycle.
  if (answers * 2 > count || countDistinct(attempts, ({ call }) => call) <= answers)
    return undefined;
  // An agent that has just turned to something else is not held to account for all that went before.
  const aside = count / (1.5 * attempts.filter(({ result }) => result === last.result).length);
  return {
    kind: 'no-progress',
    count,
    patience: Math.max(1.25, aside),
    patienceToStop: Math.max(3, aside),
    message: `${count} recent steps only got answers that earlier steps had got.`,
    attempts,
    key: last.gist,
  };
};

/** Searches for one guessed name after another find nothing, but for a stray hit. */
export const emptySearches: Rule = ({ unmoved, last, names }) => {
  if (last.outcome !== 'empty') return undefined;
  const searches = mostly(unmoved, ({ outcome }) => outcome === 'empty');
  const attempts = guesses(searches, names);
  if (attempts.at(-1) !== last) return undefined;
  const count = countTurns(attempts);
  const unbroken = since(unmoved, ({ outcome }) => outcome !== 'empty').length >= attempts.length;
  return {
    kind: 'empty-search',
    count,
    patience: 3.75,
    patienceToStop: unbroken ? 4 : 6,
    message: `${count} recent searches found nothing.`,
    attempts,
    key: last.result,
  };
};

/** Whatever is typed into a terminal, it shows nothing but that and what it showed before. */
export const deadTerminal: Rule = ({ unmoved, last }) => {
  if (!last.screen) return undefined;
  // To wait between keys does not revive it.
  const typed = unmoved.filter(
    ({ tool, screen, waited }) => tool === last.tool && (screen || !waited),
  );
  const start = typed.findLastIndex(({ screen, subjects }, i) => {
    const before = typed[i - 1]?.screen;
    return !before || !screen?.every((word) => before.includes(word) || subjects?.includes(word));
  });
  const attempts = typed.slice(start);
  // The same few keys, with only numbers changing on the screen, may be a game or a debugger.
  const count = Math.min(
    countTurns(attempts),
    countDistinct(attempts, ({ call }) => call),
  );
  return {
    kind: 'dead-terminal',
    count,
    patience: 2,
    patienceToStop: 4,
    despiteWaiting: true,
    message: `${count} different inputs got no answer from the terminal, only their own echo.`,
    attempts,
    key: last.screen[0] ?? last.result,
  };
};
