import { commandOf, type Fields } from './arguments.js';
import { mentionsTrouble } from './outcome.js';

const WAITING_TOOL = /(?:^|[\W_])(?:[Ss]leep|[Ww]ait|[Aa]wait)(?:$|[\W_A-Z])/;
const WAITING_ARGUMENT = /^(?:wait|yield|block|sleep)/;
const SLEEP = /\bsleep[ (]{1,3}(?:-s\w* )?(\d{1,6})([mh]\b)?/i;
/** A state, as in "still running", but not "Running tests", "0 pending" or `"queued":false`. */
const PENDING =
  /\b(?<!\b(?:0|no|not|already) )(?:pending|queued|waiting|in.progress|(?:running|processing|starting)(?! (?!with|in|for|since)[^\s(\d-]))\b(?![./]\w|":)/i;
const STATUS_LENGTH = 300;
const BLOCKED_SECONDS = 10;

/** Whether a result says that work is still going on, in words that the call did not supply. */
export function reportsPending(text: string, asked: string): boolean {
  const state = text.length < STATUS_LENGTH ? PENDING.exec(text)?.[0] : undefined;
  return state !== undefined && !asked.includes(state) && !mentionsTrouble(text);
}

/** The seconds that a call let pass on purpose: it slept, or blocked on work that is pending. */
export function secondsWaited(tool: string, fields: Fields, pending: boolean, ms = 0): number {
  const took = Number.isFinite(ms) ? Math.round(ms / 1000) : 0;
  if (WAITING_TOOL.test(tool) || fields.get('action') === 'wait') return Math.max(took, 1);
  const [, amount, minutes] = SLEEP.exec(commandOf(fields).slice(0, 300)) ?? [];
  if (amount) return Number(amount) * (minutes ? 60 : 1);
  if (!pending) return 0;
  const toldToWait = [...fields].some(([name, value]) => value && WAITING_ARGUMENT.test(name));
  return toldToWait || took >= BLOCKED_SECONDS ? Math.max(took, 1) : 0;
}
