import { REDACTED } from '../../base/credentials.js';
import { oneLine } from '../../base/printable.js';
import type { Endpoint } from '../endpoint.js';
import { parseJson } from '../../base/json.js';
import type { Failure } from '../model.js';

/** Why one attempt failed. The client decides whether it becomes a retry or a `Failure`. */
export interface Fault {
  cause:
    | 'overflow'
    | 'auth'
    | 'quota'
    | 'rejected'
    | 'rate-limit'
    /** One request is larger than the whole allowance of a minute, so waiting cannot help. */
    | 'over-allowance'
    /** The server threw away a call that the model got wrong; another sample may do better. */
    | 'bad-call'
    /** Status 200 and not one event. */
    | 'empty'
    | 'transient';
  /** What went wrong, in the server's words where it gave any. */
  detail: string;
  status?: number;
  body?: unknown;
  /** The wait that the server asked for. */
  retryAfterMs?: number;
}

export function isFault(outcome: object): outcome is Fault {
  return 'cause' in outcome;
}

export const CUT: Fault = { cause: 'transient', detail: 'the reply was cut off' };
export const EMPTY: Fault = { cause: 'empty', detail: 'the reply was empty' };

const DETAIL_WIDTH = 500;
/** Anything shorter is a placeholder such as `none`, and blanking it would garble the text. */
const SHORTEST_SECRET = 8;

const MEANINGS: Record<Fault['cause'], [Failure['kind'], string]> = {
  overflow: ['overflow', 'found the prompt too long'],
  auth: ['auth', 'refused the key'],
  quota: ['quota', 'reports that the quota or balance is spent'],
  rejected: ['rejected', 'could not take the request'],
  'rate-limit': ['unavailable', 'hit a rate limit'],
  'over-allowance': ['rejected', 'has a rate limit that is smaller than this one request'],
  'bad-call': ['rejected', "could not read the model's tool call"],
  empty: ['unavailable', 'failed'],
  transient: ['unavailable', 'failed'],
};

/** One line that is safe to show and to log. */
export function describeFault({ cause, status, detail }: Fault, endpoint: Endpoint): string {
  const { label, baseUrl, proxy } = endpoint;
  // With no word from the server, the address is the likeliest thing to be wrong.
  const silent = status === undefined && endpoint.provider ? ` at ${new URL(baseUrl).host}` : '';
  const route = proxy && (status ?? 407) === 407 ? ` (through the proxy ${proxy.host})` : '';
  const words = oneLine(redact(detail, endpoint), DETAIL_WIDTH);
  return `${label}${silent}${route} ${MEANINGS[cause][1]}${status ? ` (${status})` : ''}: ${words}`;
}

export function failureOf(fault: Fault, endpoint: Endpoint): Failure {
  const { cause, body = fault.detail } = fault;
  const sentence = describeFault(fault, endpoint).replace(/(?<![.!?…])$/, '.');
  return {
    kind: MEANINGS[cause][0],
    message: [sentence, remedyFor(fault, endpoint)].filter(Boolean).join(' '),
    body: parseJson(redact(JSON.stringify(body), endpoint)),
    ...((cause === 'rate-limit' || cause === 'over-allowance') && { rateLimited: true }),
  };
}

function remedyFor({ cause, status, detail }: Fault, endpoint: Endpoint): string | undefined {
  const { keyVariable, baseUrl, secrets } = endpoint;
  if (cause === 'auth') {
    if (!keyVariable) return 'Name the variable that holds the key with api_key_env.';
    return secrets.length > 0 ? `Check ${keyVariable}.` : `Set ${keyVariable}.`;
  }
  if (cause === 'over-allowance') return 'Set max_context_tokens below that limit.';
  if (endpoint.api === 'chat' && detail.includes('v1/responses')) return 'Use --api responses.';
  if (cause !== 'rejected' || ![200, 404, 405].includes(status ?? 0)) return undefined;
  const hint = new URL(baseUrl).pathname === '/' ? ', which usually ends in /v1' : '';
  const api =
    endpoint.api === 'chat' ? '' : ` If the server lacks the ${endpoint.api} API, use --api chat.`;
  return `Check the model's name and the base URL, ${baseUrl}${hint}.${api}`;
}

/** Some servers quote a wrong key back. */
function redact(text: string, { secrets }: Endpoint): string {
  return secrets
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text);
}
