import type { Finding, Scene } from './rules/rule.js';

/** The longer the waits, the more polls are fair: one unit of patience a second, within these. */
const POLLING = { min: 8, max: 60 };
/** A server that is starting refuses connections for a while. A job that has died stays dead. */
const POLLING_AN_ERROR = 2;
/** To ask again at once after "pending" is hasty, but the work may well finish. */
const POLLING_WITHOUT_WAIT = 2;
/** Above 1, one reread is free; finite, so that reading and compacting for ever is still caught. */
const REREADING = 2;

/** What a finding weighs in plain repeats, once the good reasons to repeat are allowed for. */
export function weigh(finding: Finding, scene: Scene, requested: number): number {
  const unasked = finding.count - Math.max(0, requested - 1);
  const reread = scene.last.reread ? REREADING : 1;
  return unasked / Math.max(finding.patience * pollingPatience(finding, scene), reread);
}

/** An agent that waits between its tries, or is told that work is pending, is polling. */
function pollingPatience({ attempts, count }: Finding, { history }: Scene): number {
  const from = attempts.at(-3) ?? attempts[0];
  if (!from || count < 2) return 1;
  const recent = history.slice(history.indexOf(from));
  const seconds = Math.max(...recent.map(({ waited }) => waited));
  const goesOn = recent.some(({ outcome, pending }) => pending && outcome !== 'error');
  if (seconds === 0) return goesOn ? POLLING_WITHOUT_WAIT : 1;
  if (recent.some(({ outcome, pending }) => outcome === 'error' && !pending))
    return POLLING_AN_ERROR;
  return Math.min(Math.max(seconds, POLLING.min), POLLING.max);
}
