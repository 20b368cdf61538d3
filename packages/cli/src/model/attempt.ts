import type { APIError } from 'openai';
import type { Clock } from '../base/clock.js';
import { formatDuration } from '../base/format.js';
import { classifyError, classifyThrown } from './errors/classify.js';
import type { Fault } from './errors/fault.js';
import type { Connection } from './http/connection.js';
import type { Fields } from '../base/json.js';
import type { ModelRequest } from './model.js';
import type { Protocol, Reading } from './protocol.js';
import { readReply } from './stream/read-reply.js';

/** Keep-alives stretch the idle limit this many times, and no further. */
const KEEP_ALIVE_FACTOR = 3;

export interface Route {
  connection: Connection;
  protocol: Protocol;
  clock: Clock;
  idleTimeoutMs: number;
}

/** Sends one request and reads its reply. Never rejects. */
export async function attempt(
  { connection, protocol, clock, idleTimeoutMs }: Route,
  body: object,
  { signal, ...listeners }: ModelRequest,
): Promise<Reading | Fault> {
  const controller = new AbortController();
  const abort = () => controller.abort();
  const giveUpAfter = (ms: number) =>
    clock.timer(ms, () => controller.abort(`the stream was idle for ${formatDuration(ms)}`));
  let silent = giveUpAfter(idleTimeoutMs);
  let stalled = giveUpAfter(KEEP_ALIVE_FACTOR * idleTimeoutMs);
  const onBytes = (isProgress: boolean) => {
    silent.cancel();
    silent = giveUpAfter(idleTimeoutMs);
    if (!isProgress) return;
    stalled.cancel();
    stalled = giveUpAfter(KEEP_ALIVE_FACTOR * idleTimeoutMs);
  };

  signal.addEventListener('abort', abort);
  try {
    const response = await protocol.send(connection, body, controller.signal).asResponse();
    return await readReply(response.body ?? [], protocol.draft(body, listeners), onBytes);
  } catch (error) {
    if (!controller.signal.aborted) return faultOf(error);
    return { cause: 'transient', detail: String(controller.signal.reason) };
  } finally {
    silent.cancel();
    stalled.cancel();
    signal.removeEventListener('abort', abort);
  }
}

function faultOf(thrown: unknown): Fault {
  const { status, error, headers } = thrown as APIError<number | undefined, Headers, Fields>;
  return status === undefined ? classifyThrown(thrown) : classifyError(error.body, status, headers);
}
