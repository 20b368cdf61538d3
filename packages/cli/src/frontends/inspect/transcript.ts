import type { Message, Tool } from '@longhaul/compaction';

/** A conversation that has been read and checked, whatever form it was saved in. */
export interface Transcript {
  /** Every call is in `tool_calls`, and every result has the role `tool`. */
  messages: Message[];
  tools?: Tool[];
  model?: string;
  contextWindow?: number;
  /** How each result came about. Only a session's log says. */
  outcomes?: Map<Message, 'done' | 'error' | 'skipped' | 'interrupted'>;
  warnings?: string[];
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

export function textOf({ content }: Message): string {
  if (typeof content === 'string') return content;
  return (content ?? []).map((part) => part.text ?? part.refusal ?? `[${part.type}]`).join('\n');
}
