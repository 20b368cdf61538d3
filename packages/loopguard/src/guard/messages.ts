import type { LoopVerdict } from '../detector/verdict.js';
import { asNote } from '../note.js';

const ADVICE =
  'Step back: say what you have learned, then try another way. If you are waiting for something, sleep between checks. If there is no other way, tell the user what blocks you.';

const lines = (...parts: (string | undefined)[]) => parts.filter(Boolean).join('\n');
const evidence = (verdict: LoopVerdict) => verdict.evidence.map((line) => `- ${line}`).join('\n');

export const userSaid = (text?: string): string =>
  text ? `The answer came with this message: ${text}` : '';

/** Goes on the result of a call that ran. */
export function warning(verdict: LoopVerdict, said?: string): string {
  if (verdict.status === 'none') return '';
  if (verdict.status === 'suspicious') return asNote(`${verdict.message} ${ADVICE}`);
  const last = 'The run will be stopped if this goes on.';
  return asNote(lines(verdict.message, evidence(verdict), `${ADVICE} ${last}`, userSaid(said)));
}

export const skipped = (verdict: LoopVerdict, said?: string): string =>
  lines('This call was not run, because it would continue a loop.', warning(verdict, said));

export const stoppedForLoop = (verdict: LoopVerdict): string =>
  asNote(lines(`The run was stopped because of a loop. ${verdict.message}`, evidence(verdict)));

export const stoppedByUser = (said?: string): string =>
  lines('The user stopped the run.', userSaid(said));

export const ABORTED = 'This call was not run, because the run was interrupted.';

export const deniedByRule = (rule: string, reason: string): string =>
  `Denied (${rule}). ${reason}\nDo not retry this call or work around the rule.`;

export const deniedByUser = (said?: string): string =>
  lines('This call was denied. Do not retry it.', userSaid(said));

export function unanswered(reason: string, patterns: readonly string[]): string {
  const rules = patterns.length > 0 ? `The user can allow it with: ${patterns.join(', ')}` : '';
  return lines(`This call needs permission, and nobody gave it. ${reason}`, rules);
}
