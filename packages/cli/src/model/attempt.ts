import OpenAI, { APIError } from 'openai';
import { formatDuration } from '../base/format.js';
import type { Endpoint } from './endpoint.js';
import { classifyError, classifyThrown } from './errors/classify.js';
import type { Fault } from './errors/fault.js';
import { createFetch } from './http/fetch.js';
import type { Fields } from './json.js';
import type { ModelRequest, Reply } from './model.js';
import { readReply } from './reply/read-reply.js';
import { LONGEST_TIMER_MS } from './retry.js';

/** Keep-alives stretch the idle limit this many times, and no further. */
const KEEP_ALIVE_FACTOR = 3;

/** `openai` with its retries, timeout and logging off, as it can be neither watched nor aborted in them. */
export class Connection extends OpenAI {
  constructor(endpoint: Endpoint) {
    super({
      baseURL: endpoint.baseUrl,
      apiKey: 'set by the fetch function',
      fetch: createFetch(endpoint),
      maxRetries: 0,
      timeout: LONGEST_TIMER_MS,
      logLevel: 'off',
    });
  }

  /** Keeps the whole body, which `openai` drops unless it has an `error` field. */
  protected override makeStatusError(
    status: number,
    json: object | undefined,
    text: string | undefined,
    headers: Headers,
  ) {
    return new APIError(status, { body: json ?? text }, undefined, headers);
  }
}

/** Sends one request and reads its reply. Never rejects. */
export async function attempt(
  connection: Connection,
  body: Fields,
  { signal, onDelta }: ModelRequest,
  idleTimeoutMs: number,
): Promise<Reply | Fault> {
  // A signal of its own, because `openai` never removes the listener that it adds.
  const controller = new AbortController();
  const abort = () => controller.abort();
  const idle = setTimeout(abort, Math.min(idleTimeoutMs, LONGEST_TIMER_MS));
  let lastEventAt = performance.now();
  const onBytes = (hasEvents: boolean) => {
    if (hasEvents) lastEventAt = performance.now();
    if (performance.now() - lastEventAt < (KEEP_ALIVE_FACTOR - 1) * idleTimeoutMs) idle.refresh();
  };

  signal.addEventListener('abort', abort);
  try {
    const options = { body, signal: controller.signal };
    const response = await connection.post('/chat/completions', options).asResponse();
    return await readReply(response.body ?? [], { onDelta, onBytes });
  } catch (error) {
    if (!controller.signal.aborted) return faultOf(error);
    const silence = formatDuration(performance.now() - lastEventAt);
    return { cause: 'transient', detail: `the stream was idle for ${silence}` };
  } finally {
    clearTimeout(idle);
    signal.removeEventListener('abort', abort);
  }
}

function faultOf(thrown: unknown): Fault {
  const { status, error, headers } = thrown as APIError<number | undefined, Headers, Fields>;
  return status === undefined ? classifyThrown(thrown) : classifyError(error.body, status, headers);
}
