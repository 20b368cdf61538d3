import { isRepeat, type History } from '../attempt.js';
import type { Rule } from './rule.js';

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
