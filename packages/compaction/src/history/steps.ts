import type { Message } from '../messages.js';
import { refuseForeignMessage } from '../formats/shapes.js';
import { inputOf } from './text.js';

export type History = readonly Message[];

/**
 * Messages that stay or go together: an assistant message up to its last result, or any other
 * message alone. `end` is exclusive.
 */
export interface Step {
  start: number;
  end: number;
}

export const isResult = ({ role }: Message): boolean => role === 'tool' || role === 'function';

export const hasCalls = (message: Message | undefined): boolean =>
  Boolean(message?.tool_calls?.length || message?.function_call);

/** The message at `index`, with a clear error if something else is there. */
export function at(history: History, index: number): Message {
  const message = history[index];
  refuseForeignMessage(message, 'chat', index);
  if (typeof message?.role !== 'string') {
    throw new TypeError(`history[${index}] is not a chat message: it has no role.`);
  }
  const { content, tool_calls: calls } = message;
  if (typeof content !== 'string' && !isListOfObjects(content)) {
    throw new TypeError(`history[${index}].content must be a string, an array of parts or null.`);
  }
  if (!isListOfObjects(calls) || calls?.some((call) => typeof inputOf(call) !== 'string')) {
    throw new TypeError(
      `history[${index}].tool_calls must be an array of calls, with their arguments as strings.`,
    );
  }
  return message;
}

/** A list that is absent counts as empty. */
export const isListOfObjects = (list: unknown): boolean =>
  list == null || (Array.isArray(list) && list.every((item) => item && typeof item === 'object'));

/** The number of leading system and developer messages. */
export function systemLength(history: History): number {
  let length = 0;
  while (history[length]?.role === 'system' || history[length]?.role === 'developer') length++;
  return length;
}

export function stepAt(history: History, start: number, limit = history.length): Step {
  let end = start + 1;
  if (hasCalls(at(history, start))) {
    // A message that slipped in ahead of a result belongs to the step.
    for (let i = end; i < limit && at(history, i).role !== 'assistant'; i++) {
      if (isResult(at(history, i))) end = i + 1;
    }
  }
  return { start, end };
}

export function stepsBetween(history: History, from: number, to: number): Step[] {
  const steps: Step[] = [];
  for (let start = from; start < to;) {
    const step = stepAt(history, start, to);
    steps.push(step);
    start = step.end;
  }
  return steps;
}

export function indicesOf({ start, end }: Step): number[] {
  const indices: number[] = [];
  for (let index = start; index < end; index++) indices.push(index);
  return indices;
}

/** The index of the last assistant message, or -1. The model has not seen what follows it. */
export const lastReply = (history: History): number =>
  history.findLastIndex((message) => message.role === 'assistant');

/** For each call of a step, the index of its result. Calls that share an id are served in order. */
export function resultsOf(history: History, step: Step): (number | undefined)[] {
  const unclaimed = indicesOf(step).filter((index) => at(history, index).role === 'tool');
  return (at(history, step.start).tool_calls ?? []).map(({ id }) => {
    const found = unclaimed.findIndex((index) => at(history, index).tool_call_id === id);
    return found < 0 ? undefined : unclaimed.splice(found, 1)[0];
  });
}

export function latestToolStep(history: History): Step | undefined {
  const start = history.findLastIndex(hasCalls);
  return start < 0 ? undefined : stepAt(history, start);
}

/** The last assistant message that calls tools, followed by its results. Empty if there is none. */
export function extractLatestToolLoop<M extends Message>(history: readonly M[]): M[] {
  const step = latestToolStep(history);
  if (!step) return [];
  const results = new Set(resultsOf(history, step));
  return history
    .slice(step.start, step.end)
    .filter(({ role }, i) => i === 0 || role === 'function' || results.has(step.start + i));
}
