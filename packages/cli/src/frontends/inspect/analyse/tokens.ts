import { countRequest, countTokens, type Message } from '@longhaul/compaction';
import { oneLine } from '../../../base/printable.js';
import { plainText, type Entry, type Transcript } from '../transcript.js';
import { byResult, type Call } from './calls.js';

export interface Tokens {
  /** The whole transcript as one request: the roles' tokens plus `overhead`. */
  total: number;
  /** Tool definitions and the request's framing. */
  overhead: number;
  byRole: { role: string; messages: number; tokens: number }[];
  /** A tool's tokens are those of its arguments and its results. */
  byTool: { tool: string; calls: number; tokens: number }[];
  largest: { message: number; role: string; tool: string | null; tokens: number; start: string }[];
  /** The size of each step's request. */
  byStep: number[];
}

const LARGEST = 5;
const sum = (numbers: number[]) => numbers.reduce((total, n) => total + n, 0);
const roleOf = ({ role, isInjected }: Entry) => (isInjected ? 'injected' : role);
const largestFirst = (a: { tokens: number }, b: { tokens: number }) => b.tokens - a.tokens;

/** How many messages each step's request holds. A request that awaits its reply is a step too. */
export function stepsOf(messages: readonly Message[]): number[] {
  const steps = messages.flatMap(({ role }, index) => (role === 'assistant' ? [index] : []));
  return messages.at(-1)?.role === 'assistant' ? steps : [...steps, messages.length];
}

export function measureTokens(
  { messages, tools }: Transcript,
  calls: Call[],
  model: string,
): Tokens {
  const framing = countRequest({ model, messages: [] });
  const sizes = messages.map((message) => countRequest({ model, messages: [message] }) - framing);
  // Tool definitions join the system message, so their cost depends on the first message.
  const overhead = countRequest({ model, tools, messages: messages.slice(0, 1) }) - (sizes[0] ?? 0);
  const prefixes = [overhead];
  for (const size of sizes) prefixes.push((prefixes.at(-1) ?? 0) + size);

  const answers = byResult(calls);
  const sized = messages.map((message, index) => ({ message, index, tokens: sizes[index] ?? 0 }));
  const callTokens = ({ args, answered }: Call) =>
    countTokens(args, model) + (sizes[answered ?? -1] ?? 0);
  return {
    total: overhead + sum(sizes),
    overhead,
    byRole: group(sized, ({ message }) => roleOf(message))
      .map(([role, all]) => ({ role, messages: all.length, tokens: sum(all.map((m) => m.tokens)) }))
      .sort(largestFirst),
    byTool: group(calls, ({ tool }) => tool)
      .map(([tool, all]) => ({ tool, calls: all.length, tokens: sum(all.map(callTokens)) }))
      .sort(largestFirst),
    largest: sized
      .toSorted(largestFirst)
      .slice(0, LARGEST)
      .map(({ message, index, tokens }) => {
        const own = message.tool_calls?.[0]?.function;
        return {
          message: index + 1,
          role: roleOf(message),
          tool: answers.get(index)?.tool ?? own?.name ?? null,
          tokens,
          start: oneLine(plainText(message) || (own?.arguments ?? ''), 80),
        };
      }),
    byStep: stepsOf(messages).map((length) => prefixes[length] ?? 0),
  };
}

function group<Item>(items: Item[], keyOf: (item: Item) => string): [string, Item[]][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const members = groups.get(keyOf(item)) ?? [];
    members.push(item);
    groups.set(keyOf(item), members);
  }
  return [...groups];
}
