import { sleep, systemClock, type Clock, type Timer } from '../base/clock.js';
import { messageOf } from '../base/errors.js';
import { formatDuration } from '../base/format.js';
import { attempt, type Route } from './attempt.js';
import { isClaude } from './catalogue/lookup.js';
import { chat } from './chat/protocol.js';
import type { Endpoint } from './endpoint.js';
import { describeFault, failureOf, isFault, type Fault } from './errors/fault.js';
import { Connection } from './http/connection.js';
import { isLoopback } from './http/proxy-settings.js';
import { messages } from './messages/protocol.js';
import type { Completion, Model, ModelRequest, Reply, Traits } from './model.js';
import { Negotiation } from './negotiation.js';
import { watchCache } from './prompt/cache.js';
import { effortWarning } from './prompt/effort.js';
import { noteInPlaceOf } from './prompt/images.js';
import type { Dialect, Protocol, Reading } from './protocol.js';
import { PROVIDERS, type Api } from './providers.js';
import { responses } from './responses/protocol.js';
import { RetrySchedule, type BackOff } from './retry.js';
import { isCallInText } from './stream/call-in-text.js';

export interface ModelOptions extends Partial<BackOff> {
  /** How long a server may stay silent before the request is tried again. */
  idleTimeoutMs?: number;
  /** Times the idle limit, the waits between attempts and the patience. */
  clock?: Clock;
  traits?: Traits;
}

const PROTOCOLS: Record<Api, Protocol> = { chat, responses, messages };
const MINUTE_MS = 60_000;
const YEAR_MS = 365 * 24 * 60 * MINUTE_MS;
/** So many empty replies in a row are no accident. */
const EMPTY_RETRIES = 2;
const ABORTED: Completion = { ok: false, failure: { kind: 'aborted', message: 'Interrupted.' } };

export function createModel(endpoint: Endpoint, name: string, options: ModelOptions = {}): Model {
  const preset = endpoint.provider && PROVIDERS[endpoint.provider];
  // On a small machine, reading a long prompt takes many silent minutes.
  const slow = preset?.local ?? isLoopback(new URL(endpoint.baseUrl));
  const { idleTimeoutMs = (slow ? 15 : 5) * MINUTE_MS, clock = systemClock } = options;
  const { firstDelayMs = 250, maxDelayMs = 30_000, traits = {} } = options;
  const protocol = PROTOCOLS[endpoint.api];
  const route: Route = { connection: new Connection(endpoint), protocol, clock, idleTimeoutMs };
  const shouldCache =
    !preset?.local && (preset?.caches || endpoint.api !== 'chat' || isClaude(name));
  const cacheWarning = shouldCache ? watchCache() : undefined;
  const warned = new Set<string>();

  const quirks = new Set(preset?.quirks);
  // Claude's thinking was not yet bound to its prefix when it went by a budget.
  if (traits.thinksByBudget) quirks.add('thinking-budget').add('unbound-reasoning');
  /** The dialect that last worked. */
  let proven: Dialect = { model: name, traits, extra: endpoint.extraBody, quirks };
  let accepted: ModelRequest | undefined;

  async function complete(request: ModelRequest): Promise<Completion> {
    const { signal, onRetry, patienceMs, unproven } = request;
    const schedule = new RetrySchedule({ firstDelayMs, maxDelayMs }, patienceMs, unproven);
    let stopwatch: Timer | undefined;
    try {
      const negotiation = new Negotiation(protocol, proven, request, accepted);
      for (let count = 1; !signal.aborted; count++) {
        const outcome = await attempt(route, negotiation.written.body, request);
        if (signal.aborted) break;
        if (!isFault(outcome)) return { ok: true, reply: accept(outcome, negotiation, request) };

        const overflowed =
          quirks.has('silent-overflow') && schedule.count('empty') >= EMPTY_RETRIES;
        if (outcome.cause === 'empty' && overflowed) return fail(SILENT_OVERFLOW);
        // Patience runs from the first failure, so a long reply that is cut still gets its retries.
        stopwatch ??= clock.timer(YEAR_MS);
        const delayMs = negotiation.adaptTo(outcome)
          ? 0
          : schedule.next(outcome, YEAR_MS - stopwatch.left);
        if (delayMs === undefined) return fail(withWait(outcome));

        onRetry?.({ attempt: count, delayMs, reason: describeFault(outcome, endpoint) });
        if (delayMs > 0) await sleep(clock, delayMs, signal);
      }
      return ABORTED;
    } catch (error) {
      return signal.aborted ? ABORTED : fail({ cause: 'rejected', detail: messageOf(error) });
    } finally {
      stopwatch?.cancel();
    }
  }

  /** Keeps the dialect that has worked, says what it costs, and seals the reply. */
  function accept(reading: Reading, negotiation: Negotiation, request: ModelRequest): Reply {
    const { blocks, message, ...reply } = reading;
    const { dialect, written, warnings } = negotiation;
    const lasting = new Set(dialect.quirks);
    lasting.delete('new-era');
    if ('thinking' in message) lasting.add('thinking-in-content');
    [proven, accepted] = [{ ...dialect, quirks: lasting }, request];

    const more = [
      effortWarning(request.effort, dialect),
      reply.usage && cacheWarning?.(reply.usage),
    ];
    for (const warning of [...warnings, ...more]) {
      if (!warning || warned.has(warning)) continue;
      warned.add(warning);
      request.onWarning?.(warning);
    }

    const tools = request.tools?.map((tool) => tool.function.name);
    if (tools && !message.tool_calls)
      reply.miswrittenCall ||= isCallInText(message.content ?? '', tools);
    return { ...reply, message: written.prefix.seal(message, blocks) };
  }

  function fail(fault: Fault): Completion {
    return { ok: false, failure: failureOf(fault, endpoint) };
  }

  return {
    name,
    toolChoiceMissesCache: protocol.toolChoiceMissesCache(proven),
    noteInPlaceOf: (image) => noteInPlaceOf(image, proven),
    complete,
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
