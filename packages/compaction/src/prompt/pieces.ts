/** Turns the parts of a history into the pieces of a prompt, by a plan. */
import { isUsersWords, sourceOf } from '../history/sources.js';
import {
  at,
  hasCalls,
  indicesOf,
  isResult,
  resultsOf,
  type History,
  type Step,
} from '../history/steps.js';
import { partsOf, textOf } from '../history/text.js';
import type { Message } from '../messages.js';
import { summaryText } from '../summary/summary-text.js';
import type { Meter } from '../window/meter.js';
import type { Plan } from './plan.js';
import { isStub, present } from './present.js';

export type Kind = 'system' | 'task' | 'summary' | 'stubs' | 'recent';

export interface Piece {
  kind: Kind;
  message: Message;
  /** The index of the step that it comes from; -1 for what stands before the steps. */
  step: number;
}

export interface Source {
  history: History;
  plan: Plan;
  meter: Meter;
}

export const note = (role: string, content: string, step = -1): Piece => ({
  kind: 'summary',
  message: { role, content },
  step,
});

const LABEL = "[The user's message";

/**
 * What stands in for the folded messages. The first message stays a message of its own, so that it
 * is unmistakably the user's and stays cached; a fixed reply keeps the roles alternating.
 */
export function openingPieces({ history, plan, meter }: Source): Piece[] {
  if (!plan.summary) return [];
  const summary = note('user', summaryText(plan.summary, plan));
  const pin = (id: number): Piece => {
    const message = present(at(history, id), id, plan, meter);
    return { kind: 'task', message, step: -1 };
  };
  const [first, ...others] = plan.pinned.filter((id) => id < plan.folded);
  if (first === undefined) return [summary];

  const labelled = others.map((id) => {
    const piece = pin(id);
    // Words that came with an earlier summary have their labels already.
    if (textOf(piece.message).startsWith(LABEL)) return piece;
    const state = plan.finished.includes(id) ? ', finished unless a later one reopens it' : '';
    const label = { role: 'user', content: `${LABEL} ${id}${state}:]` };
    return { ...piece, message: joined(label, piece.message, '\n') };
  });
  return [
    pin(first),
    note('assistant', 'A summary of my work so far follows.'),
    summary,
    ...labelled,
  ];
}

/**
 * A step with its calls and results paired: a missing result is noted, a stray one left out, and a
 * call whose id is already in `usedIds` gets another.
 */
export function stepPieces(
  { history, plan, meter }: Source,
  step: Step,
  usedIds: Set<string>,
): Piece[] {
  const piece = (id: number): Piece => {
    const original = at(history, id);
    const kind = kindOf(original, id, plan);
    return { kind, message: present(original, id, plan, meter), step: step.start };
  };
  const isSent = (id: number): boolean => {
    const message = at(history, id);
    return message.role !== 'tool' && !(id < plan.answered && sourceOf(message) === 'nudge');
  };
  const [lead, ...others] = indicesOf(step).filter(isSent).map(piece);
  if (!lead) return [];
  if (!lead.message.tool_calls?.length) return [lead, ...others];

  const given = lead.message.tool_calls;
  const calls = given.map((call) => {
    const id = freeId(call.id, step.start, usedIds);
    return id === call.id ? call : { ...call, id };
  });
  const results = resultsOf(history, step).map((index, i): Piece => {
    const result: Piece = index === undefined ? { ...lead, message: NO_RESULT } : piece(index);
    const id = calls[i]?.id;
    if (result.message.tool_call_id === id) return result;
    return { ...result, message: { ...result.message, tool_call_id: id } };
  });
  const isRenamed = calls.some((call, i) => call !== given[i]);
  const message = isRenamed ? { ...lead.message, tool_calls: calls } : lead.message;
  return [{ ...lead, message }, ...results, ...others];
}

const NO_RESULT: Message = { role: 'tool', content: '[No result was recorded for this call.]' };

function kindOf(message: Message, id: number, plan: Plan): Kind {
  if (isUsersWords(message)) return 'task';
  return isResult(message) && isStub(message, id, plan) ? 'stubs' : 'recent';
}

/** A new id is nine letters and digits, the one form that every server takes. */
function freeId(wanted: string, step: number, usedIds: Set<string>): string {
  let id = wanted;
  for (let n = step * 36 ** 2; !id || usedIds.has(id); n++) {
    id = `c${n.toString(36).padStart(8, '0')}`;
  }
  usedIds.add(id);
  return id;
}

/** Some servers refuse two messages of one role in a row. */
export function canJoin(first: Message, second: Message): boolean {
  if (first.role !== second.role || hasCalls(first)) return false;
  if (first.name && second.name && first.name !== second.name) return false;
  return first.role === 'user' || first.role === 'assistant';
}

/** Where both have a field, the second message's wins, so that a signature stays with its call. */
export function joined(first: Message, second: Message, separator = '\n\n'): Message {
  const [a, b] = [first.content ?? '', second.content ?? ''];
  const content =
    typeof a === 'string' && typeof b === 'string'
      ? a + (a && b && separator) + b
      : [...partsOf(first), ...partsOf(second)];
  return { ...first, ...second, content };
}
