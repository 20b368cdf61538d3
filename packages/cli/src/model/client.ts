import { sleep, systemClock, type Clock, type Timer } from '../base/clock.js';
import { messageOf } from '../base/errors.js';
import { formatDuration } from '../base/format.js';
import { attempt, type Route } from './attempt.js';
import { chat } from './chat/protocol.js';
import type { Endpoint } from './endpoint.js';
import { describeFault, failureOf, isFault, type Fault } from './errors/fault.js';
import { Connection } from './http/connection.js';
import { isLoopback } from './http/proxy-settings.js';
import type { Completion, Model, ModelRequest } from './model.js';
import type { Dialect } from './protocol.js';
import { PROVIDERS } from './providers.js';
import { remediesFor } from './quirks.js';
import { RetrySchedule, type BackOff } from './retry.js';

export interface ModelOptions extends Partial<BackOff> {
  /** How long a server may stay silent before the request is tried again. */
  idleTimeoutMs?: number;
  /** Times the idle limit, the waits between attempts and the patience. */
  clock?: Clock;
}

const MINUTE_MS = 60_000;
const YEAR_MS = 365 * 24 * 60 * MINUTE_MS;
/** So many empty replies in a row are no accident. */
const EMPTY_RETRIES = 2;
/** The statuses with which servers refuse a request's form. Chat templates fail with a 500. */
const REFUSALS = [400, 422, 500];
const ABORTED: Completion = { ok: false, failure: { kind: 'aborted', message: 'Interrupted.' } };

export function createModel(endpoint: Endpoint, name: string, options: ModelOptions = {}): Model {
  const preset = endpoint.provider && PROVIDERS[endpoint.provider];
  // On a small machine, reading a long prompt takes many silent minutes.
  const slow = preset?.local ?? isLoopback(new URL(endpoint.baseUrl));
  const { idleTimeoutMs = (slow ? 15 : 5) * MINUTE_MS, clock = systemClock } = options;
  const { firstDelayMs = 250, maxDelayMs = 30_000 } = options;
  const route: Route = {
    connection: new Connection(endpoint),
    protocol: chat,
    clock,
    idleTimeoutMs,
  };
  const { protocol } = route;
  /** The dialect that last worked. */
  let proven: Dialect = { model: name, extra: endpoint.extraBody, quirks: new Set(preset?.quirks) };

  async function complete(request: ModelRequest): Promise<Completion> {
    const { signal, onRetry, patienceMs, unproven } = request;
    const schedule = new RetrySchedule({ firstDelayMs, maxDelayMs }, patienceMs, unproven);
    const refused = new Set<string>();
    let dialect = proven;
    let stopwatch: Timer | undefined;

    /** A dialect that answers this fault with a request that has not been tried, if there is one. */
    function adaptTo({ cause, status = 0, detail }: Fault, body: object): Dialect | undefined {
      if (cause !== 'rejected' || !REFUSALS.includes(status)) return undefined;
      refused.add(JSON.stringify(body));
      return remediesFor(detail, dialect.quirks, protocol.remedies)
        .map((quirks) => ({ ...dialect, quirks }))
        .find((next) => !refused.has(JSON.stringify(protocol.write(request, next))));
    }

    try {
      for (let count = 1; !signal.aborted; count++) {
        const body = protocol.write(request, dialect);
        const outcome = await attempt(route, body, request);
        if (signal.aborted) break;
        if (!isFault(outcome)) {
          const quirks = new Set(dialect.quirks);
          if ('thinking' in outcome.message) quirks.add('thinking-in-content');
          proven = { ...dialect, quirks };
          return { ok: true, reply: outcome };
        }

        const overflowed =
          dialect.quirks.has('silent-overflow') && schedule.count('empty') >= EMPTY_RETRIES;
        if (outcome.cause === 'empty' && overflowed) return fail(SILENT_OVERFLOW);
        // Patience runs from the first failure, so a long reply that is cut still gets its retries.
        stopwatch ??= clock.timer(YEAR_MS);
        const adapted = adaptTo(outcome, body);
        const delayMs = adapted ? 0 : schedule.next(outcome, YEAR_MS - stopwatch.left);
        if (delayMs === undefined) return fail(withWait(outcome));

        dialect = adapted ?? dialect;
        onRetry?.({ attempt: count, delayMs, reason: describeFault(outcome, endpoint) });
        await sleep(clock, delayMs, signal);
      }
      return ABORTED;
    } catch (error) {
      return signal.aborted ? ABORTED : fail({ cause: 'rejected', detail: messageOf(error) });
    } finally {
      stopwatch?.cancel();
    }
  }

  function fail(fault: Fault): Completion {
    return { ok: false, failure: failureOf(fault, endpoint) };
  }

  return { name, complete };
}

const SILENT_OVERFLOW: Fault = {
  cause: 'overflow',
  detail: 'its replies are empty, as they are when the prompt exceeds the context window',
};

function withWait(fault: Fault): Fault {
  const { detail, retryAfterMs } = fault;
  if (!retryAfterMs) return fault;
  return { ...fault, detail: `${detail} (it asks for a wait of ${formatDuration(retryAfterMs)})` };
}
