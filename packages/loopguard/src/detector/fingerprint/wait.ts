import type { Arguments } from './arguments.js';
import { isSilent, mentionsTrouble } from './outcome.js';

const WAITING_TOOL = /(?:^|[\W_])(?:[Ss]leep|[Ww]ait|[Aa]wait)(?:$|[\W_A-Z])/;
const SLEEP = /\bsleep[ (]{1,3}(?:-s\w* )?(\d{1,6})([mh]\b)?/i;
const LEADING_SLEEP = /^((?:cd \S+ && )?sleep) \d+[smh]?(?= ?(?:[;&\n]|$))/;
/** A state, as in "still running", but not "Running tests", "0 pending" or `"queued":false`. */
const PENDING =
  /\b(?<!\b(?:0|no|not|already) )(?:pending|queued|waiting|in.progress|(?:running|processing|starting)(?! (?!with|in|for|since)[^\s(\d-]))\b(?![./]\w|":)/i;
/** How a check fails while the thing that it waits for is still on its way. */
const NOT_YET =
  /\b(?:refused|(?:could not|couldn't|failed to|unable to) connect|not (?:ready|yet)|timed out|unavailable|no such file|50[23])\b/i;
const REPORTED_TIME = /\b(?:output (?:after|for|in)|wall time:) (\d{1,5})[\d.]* ?s/i;
const STATUS_LENGTH = 300;
const TABLE_LENGTH = 4000;

/** A call that takes this many seconds has let time pass, whether it meant to or not. */
export const SLOW = 10;

/** Whether a result says that work is still going on, in words that the call did not supply. */
export function reportsPending(
  text: string,
  asked: string,
  { waited, failed }: { waited: boolean; failed: boolean },
): boolean {
  // After a wait, a check may fail without a word, as `grep` does, or with a table of jobs.
  const isCheck = waited && failed;
  if (isCheck && isSilent(text)) return true;
  if (text.length >= (isCheck ? TABLE_LENGTH : STATUS_LENGTH)) return false;
  if (waited && text.length < STATUS_LENGTH && NOT_YET.test(text)) return true;
  const state = PENDING.exec(text)?.[0];
  return state !== undefined && !asked.includes(state) && !mentionsTrouble(text);
}

/** To sleep for longer before the same check is not to try something new. */
export const withoutSleep = (command: string): string => command.replace(LEADING_SLEEP, '$1');

/** The seconds that a call lets pass on purpose. `took` is how long it ran, if that is known. */
export function secondsWaited(
  tool: string,
  args: Arguments,
  took: number | undefined,
  declared: boolean | undefined,
): number {
  if (declared === false) return 0;
  const { fields, timing, command, keys } = args;
  if (declared || WAITING_TOOL.test(tool) || fields.get('action') === 'wait') {
    return Math.ceil(Math.max(took ?? secondsAsked(args) ?? 0, 1));
  }
  const [, amount, unit] = SLEEP.exec(command.slice(0, 300)) ?? [];
  if (amount) return Number(amount) * (unit ? (/h/i.test(unit) ? 3600 : 60) : 1);

  const toldToBlock = [...timing].some(
    ([name, value]) => value && /^(?:wait|block|yield)/.test(name),
  );
  const onlyWaits = keys === undefined ? toldToBlock && !command : keys === '';
  return onlyWaits ? Math.floor(Math.max(took ?? 0, secondsAsked(args) ?? 0)) : 0;
}

/** How long a call ran. If the caller does not say, a terminal's answer or the call itself may. */
export function secondsTaken(args: Arguments, text: string, ms: number | undefined) {
  if (ms !== undefined && ms >= 0 && ms < Infinity) return Math.round(ms / 1000);
  if (args.keys === undefined) return undefined;
  const reported = REPORTED_TIME.exec(text)?.[1];
  return Math.round(reported ? Number(reported) : (secondsAsked(args) ?? 0));
}

/** The longest time that the arguments name. With no unit, thousands are milliseconds. */
function secondsAsked({ timing }: Arguments): number | undefined {
  const times = [...timing].flatMap(([name, value]) => {
    const amount = typeof value === 'boolean' ? NaN : Number(value);
    if (!(amount >= 0 && amount < 1e9)) return [];
    return /ms$|millis/.test(name) || amount >= 1000 ? amount / 1000 : amount;
  });
  return times.length > 0 ? Math.max(...times) : undefined;
}
