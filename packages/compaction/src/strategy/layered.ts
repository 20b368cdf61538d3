/** The steps of a compaction, cheapest first. They decide what goes; none of them calls a model. */
import { at, hasCalls, lastReply, stepAt, type History, type Step } from '../history/steps.js';
import { inputOf } from '../history/text.js';
import type { Draft } from './draft.js';

/** A message clipped to fewer tokens than this is of little use. */
export const USEFUL_CLIP = 200;
/** Arguments of more characters than this are a piece of writing, not just a command. */
const WRITING = 300;

/** When the window fills: set old outputs aside, and fold old steps once they have piled up. */
export function makeRoom(draft: Draft): void {
  const { budget } = draft;
  if (draft.size <= budget.landing) return;

  const latest = startOfLatest(draft);
  clipLatest(draft, latest);
  // An agent that is editing quotes what it has just read.
  const isEditing = draft.steps.some((step) => isWriting(draft.history, step));
  const tokens = isEditing ? budget.recentWhileEditing : budget.recent;
  const recent = Math.min(latest, draft.lastWithin(draft.steps, tokens)[0]?.start ?? latest);
  draft.setAside(recent);

  const old = draft.stepsBefore(recent);
  const kept = writingSteps(draft, old);
  const gain = draft.sizeOf(old) - draft.sizeOf(kept);
  const isCrowded = gain > budget.older / 2 && draft.size > budget.crowded;
  if (gain > budget.older || isCrowded) draft.fold(recent, kept);
}

/**
 * Agents go back to the scripts and edits that they wrote, so the latest of those outlast a fold,
 * along with what was said between them.
 */
function writingSteps(draft: Draft, old: Step[]): Step[] {
  const { history, budget } = draft;
  const candidates = old.filter(
    (step) => isWriting(history, step) || !hasCalls(history[step.start]),
  );
  // They take only the room that all the rest leaves.
  const summary = draft.plan.summary ? 0 : budget.narrative + budget.record;
  const spare = budget.crowded - (draft.size - draft.sizeOf(old) + summary);
  const affordable = draft.lastWithin(candidates, Math.min(budget.writing, spare));
  const first = affordable.findIndex((step) => isWriting(history, step));
  return first < 0 ? [] : affordable.slice(first);
}

function isWriting(history: History, { start }: Step): boolean {
  return (at(history, start).tool_calls ?? []).some((call) => inputOf(call).length > WRITING);
}

/** On request: fold all but the recent steps, however small the prompt is. */
export function foldNow(draft: Draft): void {
  const { steps, history } = draft;
  const latest = lastReply(history);
  const tokens = Math.min(draft.budget.recent, draft.sizeOf(steps) / 4);
  const recent = Math.min(latest, draft.lastWithin(steps, tokens)[0]?.start ?? latest);
  clipLatest(draft, latest);
  if (draft.sizeOf(draft.stepsBefore(recent)) > 0) draft.fold(recent);
}

/** For a restart: fold all but the last whole steps within `tokens` that end by `end`. */
export function carryOver(draft: Draft, tokens: number, end = Infinity): void {
  const { history } = draft;
  const reply = lastReply(history);
  if (reply < 0) return;
  // What the model has not seen yet is still to be delivered.
  const unseen = stepAt(history, reply).end;
  const candidates = draft.steps.filter((step) => step.end <= Math.min(end, unseen));
  const kept = draft.lastWithin(candidates, Math.min(tokens, draft.budget.carryOver));
  // The user's words that open the kept steps are pinned anyway.
  const first = kept.findIndex(({ start }) => at(history, start).role !== 'user');
  draft.fold(unseen, first < 0 ? [] : kept.slice(first));
}

/** Parallel results share the room that one message may take. */
export function clipLatest(draft: Draft, latest: number): void {
  const steps = draft.steps.filter(({ start }) => start >= latest);
  draft.clipUntil(() => draft.sizeOf(steps) <= 1.2 * draft.budget.clip, USEFUL_CLIP);
}

/** The start of what is never stubbed: the last reply, or a tool loop just before it. */
export function startOfLatest({ history, steps }: Draft): number {
  const loop = steps.slice(-3).findLast(({ start }) => hasCalls(history[start]));
  const reply = steps.slice(-8).findLast(({ start }) => at(history, start).role === 'assistant');
  return (loop ?? reply ?? steps.at(-1))?.start ?? history.length;
}
