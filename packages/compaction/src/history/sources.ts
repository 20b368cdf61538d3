import type { Message, MessageSource } from '../messages.js';
import { splitSummary } from './earlier-summary.js';
import type { History } from './steps.js';

const RANK: Record<MessageSource, number> = { direct: 4, commander: 3, swarm: 2, nudge: 1 };

/** Who a user-role message is from; undefined for other roles. */
export function sourceOf(message: Message): MessageSource | undefined {
  if (message.role !== 'user') return undefined;
  const { source } = message;
  return source !== undefined && Object.hasOwn(RANK, source) ? source : 'direct';
}

export function isUsersWords(message: Message): boolean {
  const source = sourceOf(message);
  if (source !== 'direct' && source !== 'commander') return false;
  return splitSummary(message)?.rest.content?.length !== 0;
}

export function promptSourceIndex(history: History, start = 0): number {
  let best = -1;
  let bestRank = 0;
  for (let i = history.length - 1; i >= start && bestRank < RANK.direct; i--) {
    const message = history[i];
    const source = message && sourceOf(message);
    if (source && RANK[source] > bestRank) [best, bestRank] = [i, RANK[source]];
  }
  return best;
}

/**
 * The message that the agent is working for: the latest direct message, else the latest commander
 * broadcast, else the latest swarm broadcast, else the latest nudge.
 */
export function selectPromptSource<M extends Message>(history: readonly M[]): M | undefined {
  return history[promptSourceIndex(history)];
}

/**
 * The user's first and latest messages from `start` on. With none, the latest from another agent
 * stands in. A user message at which the caller began afresh is the first, whoever it is from.
 */
export function taskIndices(history: History, start: number): number[] {
  const isTask = (message: Message, id: number): boolean =>
    id >= start && (isUsersWords(message) || (id > 0 && id === start && message.role === 'user'));
  const first = history.findIndex(isTask);
  if (first >= 0) return [...new Set([first, history.findLastIndex(isTask)])];
  const swarm = history.findLastIndex((message) => sourceOf(message) === 'swarm');
  return swarm < start ? [] : [swarm];
}

/** Who wrote a message, in words for a model. */
export function speakerOf(role: string, source: MessageSource | undefined): string {
  if (source === 'swarm') return 'another agent';
  return source === 'nudge' ? 'automatic reminder' : role;
}
