import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../base/errors.js';
import { formatDuration } from '../base/format.js';
import { attempt, Connection } from './attempt.js';
import type { Endpoint } from './endpoint.js';
import { describeFault, failureOf } from './errors/explain.js';
import { isFault, type Fault } from './errors/fault.js';
import { isLoopback } from './http/proxy-settings.js';
import type { Completion, Model, ModelRequest } from './model.js';
import { PROVIDERS } from './providers.js';
import { Dialect } from './request/dialect.js';
import { RetrySchedule, type BackOff } from './retry.js';

export interface ModelOptions extends Partial<BackOff> {
  /** How long a server may stay silent before the request is tried again. */
  idleTimeoutMs?: number;
}

const MINUTE_MS = 60_000;
/** So many empty replies in a row are no accident. */
const EMPTY_RETRIES = 2;
const ABORTED: Completion = { ok: false, failure: { kind: 'aborted', message: 'Interrupted.' } };

export function createModel(endpoint: Endpoint, name: string, options: ModelOptions = {}): Model {
  const preset = endpoint.provider && PROVIDERS[endpoint.provider];
  // On a small machine, reading a long prompt takes many silent minutes.
  const slow = preset?.local ?? isLoopback(new URL(endpoint.baseUrl));
  const { idleTimeoutMs = (slow ? 15 : 5) * MINUTE_MS } = options;
  const { firstDelayMs = 250, maxDelayMs = 30_000 } = options;
  let known = new Dialect(name, endpoint.extraBody, new Set(preset?.quirks));
  let connection: Connection | undefined;

  async function complete(request: ModelRequest): Promise<Completion> {
    const { signal, onRetry } = request;
    const schedule = new RetrySchedule(
      { firstDelayMs, maxDelayMs },
      request.patienceMs,
      request.unproven,
    );
    let dialect = known;
    connection ??= new Connection(endpoint);

    for (let count = 1; !signal.aborted; count++) {
      const outcome = await attempt(connection, dialect.write(request), request, idleTimeoutMs);
      if (signal.aborted) break;
      if (!isFault(outcome)) {
        known = dialect.confirmedBy(outcome);
        return { ok: true, reply: outcome };
      }

      const overflowed = dialect.has('silent-overflow') && schedule.count('empty') >= EMPTY_RETRIES;
      if (outcome.cause === 'empty' && overflowed) return fail(SILENT_OVERFLOW);
      const adapted = dialect.adaptedTo(outcome, request);
      const delayMs = adapted ? 0 : schedule.next(outcome);
      if (delayMs === undefined) return fail(withWait(outcome));

      dialect = adapted ?? dialect;
      onRetry?.({ attempt: count, delayMs, reason: describeFault(outcome, endpoint) });
      await sleep(delayMs, undefined, { signal });
    }
    return ABORTED;
  }

  function fail(fault: Fault): Completion {
    return { ok: false, failure: failureOf(fault, endpoint) };
  }

  return {
    name,
    complete: (request) =>
      complete(request).catch((error: unknown) =>
        request.signal.aborted ? ABORTED : fail({ cause: 'rejected', detail: messageOf(error) }),
      ),
  };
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
