import type { Allowance, Budget } from '../../agent/budget.js';
import type { Feature } from '../../agent/feature.js';
import type { Session } from '../../session/session.js';

/** A budget is nearly spent when this share is left, or else enough for so many steps like the last. */
const LAST_SHARE = 0.1;
const LAST_STEPS = 3;
/** Of a small budget, a warning any sooner would only repeat what the system prompt says. */
const EARLIEST = 0.7;

/** Tells the model its budgets from the start, and once more when one is nearly spent. */
export function limits(session: Session, budget: Budget): Feature {
  let before: Allowance[] = [];

  function isNearlySpent({ used, limit }: Allowance, index: number): boolean {
    const lastStep = used - (before[index]?.used ?? used);
    const reserve = Math.max(LAST_SHARE * limit, LAST_STEPS * lastStep);
    return used >= EARLIEST * limit && limit - used <= reserve;
  }

  function tell(content: string, short?: Allowance): void {
    session.record({ type: 'history.note', content });
    session.record({
      type: 'budget.told',
      nearlySpent: Boolean(short),
      isLast: short && !short.isPerTask,
    });
  }

  return {
    prompt() {
      const all = budget.allowances().map(({ limit, words }) => words(limit));
      return `You will be stopped after ${all.join(', or ')}.`;
    },
    async beforeRound() {
      const { state } = session;
      const allowances = budget.allowances();
      const short = allowances.findLast(isNearlySpent);
      before = allowances;
      if ((state.stop && state.queue.size === 0) || budget.exceeded()) return undefined;

      const wasWarned = state.latest('budget.told')?.nearlySpent;
      if (short && !wasWarned) {
        tell(
          `Your budget is nearly spent: you have ${short.words(short.limit - short.used)} left. ` +
            'Start nothing new. Leave the project in working order, and say what is done. If the ' +
            'task is not finished, say what is left with report_blocked.',
          short,
        );
      } else if (wasWarned && allowances.every(({ used, limit }) => used < EARLIEST * limit)) {
        tell('Your budget has been renewed in full, so go on as usual.');
      }
      return undefined;
    },
  };
}
