import { isRepeat, type History } from '../attempt.js';
import type { Rule } from './rule.js';

/** Two or more calls come round in the same order, with the same results. */
export const cycle: Rule = ({ history, last }) => {
  if (last.repeats < 2) return undefined;
  for (let period = 1; period * 2 <= history.length; period++) {
    if (!endsInTwoLaps(history, period)) continue;
    if (period === 1) return undefined;
    const lap = history.slice(-period);
    // A call that occurs twice in a lap has twice the repeats. The rarest one counts the laps.
    const count = Math.min(last.repeats, ...lap.map(({ repeats }) => repeats + 1));
    return {
      kind: 'cycle',
      count,
      patience: 1,
      message: `The same ${period} calls have come round ${count} times, with the same results.`,
      attempts: history.slice(-2 * period),
    };
  }
  return undefined;
};

function endsInTwoLaps(history: History, period: number): boolean {
  for (let back = 1; back <= period; back++) {
    const [now, before] = [history.at(-back), history.at(-back - period)];
    if (!now || !before || !isRepeat(now, before)) return false;
  }
  return true;
}
