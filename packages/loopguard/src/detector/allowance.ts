import { from } from './attempt.js';
import { reportsSuccess } from './fingerprint/outcome.js';
import { SLOW } from './fingerprint/wait.js';
import type { Finding, Scene } from './rules/rule.js';
import { statusOf, type LoopStatus } from './verdict.js';

/** This much waiting weighs as one repeat: by default, a note after 28 minutes and a stop at 55. */
const SECONDS_PER_REPEAT = 550;
/**
 * However long each wait is, it takes a few to weigh as one repeat, and more while the answer is
 * that all is well. However short each is, the model's own turn takes some seconds too.
 */
const WAITS_PER_REPEAT = { min: 2, minWhileAlive: 9, max: 55 };
/** A job that has died stays dead, but a sleep between tries shows that the agent expects better. */
const POLLING_AN_ERROR = 2;
const FINAL = /\b(?:failed|fatal|crashed|killed|aborted|cancell?ed)\b/i;
/** To ask again at once after "pending" is hasty, but the work may well finish. */
const POLLING_WITHOUT_WAIT = 2;
/** Above 1, one reread is free; finite, so that reading and compacting for ever is still caught. */
const REREADING = 2;

/** How grave a finding is, once the good reasons to repeat are allowed for. */
export function assess(
  found: Finding,
  scene: Scene,
  { threshold, requested }: { threshold: number; requested: number },
): { finding: Finding; status: LoopStatus } {
  const count = found.count - Math.max(0, requested - 1);
  // Allowances only ever add patience, and most findings are too slight to need any.
  if (count < threshold * found.patience) return { finding: found, status: 'none' };
  const finding = found.despiteWaiting ? found : allowForPolling(found, scene);
  const patience = Math.max(finding.patience, scene.last.reread ? REREADING : 1);
  const status = statusOf(count / patience, threshold);
  const tooSoon = statusOf(count / (finding.patienceToStop ?? patience), threshold) !== 'confirmed';
  return { finding, status: status === 'confirmed' && tooSoon ? 'likely' : status };
}

/** An agent that waits between its tries, or is told that work is pending, is polling. */
function allowForPolling(finding: Finding, { history, last }: Scene): Finding {
  const { attempts, count } = finding;
  const recent = from(history, attempts.at(-3) ?? attempts[0]);
  const slower = (times: number) => ({ ...finding, patience: finding.patience * times });
  if (!recent.some(({ waited }) => waited > 0)) {
    const goesOn = recent.some(({ outcome, pending }) => pending && outcome !== 'error');
    return goesOn ? slower(POLLING_WITHOUT_WAIT) : finding;
  }

  const inView = from(history, attempts[0]).reduce((sum, { waited }) => sum + waited, 0);
  const seconds = Math.max(inView, last.idle);
  const { min, minWhileAlive, max } = WAITS_PER_REPEAT;
  const byTime = Math.min((SECONDS_PER_REPEAT * count) / seconds, max);
  if (recent.some(({ outcome, pending, edit }) => edit || (outcome === 'error' && !pending))) {
    const warned = slower(POLLING_AN_ERROR);
    // The error may only mean "not yet", so an agent that really waits is stopped by the time alone.
    const patienceToStop = Math.max(byTime, finding.patienceToStop ?? warned.patience);
    const mayMend = seconds >= SLOW * count && !FINAL.test(last.got);
    return mayMend ? { ...warned, patienceToStop } : warned;
  }

  const alive = recent.some(
    ({ pending, acknowledged, got }) => pending || (acknowledged && reportsSuccess(got)),
  );
  return {
    ...finding,
    kind: 'long-wait',
    patience: Math.max(byTime, finding.patience * (alive ? minWhileAlive : min)),
    message: `Nothing has changed in ${count} checks and ${Math.round(seconds / 60)} minutes of waiting.`,
  };
}
