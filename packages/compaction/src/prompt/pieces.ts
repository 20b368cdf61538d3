/** Turns the parts of a history into the pieces of a prompt, by a plan. */
import { actionsOf, type Action, type Calls } from '../calls/actions.js';
import type { View } from '../formats/format.js';
import type { Memo } from '../history/snapshot.js';
import { isUsersWords, sourceOf } from '../history/sources.js';
import { at, hasCalls, indicesOf, resultsOf, type History, type Step } from '../history/steps.js';
import { partsOf, textOf } from '../history/text.js';
import type { Message } from '../messages.js';
import type { Meter } from '../window/meter.js';
import { withoutLineNumbers } from './line-numbers.js';
import type { Plan } from './plan.js';
import { isStub, present, stub } from './present.js';

export type Kind = 'system' | 'task' | 'summary' | 'stubs' | 'recent';

export interface Piece {
  kind: Kind;
  message: Message;
  /** The index of the step that it comes from; -1 for what stands before the steps. */
  step: number;
}

/** What one compactor knows of its caller's tools, and has worked out about its messages. */
export interface Knowledge extends Omit<Calls, 'history'> {
  memo: Memo;
}

export interface Source extends Knowledge {
  history: History;
  plan: Plan;
  meter: Meter;
}

export const note = (role: string, content: string, step = -1): Piece => ({
  kind: 'summary',
  message: { role, content },
  step,
});

export const LEFT_OUT = '[Earlier messages were set aside.]';
const LABEL = "[The user's message";

/**
 * All that comes ahead of the latest steps: the user's first message, the older steps that are kept
 * with the user's words between them, the summary, and the user's words since. The first message
 * stays a message of its own, so that it is unmistakably the user's and stays cached; fixed replies
 * keep the roles alternating.
 */
export function openingPieces(
  source: Source,
  kept: Step[],
  summary: string,
  usedIds: Set<string>,
): Piece[] {
  const { history, plan, meter } = source;
  const pins = plan.pinned;
  const pin = (id: number): Piece => {
    const message = present(at(history, id), id, plan, meter);
    // Words that came with an earlier summary have their labels already.
    if (id === pins[0] || textOf(message).startsWith(LABEL))
      return { kind: 'task', message, step: -1 };
    const state = plan.finished.includes(id) ? ', finished unless a later one reopens it' : '';
    const label = { role: 'user', content: `${LABEL} ${id}${state}:]` };
    return { kind: 'task', message: joined(label, message, '\n'), step: -1 };
  };

  const last = Math.max(pins[0] ?? -1, kept.at(-1)?.start ?? -1);
  const pinSteps = pins.filter((id) => id <= last).map((start) => ({ start, end: start + 1 }));
  const pieces: Piece[] = [];
  for (const step of [...pinSteps, ...kept].sort((a, b) => a.start - b.start)) {
    const next = pins.includes(step.start) ? [pin(step.start)] : stepPieces(source, step, usedIds);
    const isReplyDue = pieces.length > 0 && pieces.at(-1)?.message.role !== 'assistant';
    if (isReplyDue && next[0]?.message.role === 'user') pieces.push(note('assistant', LEFT_OUT));
    pieces.push(...next.map((piece) => ({ ...piece, step: -1 })));
  }
  if (pieces.length > 0) {
    if (pieces[0]?.message.role !== 'user') pieces.unshift(note('user', LEFT_OUT));
    pieces.push(note('assistant', 'A summary of my work so far follows.'));
  }
  return [...pieces, note('user', summary), ...pins.filter((id) => id > last).map(pin)];
}

/**
 * A step with its calls and results paired: a missing result is noted, a stray one left out, and a
 * call whose id is already in `usedIds` gets another.
 */
export function stepPieces(source: Source, step: Step, usedIds: Set<string>): Piece[] {
  const { history, plan, meter } = source;
  let actions: Action[] | undefined;
  const actionFor = (id: number) =>
    (actions ??= actionsOf(source, step)).find(({ result }) => result?.id === id);
  const piece = (id: number): Piece => {
    const original = at(history, id);
    if (isStub(original, id, plan)) {
      const action = actionFor(id);
      const args = [id, plan.outdated.includes(id), action?.asked, action?.verdict];
      const message = source.memo.of('stub', original, args, () =>
        stub(original, id, plan, action),
      );
      return { kind: 'stubs', message, step: step.start };
    }
    const isRead = id < plan.unnumbered && Boolean(actionFor(id)?.reads.length);
    const unnumber = (read: Message) =>
      source.memo.of('unnumbered', read, [id], () => withoutLineNumbers(read, id));
    const message = present(original, id, plan, meter, isRead ? unnumber : undefined);
    return { kind: isUsersWords(original) ? 'task' : 'recent', message, step: step.start };
  };
  const isSent = (id: number): boolean => {
    const message = at(history, id);
    const isSpent = id < plan.answered && sourceOf(message) === 'nudge' && !plan.task.includes(id);
    return message.role !== 'tool' && (!isSpent || Boolean(plan.keptNudges?.includes(id)));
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

/**
 * Where both have a field, the second message's wins, so that a signature stays with its call. The
 * reasoning adds up, since an adapter sends that of both replies.
 */
export function joined(first: View, second: View, separator = '\n\n'): View {
  const [a, b] = [first.content ?? '', second.content ?? ''];
  const content =
    typeof a === 'string' && typeof b === 'string'
      ? a + (a && b && separator) + b
      : [...partsOf(first), ...partsOf(second)];
  const both = { ...first, ...second, content };
  if (first.reasoning_content && typeof second.reasoning_content === 'string')
    both.reasoning_content = first.reasoning_content + separator + second.reasoning_content;
  if (Array.isArray(first.signatures) && Array.isArray(second.signatures))
    both.signatures = [...first.signatures, ...second.signatures];
  return both;
}
