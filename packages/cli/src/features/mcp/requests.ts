// The client's own `listTools` and `callTool` would refuse a result that misses its output schema,
// which the model can read all the same.
import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import {
  CallToolResultSchema,
  ErrorCode,
  ListToolsResultSchema,
  McpError,
  type CallToolRequestParams,
  type CallToolResult,
  type Tool as RemoteTool,
} from '@modelcontextprotocol/sdk/types.js';
import type { ToolContext } from '../../tools/tool.js';
import { MAX_COMMAND_SECONDS } from '../../workspace/limits.js';

/** Each report of progress renews the time limit, for as long as a shell command may run. */
export async function callTool(
  client: Client,
  params: CallToolRequestParams,
  timeout: number,
  { signal, onOutput }: ToolContext,
): Promise<CallToolResult> {
  // The SDK never takes its listener off a signal, so it gets one that ends with the call.
  const cancel = new AbortController();
  const abort = () => cancel.abort();
  signal.addEventListener('abort', abort);
  try {
    return await client.request({ method: 'tools/call', params }, CallToolResultSchema, {
      signal: cancel.signal,
      timeout,
      resetTimeoutOnProgress: true,
      maxTotalTimeout: Math.max(timeout, MAX_COMMAND_SECONDS * 1000),
      onprogress: ({ message }) => message && onOutput?.(`${message}\n`),
    });
  } finally {
    signal.removeEventListener('abort', abort);
  }
}

export async function listTools(client: Client, timeout: number): Promise<RemoteTool[]> {
  const tools: RemoteTool[] = [];
  if (!client.getServerCapabilities()?.tools) return tools;
  let cursor: string | undefined;
  do {
    const request = { method: 'tools/list', params: { cursor } };
    const page = await client.request(request, ListToolsResultSchema, { timeout });
    tools.push(...page.tools);
    cursor = page.nextCursor;
  } while (cursor);
  return tools;
}

/** Gives up on the work at the time limit or the signal, whether or not the work heeds them. */
export function within<T>(ms: number, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout;
  let abort: () => void;
  return new Promise<T>((resolve, reject) => {
    abort = () => reject(new Error('interrupted'));
    if (signal.aborted) return abort();
    signal.addEventListener('abort', abort);
    timer = setTimeout(reject, ms, new McpError(ErrorCode.RequestTimeout, 'Timed out'));
    work().then(resolve, reject);
  }).finally(() => {
    clearTimeout(timer);
    signal.removeEventListener('abort', abort);
  });
}
