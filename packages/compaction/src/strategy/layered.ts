/** The ways in which a compaction decides what goes. None of them calls a model. */
import { actionsOf } from '../calls/actions.js';
import { isUsersWords } from '../history/sources.js';
import { at, hasCalls, lastReply, stepAt, type Step } from '../history/steps.js';
import type { Draft } from './draft.js';
import type { Item } from './usefulness.js';
import { demanded, ranked, workingSet } from './working-set.js';

/** A message clipped to fewer tokens than this is of little use. */
export const USEFUL_CLIP = 200;

type Urgency = Record<'canWait' | 'isCritical', boolean>;

/** These are shares of the budget's `space`. A prompt within the first needs no more than clipping. */
const ROOMY = 0.4;
/** What the working set has, however much the user's words and the summary take. */
const LEAST_KEPT = 0.25;
/** What outputs that are not files may take of it. */
const OTHER = { warning: 0.12, critical: 0.05 };
/** What a fold must free to be worth a summary. */
const WORTH_FOLDING = { crowded: 0.1, roomy: 0.3 };

/**
 * When the window fills: keep the working set, set other outputs aside, and fold the steps around it
 * once they have piled up. False if it is better to wait, as a file in use would go.
 */
export function makeRoom(draft: Draft, { canWait, isCritical }: Urgency): boolean {
  const { base, space, landing, most } = draft.budget;
  const latest = startOfLatest(draft);
  clipLatest(draft, latest);
  if (draft.size <= base + ROOMY * space) return true;

  const notes = notesSize(draft);
  const room = {
    usual: Math.max(landing - notes, LEAST_KEPT * space),
    most: Math.max(most - notes, LEAST_KEPT * space),
    other: (isCritical ? OTHER.critical : OTHER.warning) * space,
  };
  const uses = ranked(draft);
  let kept = workingSet(draft, latest, room, uses);
  if (!kept.isComplete) {
    if (canWait) return false;
    draft.dropLineNumbers();
    kept = workingSet(draft, latest, room, uses);
  }
  const { items } = kept;
  draft.setAside(latest, items);
  const gain = sizeAround(draft, latest, items);
  const worth = draft.size > base + landing ? WORTH_FOLDING.crowded : WORTH_FOLDING.roomy;
  if (gain > worth * space) draft.fold(latest, stepsOf(items));
  return true;
}

/** On request: fold all but a small working set, however small the prompt is. */
export function foldNow(draft: Draft): void {
  const { space, landing } = draft.budget;
  const latest = lastReply(draft.history);
  clipLatest(draft, latest);
  const usual = Math.min(space, draft.sizeOf(draft.steps)) / 4;
  const { items } = workingSet(draft, latest, { usual, most: landing, other: usual / 2 });
  const rest = draft.stepsBefore(latest).filter((step) => !isAmong(step, items));
  if (draft.sizeOf(rest) === 0) return;
  draft.setAside(latest, items);
  draft.fold(latest, stepsOf(items));
}

/** For a restart: fold all but the last whole steps within `tokens` that end by `end`. */
export function carryOver(draft: Draft, tokens: number, end = Infinity): void {
  const { history, budget } = draft;
  const reply = lastReply(history);
  if (reply < draft.plan.start) return;
  // What the model has not seen yet is still to be delivered.
  const unseen = stepAt(history, reply).end;
  clipLatest(draft, reply);
  const candidates = draft.steps.filter((step) => step.end <= Math.min(end, unseen));
  let left = Math.min(tokens, budget.landing);
  const last = candidates.slice(
    candidates.findLastIndex((step) => (left -= draft.sizeOf([step])) < 0) + 1,
  );
  // The user's words that open the kept steps are pinned anyway.
  const first = last.findIndex(({ start }) => at(history, start).role !== 'user');
  const run = first < 0 ? [] : last.slice(first);
  const { items } = demanded(draft, draft.stepsBefore(unseen), budget.landing);
  // The summary stands ahead of the latest steps, but after steps that only lead up to what it tells.
  const position = run.findLast((step, i) => step.start !== run[i - 1]?.end)?.start;
  const isLatest = position !== undefined && run.at(-1)?.end === unseen;
  draft.fold(isLatest ? Math.max(position, draft.plan.folded) : unseen, [
    ...stepsOf(items),
    ...run,
  ]);
  draft.plan = { ...draft.plan, restarted: unseen };
}

/** About what the user's other messages and the summary would take after a fold. */
function notesSize(draft: Draft): number {
  const { history, meter, budget, plan, steps } = draft;
  const { summary } = draft.input.prompt;
  const pinned = plan.pinned.map((start) => ({ start, end: start + 1 }));
  const words = [...pinned, ...steps.filter(({ start }) => isUsersWords(at(history, start)))];
  const notes = summary ? meter.text(summary) : (budget.narrative + budget.record) / 2;
  return Math.min(draft.sizeOf(words), budget.pins) + notes;
}

/** What a fold would free. The user's words stay in any case. */
function sizeAround(draft: Draft, latest: number, items: Item[]): number {
  const isFoldable = (step: Step) =>
    !isAmong(step, items) && at(draft.history, step.start).role !== 'user';
  return draft.sizeOf(draft.stepsBefore(latest).filter(isFoldable));
}

const isAmong = ({ start }: Step, items: Item[]): boolean =>
  items.some(({ step }) => step.start === start);

const stepsOf = (items: Item[]): Step[] => items.map(({ step }) => step);

/** Clips the steps from `latest` on, if they leave too little room. Parallel results share the cut. */
export function clipLatest(draft: Draft, latest: number): void {
  const { space, most } = draft.budget;
  const steps = draft.steps.filter(({ start }) => start >= latest);
  const tokens = Math.floor(Math.min(0.3 * draft.input.limits.window, 0.6 * space));
  if (draft.sizeOf(steps) <= 1.2 * tokens) return;
  // A file that the agent has just asked for is worth more room than a log.
  if (steps.some((step) => actionsOf(draft, step).some(({ reads }) => reads.length > 0))) {
    draft.dropLineNumbers();
    if (draft.sizeOf(steps) <= most - notesSize(draft)) return;
  }
  draft.clip(latest, tokens, USEFUL_CLIP, () => draft.sizeOf(steps) <= 1.2 * tokens);
}

/** The start of what is never stubbed: the last reply, or a tool loop just before it. */
export function startOfLatest({ history, steps, plan }: Draft): number {
  const later = steps.filter(({ start }) => start >= plan.folded);
  const loop = later.slice(-3).findLast(({ start }) => hasCalls(history[start]));
  const reply = later.slice(-8).findLast(({ start }) => at(history, start).role === 'assistant');
  return (loop ?? reply ?? later.at(-1))?.start ?? history.length;
}
