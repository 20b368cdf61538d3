import { commandOf, type Fields } from './arguments.js';

const WAITING_TOOL = /(?:^|[\W_])(?:sleep|a?wait)(?:$|[\W_A-Z])/;
const SLEEP = /\bsleep[ (]+(?:-s\w* )?[1-9]/i;
const PENDING = /\b(?:running|pending|queued|waiting|in.progress|processing|starting)\b/i;
const BLOCKED_MS = 10_000;

/** Whether a call let time pass on purpose: it slept, or blocked on work that is still going on. */
export function isWait(tool: string, fields: Fields, text: string, durationMs = 0): boolean {
  if (WAITING_TOOL.test(tool.replace(/^[A-Z]/, (first) => first.toLowerCase()))) return true;
  if (SLEEP.test(commandOf(fields).slice(0, 300))) return true;
  return durationMs >= BLOCKED_MS && text.length < 300 && PENDING.test(text);
}
