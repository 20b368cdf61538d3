/** The steps of a compaction, cheapest first. They decide what goes; none of them calls a model. */
import { at, hasCalls, lastReply, stepAt, type History, type Step } from '../history/steps.js';
import { inputOf } from '../history/text.js';
import type { Draft } from './draft.js';

/** A message clipped to less than the first is of little use, and the second is about a marker. */
const USEFUL_CLIP = 200;
const MIN_CLIP = 32;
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

  const old = before(draft.steps, recent);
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
  const affordable = draft.lastWithin(candidates, budget.writing);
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
  if (draft.sizeOf(before(steps, recent)) > 0) draft.fold(recent);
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

/** Gives up what matters least until the prompt fits, if anything can make it fit. */
export function squeeze(draft: Draft): void {
  const { budget, history } = draft;
  const fits = (): boolean => draft.size <= budget.limit;
  const foldBefore = (index: number): void => {
    if (draft.hasFolded || draft.sizeOf(before(draft.steps, index)) > 0) draft.fold(index);
  };
  const moves = [
    () => foldBefore(startOfLatest(draft)),
    () => draft.clipUntil(fits, USEFUL_CLIP),
    () => draft.plan.summary && draft.fold(0),
    () => (draft.reserved = Math.max(0, draft.reserved - (draft.size - budget.limit))),
    () => foldBefore(lastReply(history)),
    () => draft.clipUntil(fits, MIN_CLIP),
    () => draft.hasFolded && draft.pin(0),
    // Last of all the latest step, whose reasoning or sheer number of calls cannot be clipped.
    ...[history.length - 1, history.length].map((index) => () => {
      foldBefore(draft.steps.find(({ start }) => start >= index)?.start ?? history.length);
      if (draft.hasFolded && !fits()) draft.pin(0);
      const spare = budget.limit - (draft.size - draft.reserved);
      draft.reserved = Math.max(0, Math.min(budget.narrative + budget.record, spare));
    }),
  ];
  for (const move of moves) {
    if (fits()) return;
    move();
  }
}

/** Parallel results share the room that one message may take. */
export function clipLatest(draft: Draft, latest: number): void {
  const steps = draft.steps.filter(({ start }) => start >= latest);
  draft.clipUntil(() => draft.sizeOf(steps) <= 1.2 * draft.budget.clip, USEFUL_CLIP);
}

/** The start of what is never stubbed: the last reply, or a tool loop just before it. */
function startOfLatest({ history, steps }: Draft): number {
  const loop = steps.slice(-3).findLast(({ start }) => hasCalls(history[start]));
  const reply = steps.slice(-8).findLast(({ start }) => at(history, start).role === 'assistant');
  return (loop ?? reply ?? steps.at(-1))?.start ?? history.length;
}

const before = (steps: Step[], index: number): Step[] => steps.filter(({ start }) => start < index);
