/** The pieces from which the readers build a conversation. */
import { fieldsOf, itemsOf, textOf, type Fields } from '../../../base/json.js';
import type { Entry } from '../transcript.js';

type Part = Exclude<Entry['content'], string | null | undefined>[number];
type Call = NonNullable<Entry['tool_calls']>[number];

export const ofType = (parts: unknown, ...types: string[]): Fields[] =>
  itemsOf(parts).filter(({ type }) => types.includes(textOf(type)));

/** Whether any message has a part of such a type. */
export const hasPart = (messages: Fields[], type: RegExp): boolean =>
  messages.some(({ content }) => itemsOf(content).some((part) => type.test(textOf(part.type))));

/** The text and the images among a message's parts. */
export function contentOf(parts: unknown): Entry['content'] {
  if (typeof parts === 'string') return parts;
  return itemsOf(parts).flatMap((part): Part[] => {
    if (part.type === 'text') return [{ type: 'text', text: textOf(part.text) }];
    const kind = textOf(part.mediaType ?? part.mimeType ?? part.mime ?? part.type);
    if (!kind.startsWith('image')) return [];
    const data = textOf(part.url ?? part.image ?? part.data);
    const url = /^\w{2,10}:/.test(data) ? data : `data:${kind};base64,${data}`;
    return [{ type: 'image_url', image_url: { url } }];
  });
}

export const asText = (value: unknown): string =>
  typeof value === 'string' ? value : (JSON.stringify(value) ?? '');

export const callOf = (id: unknown, name: unknown, args: unknown): Call => ({
  id: textOf(id),
  function: { name: name as string, arguments: asText(args ?? {}) },
});

/** Takes its words and its reasoning from `parts`. */
export function replyOf(parts: unknown, calls: Call[]): Entry {
  const thoughts = ofType(parts, 'reasoning', 'thinking');
  const reasoning = thoughts.map((part) => textOf(part.text ?? part.thinking ?? part.reasoning));
  return {
    role: 'assistant',
    content: contentOf(parts),
    tool_calls: calls,
    reasoning_content: reasoning.join(''),
  };
}

export function resultOf(id: unknown, content: Entry['content'], isError?: boolean): Entry {
  return { role: 'tool', tool_call_id: textOf(id), content, isError };
}

/** What the agent's program says in the user's role. It is no prompt, and so ends no loop. */
export const injected = (content: Entry['content']): Entry => ({
  role: 'user',
  content,
  source: 'nudge',
  isInjected: true,
});

/** Some formats keep all the replies of a turn in one message, with a mark before each. */
export function splitSteps(parts: Fields[]): Fields[][] {
  const steps: Fields[][] = [[]];
  for (const part of parts) {
    if (part.type === 'step-start') steps.push([]);
    else steps.at(-1)?.push(part);
  }
  return steps.filter((step) =>
    step.some(({ type }) => /tool|^(text|reasoning)$/.test(textOf(type))),
  );
}

/** A log is written as things happen. A request has each result straight after its call's reply. */
export function inRequestOrder(messages: Entry[]): Entry[] {
  const groups: Entry[][] = [];
  const asking = new Map<string | undefined, Entry[]>();
  for (const message of messages) {
    const group = message.role === 'tool' ? asking.get(message.tool_call_id) : undefined;
    if (group) group.push(message);
    else groups.push([message]);
    for (const { id } of message.tool_calls ?? []) asking.set(id, groups.at(-1) as Entry[]);
  }
  return groups.flat();
}

/** The milliseconds between two times, each a date or a number. */
export function between(from: unknown, to: unknown): number | undefined {
  const ms = new Date(to as string).getTime() - new Date(from as string).getTime();
  return ms >= 0 ? ms : undefined;
}

/** The last model that is named. Claude Code calls its own notices `<synthetic>`. */
export const lastModel = (holders: unknown[], field = 'model'): string | undefined =>
  holders.map((holder) => textOf(fieldsOf(holder)[field])).findLast((name) => /^\w/.test(name));
