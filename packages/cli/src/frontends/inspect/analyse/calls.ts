import type { Message } from '@longhaul/compaction';

export interface Call {
  id: string;
  tool: string;
  /** As the model wrote them. */
  args: string;
  /** The indexes of the messages that hold the call and its result. */
  asked: number;
  answered?: number;
}

export interface Unpaired {
  /** Counted from 1. */
  message: number;
  missing: 'result' | 'call';
  id: string;
  tool: string | null;
}

/** Pairs as an API does: a result answers a call of the reply just before it. Ids may be reused. */
export function pairCalls(messages: readonly Message[]): { calls: Call[]; unpaired: Unpaired[] } {
  const calls: Call[] = [];
  const unpaired: Unpaired[] = [];
  let open: Call[] = [];

  for (const [index, message] of messages.entries()) {
    if (message.role !== 'tool') {
      open = (message.tool_calls ?? []).map(({ id, function: body }) => ({
        id,
        tool: body?.name ?? '',
        args: body?.arguments ?? '',
        asked: index,
      }));
      for (const call of open) calls.push(call);
      continue;
    }
    const id = message.tool_call_id ?? '';
    const position = open.findIndex((call) => call.id === id);
    const [call] = position < 0 ? [] : open.splice(position, 1);
    if (call) call.answered = index;
    else unpaired.push({ message: index + 1, missing: 'call', id, tool: message.name ?? null });
  }

  for (const { id, tool, asked, answered } of calls) {
    if (answered === undefined) unpaired.push({ message: asked + 1, missing: 'result', id, tool });
  }
  return { calls, unpaired: unpaired.sort((a, b) => a.message - b.message) };
}

export const byResult = (calls: readonly Call[]): Map<number | undefined, Call> =>
  new Map(calls.map((call) => [call.answered, call]));
