/** Loops in which calls that were made before are made again. */
import { countDistinct, countTurns, isRepeat, since, type History } from '../attempt.js';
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

/** Two or more calls come round in the same order, with the same results. */
export const cycle: Rule = ({ history, last }) => {
  if (last.repeats < 2) return undefined;
  for (let period = 1; period * 2 <= history.length; period++) {
    const length = periodicLength(history, period);
    if (length < 2 * period) continue;
    if (period === 1) return undefined;
    // Laps that have left the history live on in the repeats of the lap's rarest call.
    const remembered = Math.min(...history.slice(-period).map(({ repeats }) => repeats));
    const count = Math.max(Math.ceil(length / period), Math.min(last.repeats, remembered + 1));
    return {
      kind: 'cycle',
      count,
      patience: 1,
      message: `The same ${period} calls have come round ${count} times, with the same results.`,
      attempts: history.slice(-length),
    };
  }
  return undefined;
};

/** How much of the end of the history has this period. */
function periodicLength(history: History, period: number): number {
  for (let back = 1; ; back++) {
    const [now, before] = [history.at(-back), history.at(-back - period)];
    if (!now || !before || !isRepeat(now, before)) return back - 1 + period;
  }
}

/** Earlier calls are made again, in any order, and tell nothing that was not known. */
export const nothingNew: Rule = ({ history, last }) => {
  const attempts = since(history, ({ progress, reread }) => progress || reread);
  const calls = countDistinct(attempts, ({ call }) => call);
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

/** A script or a new file comes again and again under a rising number, and to the same effect. */
export const renumbered: Rule = ({ history, last }) => {
  if (last.template === null) return undefined;
  const attempts = history.filter(({ template }) => template === last.template);
  const count = Math.min(
    countTurns(attempts),
    countDistinct(attempts, ({ call }) => call),
  );
  // Numbered files, or a script that is run for each of many ids, may be just what was asked for.
  const savesAndRuns = last.target !== null && !last.edit && last.got !== '';
  return {
    kind: 'renumbered',
    count,
    patience: 2,
    patienceToStop: savesAndRuns ? 3 : Infinity,
    despiteWaiting: true,
    message: `${count} ${last.tool} calls differed only in a number, and all had the same result.`,
    attempts,
    key: last.template,
  };
};
