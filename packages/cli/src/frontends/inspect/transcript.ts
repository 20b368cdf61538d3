import type { Message, Tool } from '@longhaul/compaction';

/** A chat message, with what its log says about it besides. */
export interface Entry extends Message {
  reasoning_content?: string;
  /** For a result: whether it failed, whether the guard kept its call from running, and its time. */
  isError?: boolean;
  isSkipped?: boolean;
  durationMs?: number;
  /** It has the user's role, but the agent's own program wrote it. */
  isInjected?: boolean;
}

/** A conversation that has been read and checked, whatever form it was saved in. */
export interface Transcript {
  format: { id: string; name: string };
  /** Every call is in `tool_calls`, and every result has the role `tool`. */
  messages: Entry[];
  tools?: Tool[];
  model?: string;
  contextWindow?: number;
  warnings?: string[];
  /** Only from a Longhaul session's log: one for each step. */
  requests?: LoggedRequest[];
}

export interface LoggedRequest {
  /** Without the tool definitions. */
  tokens?: number;
  contextWindow?: number;
  compactedFor?: string;
}

/** What is wrong with a transcript, and where, if it is in one place. */
export class Unreadable extends Error {
  constructor(
    problem: string,
    readonly line?: number,
  ) {
    super(problem);
  }
}

export const LIMITS = {
  megabytes: 64,
  depth: 100,
  values: 2_000_000,
  messages: 20_000,
};

export function checkLength(messages: number): void {
  if (messages <= LIMITS.messages) return;
  const [count, limit] = [messages, LIMITS.messages].map((n) => n.toLocaleString('en'));
  throw new Unreadable(`it has ${count} messages, and the limit is ${limit}.`);
}

export const isPrompt = ({ role, source }: Message): boolean =>
  role === 'user' && source !== 'nudge' && source !== 'swarm';

export function plainText({ content }: Pick<Message, 'content'>): string {
  if (typeof content === 'string') return content;
  return (content ?? []).map((part) => part.text ?? part.refusal ?? `[${part.type}]`).join('\n');
}
