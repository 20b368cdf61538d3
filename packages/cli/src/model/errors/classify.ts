import { isOverflow } from '@longhaul/compaction';
import { codeOf, messageOf } from '../../base/errors.js';
import { readErrorBody, retryAfterMs, type ServerError } from './error-body.js';
import type { Fault } from './fault.js';

const anyOf = (...patterns: RegExp[]) =>
  new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

const UNPAID = anyOf(
  /insufficient.(balance|credits?|funds)|billing_(hard|not)/,
  /(credit|account) balance|(out of|no|more|available) credits|payment required|arrearage/,
);
const QUOTA = anyOf(
  UNPAID,
  /insufficient.quota|exceeded.(your.)?current.quota/,
  /(usage|spending|spend|key|monthly|weekly) limit|budget (has been )?exceeded/,
);
const AUTH = anyOf(
  /(invalid|incorrect|missing|expired|no).(x-)?api.?key|api.?key.(is )?(not valid|invalid|expired)/,
  /valid api key|authentication.(error|fail)|unauthenticated|unauthorized/,
);
const RATE_LIMIT = /rate.?limit|too many requests|resource.exhausted|throttl|tokens per min/i;
const OVER_ALLOWANCE = /request too large.*per min/is;
const BAD_CALL =
  /tool_use_failed|output_parse_failed|(failed to parse|error parsing) (tool|input at)/i;
/** Sent as a 500 by local servers, though the same request will fail again. */
const PERMANENT =
  /jinja|chat template|roles must alternate|does not support tools|image input|mmproj|(failed to (load|decode|process)|invalid) image/i;
const PASSING = /overload|server_error|unavailable|timed? ?out|try again/i;

/** Z.ai tells causes apart by number, and may word them in Chinese. */
const NUMBERED: Record<string, Fault['cause']> = { 1113: 'quota', 1261: 'overflow', 1308: 'quota' };
const TIMED_CAP = '1308';

/** What a server's error means. One that arrives inside a stream has no HTTP status. */
export function classifyError(body: unknown, httpStatus?: number, headers?: Headers): Fault {
  const error = readErrorBody(body);
  const stated = error.codes.find((code) => /^[45]\d\d$/.test(code));
  const status = stated && (httpStatus ?? 200) === 200 ? Number(stated) : httpStatus;
  const wait = retryAfterMs(error, headers);
  const location = status && status < 400 && headers?.get('location');
  const detail = location
    ? `it redirects to ${location.replace(/\?.*/, '')}, and redirects are not followed`
    : error.message || error.codes.join(' ') || 'no reason given';
  return { cause: causeOf(error, status, wait), detail, status, body, retryAfterMs: wait };
}

function causeOf(error: ServerError, status: number | undefined, wait?: number): Fault['cause'] {
  const text = [error.message, ...error.codes].join(' ');
  const numbered = error.codes.map((code) => /^\d+$/.test(code) && NUMBERED[code]).find(Boolean);
  // A cap on usage that names a wait will lift. Patience decides whether that is soon enough.
  const isCap = RATE_LIMIT.test(text) || ((status ?? 429) === 429 && !UNPAID.test(text));
  const lifts = isCap && wait !== undefined;
  if (numbered) return lifts && error.codes.includes(TIMED_CAP) ? 'rate-limit' : numbered;
  if (BAD_CALL.test(text)) return 'bad-call';
  if (status === 402 || isSpent(error, text, lifts)) return 'quota';
  if (OVER_ALLOWANCE.test(text)) return 'over-allowance';
  if (status === 429) return 'rate-limit';
  if (status === 401) return 'auth';
  if (status === 413 || isOverflow(text)) return 'overflow';
  if (RATE_LIMIT.test(text)) return 'rate-limit';
  if (PERMANENT.test(text) || status === 501) return 'rejected';
  if (status && (status >= 500 || [408, 409, 425, 498].includes(status))) return 'transient';
  if (status === 403 || AUTH.test(text)) return 'auth';
  if (status === undefined)
    return /invalid.(request|prompt|encrypted|image)/i.test(text) ? 'rejected' : 'transient';
  return status === 200 && PASSING.test(text) ? 'transient' : 'rejected';
}

/** A day's quota and `insufficient_quota` stand, whatever wait is named. */
function isSpent({ codes, details }: ServerError, text: string, lifts: boolean): boolean {
  if (JSON.stringify(details).includes('PerDay')) return true;
  return codes.includes('insufficient_quota') || (QUOTA.test(text) && !lifts);
}

const BAD_STOPS: [RegExp, Fault['cause'], string][] = [
  [/context_window/, 'overflow', 'the prompt exceeds the context window'],
  [/malformed_function_call|schema_enforcement/, 'bad-call', 'the call was malformed'],
  [/content_filter|sensitive|safety/, 'rejected', 'a content filter stopped the reply'],
  [/refusal/, 'rejected', 'the model declined to answer'],
  [
    /error|abort|failed|cancelled|insufficient_system_resource/,
    'transient',
    'the server gave up on the reply',
  ],
];

/** What is wrong with a reply that stopped for this reason, if anything is. */
export function classifyStop(reason: string, explanation = ''): Fault | undefined {
  const [, cause, words] = BAD_STOPS.find(([pattern]) => pattern.test(reason)) ?? [];
  return cause && { cause, detail: `${words} (${reason})${explanation && `: ${explanation}`}` };
}

/** What an error of the network means. */
export function classifyThrown(thrown: unknown): Fault {
  const error = (thrown as Partial<Error> | undefined)?.cause ?? thrown;
  const code = codeOf(error) ?? '';
  // Node's error for a host with several addresses has a code but no message.
  const words = messageOf(error).trim() || code;
  if (/CERT|UNABLE_TO_VERIFY/.test(code)) {
    return {
      cause: 'rejected',
      detail: `${words}; NODE_EXTRA_CA_CERTS can name an authority to trust`,
    };
  }
  if (/wrong version number|packet length too long/i.test(words)) {
    return { cause: 'rejected', detail: 'it does not speak TLS; try http:// in the base URL' };
  }
  if (code === 'ERR_PROXY_REFUSED' || error instanceof RangeError)
    return { cause: 'rejected', detail: words };
  if (code === 'ECONNRESET') return { cause: 'transient', detail: 'the connection was cut' };
  if (words.includes('ECONNREFUSED')) {
    return {
      cause: 'transient',
      detail: 'connection refused (ECONNREFUSED); is the server running?',
    };
  }
  return { cause: 'transient', detail: words };
}
