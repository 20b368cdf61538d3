import {
  SdkError,
  SdkErrorCode,
  type CallToolResult,
  type Client,
} from '@modelcontextprotocol/client';
import * as z from 'zod';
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

/** Each report of progress renews the time limit, for as long as a shell command may run. */
export function callTool(
  client: Client,
  { name, inputSchema }: RemoteTool,
  args: Fields,
  timeout: number,
  { signal, onOutput }: ToolContext,
): Promise<CallToolResult> {
  return client.callTool(
    { name, arguments: args },
    {
      // With no output schema: the model can read a result that misses it all the same.
      toolDefinition: { name, inputSchema },
      // One of its own, as Node warns of many listeners on one signal.
      signal: AbortSignal.any([signal]),
      timeout,
      resetTimeoutOnProgress: true,
      maxTotalTimeout: Math.max(timeout, MAX_COMMAND_SECONDS * 1000),
      onprogress: ({ message }) => message && onOutput?.(`${message}\n`),
    },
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
export function within<T>(ms: number, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout;
  let abort: () => void;
  return new Promise<T>((resolve, reject) => {
    abort = () => reject(new Error('interrupted'));
    if (signal.aborted) return abort();
    signal.addEventListener('abort', abort);
    timer = setTimeout(reject, ms, new SdkError(SdkErrorCode.RequestTimeout, 'Timed out'));
    work().then(resolve, reject);
  }).finally(() => {
    clearTimeout(timer);
    signal.removeEventListener('abort', abort);
  });
}
