import type { LoopKind, LoopVerdict } from '../detector/verdict.js';
import { asNote, isNote } from '../note.js';

/** What kind of thing gets an agent out of each kind of loop. */
const ADVICE: Record<LoopKind, string> = {
  'exact-repeat':
    'If it failed, fix the cause or try another way; if not, use the result that you have. If you are waiting for something, sleep between checks.',
  cycle: 'Another round will show the same. Act on what you have learned, or try another way.',
  'no-progress':
    'Your idea of the cause may be wrong. Test it directly, with a smaller case or more detailed output, or try another way.',
  'same-error':
    'The cause is not in the part that you keep changing. Read the error, check what it names, and fix that first, or use another tool.',
  'same-answer':
    'Asking again, or in other words, will not change it. Act on what you have, or look in another place.',
  'edit-revert':
    'None of these versions is the fix. Keep one, and find out why it fails before you change it again.',
  'same-write': 'Read the file as it is now, and remove any extra copies before you go on.',
  renumbered:
    'Unless the task needs each of these, another copy will show nothing new. Act on the result, or finish.',
  'empty-search':
    'If you are guessing names, list what is there instead, or accept that it does not exist.',
  'dead-terminal':
    'The program is not reading its input. End it from outside, or open a new terminal.',
  'long-wait':
    'Check in another way that the work is still alive, such as by its process or its log. If it is, wait longer between checks; if not, stop it.',
  'text-repeat': 'Take the next action now, or give your final answer.',
};
const LAST_RESORT =
  'If nothing else can work, tell the user what blocks you. If this goes on, the run may be stopped.';
/** A first note shows the latest tries, and a warning all that the verdict has. */
const FIRST_NOTE_LINES = 2;

const lines = (...parts: (string | undefined)[]) => parts.filter(Boolean).join('\n');
/** Tries that read the same are listed once. */
const evidence = (tries: string[]) => [...new Set(tries)].map((line) => `- ${line}`).join('\n');

export const userSaid = (text?: string): string =>
  text ? `The answer came with this message: ${text}` : '';

/** Goes on the result of a call that ran. */
export function warning(verdict: LoopVerdict, said?: string): string {
  const { status, kind, message, evidence: tries } = verdict;
  if (kind === null) return '';
  if (status === 'suspicious') {
    return asNote(lines(message, evidence(tries.slice(-FIRST_NOTE_LINES)), ADVICE[kind]));
  }
  return asNote(lines(message, evidence(tries), `${ADVICE[kind]} ${LAST_RESORT}`, userSaid(said)));
}

const SKIPPED = 'This call was not run, because it would continue a loop.';
const STOPPED = 'The run was stopped because of a loop.';

/** Whether a result in a transcript is the guard's, for a call that it took for part of a loop. */
export const isSkip = (result: string): boolean =>
  result.startsWith(SKIPPED) || (isNote(result) && result.includes(STOPPED));

export const skipped = (verdict: LoopVerdict, said?: string): string =>
  lines(SKIPPED, warning(verdict, said));

export const stoppedForLoop = (verdict: LoopVerdict): string =>
  asNote(lines(`${STOPPED} ${verdict.message}`, evidence(verdict.evidence)));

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
