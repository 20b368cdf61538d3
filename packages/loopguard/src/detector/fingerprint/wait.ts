import { commandOf, type Fields } from './arguments.js';

const WAITING_TOOL = /(?:^|[\W_])(?:[Ss]leep|[Ww]ait|[Aa]wait)(?:$|[\W_A-Z])/;
const SLEEP = /\bsleep[ (]{1,3}(?:-s\w* )?(\d{1,6})([mh]\b)?/i;
const PENDING = /\b(?:running|pending|queued|waiting|in.progress|processing|starting)\b/i;
const BLOCKED_SECONDS = 10;

/** The seconds that a call let pass on purpose: it slept, or blocked on work that is still going on. */
export function secondsWaited(tool: string, fields: Fields, text: string, durationMs = 0): number {
  const took = Number.isFinite(durationMs) ? Math.round(durationMs / 1000) : 0;
  if (WAITING_TOOL.test(tool)) return Math.max(took, 1);
  const [, amount, minutes] = SLEEP.exec(commandOf(fields).slice(0, 300)) ?? [];
  if (amount) return Number(amount) * (minutes ? 60 : 1);
  return took >= BLOCKED_SECONDS && text.length < 300 && PENDING.test(text) ? took : 0;
}
