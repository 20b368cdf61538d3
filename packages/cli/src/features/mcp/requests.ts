import {
  SdkError,
  SdkErrorCode,
  type CallToolResult,
  type Client,
} from '@modelcontextprotocol/client';
import * as z from 'zod';
import { untilAborted } from '../../base/abort.js';
import type { Clock } from '../../base/clock.js';
import { fieldsOf, textOf, type Fields } from '../../base/json.js';
import { oneLine } from '../../base/printable.js';
import type { ToolContext } from '../../tools/tool.js';
import { MAX_COMMAND_SECONDS } from '../../workspace/limits.js';

/** Only what is used. The SDK's own shape would refuse a whole list for one odd tool. */
const remoteTool = z.object({
  name: z.string().min(1),
  title: z.string().nullish().catch(undefined),
  description: z.string().nullish().catch(undefined),
  inputSchema: z.looseObject({ type: z.literal('object').default('object') }).prefault({}),
  annotations: z.object({ readOnlyHint: z.boolean() }).optional().catch(undefined),
});
const toolPage = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

export type RemoteTool = z.output<typeof remoteTool>;

interface Limit {
  ms: number;
  clock: Clock;
  signal: AbortSignal;
}

/** Each report of progress renews the time limit, for as long as a shell command may run. */
export function callTool(
  client: Client,
  { name, inputSchema }: RemoteTool,
  args: Fields,
  limit: Limit,
  onOutput: ToolContext['onOutput'],
): Promise<CallToolResult> {
  return within(limit, (signal, renew) =>
    client.callTool(
      { name, arguments: args },
      {
        // With no output schema: the model can read a result that misses it all the same.
        toolDefinition: { name, inputSchema },
        signal,
        timeout: Math.max(limit.ms, MAX_COMMAND_SECONDS * 1000),
        onprogress({ message }) {
          renew();
          if (message) onOutput?.(`${message}\n`);
        },
      },
    ),
  );
}

export async function listTools(
  client: Client,
  timeout: number,
  onFaulty: (name: string) => void,
): Promise<RemoteTool[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  const listed = [];
  let cursor: string | undefined;
  do {
    const request = { method: 'tools/list', params: { cursor } };
    const page = await client.request(request, toolPage, { timeout });
    listed.push(...page.tools);
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  return listed.flatMap((tool) => {
    const { data } = remoteTool.safeParse(tool);
    if (!data) onFaulty(oneLine(textOf(fieldsOf(tool).name), 80) || 'a tool');
    return data ?? [];
  });
}

/** Gives up on the work at the time limit or the signal, whether or not the work heeds them. */
export async function within<T>(
  { ms, clock, signal }: Limit,
  work: (signal: AbortSignal, renew: () => void) => Promise<T>,
): Promise<T> {
  const late = new AbortController();
  const start = () =>
    clock.timer(ms, () => late.abort(new SdkError(SdkErrorCode.RequestTimeout, 'Timed out')));
  let timer = start();
  const renew = () => {
    timer.cancel();
    timer = start();
  };
  const either = AbortSignal.any([signal, late.signal]);
  try {
    signal.throwIfAborted();
    return await untilAborted(work(either, renew), either);
  } catch (error) {
    late.signal.throwIfAborted();
    throw signal.aborted ? new Error('interrupted') : error;
  } finally {
    timer.cancel();
  }
}
