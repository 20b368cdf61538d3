/** Chooses what stays whole through a compaction. */
import {
  at,
  hasCalls,
  indicesOf,
  resultsOf,
  stepsBetween,
  type History,
  type Step,
} from '../history/steps.js';
import { nameOf } from '../history/text.js';
import type { Settings } from '../options.js';
import { isFolded } from '../prompt/plan.js';
import { isStub } from '../prompt/present.js';
import type { Draft } from './draft.js';
import { usesIn, type FileUse, type Item, type Use } from './usefulness.js';

/** In tokens, with the latest step. */
export interface Room {
  usual: number;
  /** What the file in hand may stretch that to. */
  most: number;
  /** The part for outputs that are not files, besides the latest step. */
  other: number;
}

export interface WorkingSet {
  items: Item[];
  /** False if a file that is in use found no room. */
  isComplete: boolean;
}

/** What has had no use for this many steps is not worth sending again, even if there is room. */
const horizonOf = (space: number): number => Math.min(20, Math.max(12, space / 2000));
/** Except a short file that the agent wrote, such as a script, which it tends to run again. */
const SHORT_FILE = 500;
/** A file is in hand if the agent turned to it within this many steps. */
const IN_HAND = 2;
/** How many messages back a folded read is looked for, when its file is in use again. */
const LOOK_BACK = 200;

/** Of the steps before `latest`: what the caller demands, then the most useful that fit in `room`. */
export function workingSet(
  draft: Draft,
  latest: number,
  room: Room,
  uses = ranked(draft),
): WorkingSet {
  const { items, size } = demanded(draft, draft.stepsBefore(latest), room.most);
  let used = size + draft.sizeOf(draft.steps.filter(({ start }) => start >= latest));
  let { other } = room;
  const horizon = horizonOf(draft.budget.space);
  const cutShort = new Set<FileUse | undefined>();
  // The text of a file in hand brings its latest edits, up to a quarter of its own size.
  const credit = new Map<FileUse | undefined, number>();
  let isComplete = true;

  for (const { use, isInHand } of uses) {
    const { step, kind, file } = use;
    // An edit never stays without the later ones, which may correct it.
    if (step.start >= latest || (kind === 'edit' && cutShort.has(file))) continue;
    const isCurrent =
      isInHand ||
      use.age <= horizon ||
      (kind === 'edit' &&
        items.some((item) => (item as Use).file === file && item.step.start < step.start));
    // To find a cost is to count a text, so it is not done for what cannot stay.
    const cost = isCurrent || kind === 'write' ? costOf(draft, use, items) : Infinity;
    const mayStretch = isInHand || (kind === 'edit' && cost <= (credit.get(file) ?? 0));
    const fits = used + cost <= (mayStretch ? room.most : room.usual) && (file || cost <= other);
    if ((isCurrent || cost <= SHORT_FILE) && fits) {
      items.push(use);
      used += cost;
      if (!file) other -= cost;
      credit.set(file, (credit.get(file) ?? 0) + (isInHand ? cost / 4 : -cost));
    } else if (file) {
      if (kind === 'edit') cutShort.add(file);
      if (isInHand || use.age <= horizon) isComplete = false;
    }
  }
  return { items, isComplete };
}

/** Best first: the text of the file in hand, then by age and, less, by size. */
export function ranked(draft: Draft): { use: Use; isInHand: boolean }[] {
  const { history, plan } = draft;
  const from = Math.max(plan.restarted, history.length - LOOK_BACK);
  const folded = stepsBetween(history, from, plan.folded).filter(
    ({ start }) => isFolded(plan, start) && hasCalls(history[start]),
  );
  const steps = [...folded, ...draft.steps].sort((a, b) => a.start - b.start);
  const isWhole = ({ step, ids }: Use) =>
    step.start >= plan.folded && !ids.some((id) => isStub(at(history, id), id, plan));
  const uses = usesIn(draft, steps).filter(
    (use) => use.file || isWhole(use) || !hasCalls(history[use.step.start]),
  );

  const hasText = new Set<FileUse | undefined>();
  const editRanks = new Map<FileUse | undefined, number>();
  return uses
    .map((use) => {
      const { kind, file, age } = use;
      const isText = kind === 'read' || kind === 'write';
      const isInHand = isText && (file?.age ?? Infinity) < IN_HAND && !hasText.has(file);
      if (isText) hasText.add(file);
      const size = use.ids.reduce((sum, id) => sum + draft.meter.message(at(history, id)), 100);
      // Edits go somewhat sooner than text, and never out of their order.
      const floor = kind === 'edit' ? (editRanks.get(file) ?? 0) : 0;
      const rank = Math.max(floor, (kind === 'edit' ? 1.5 : 1) * (age + 1) * Math.sqrt(size));
      if (kind === 'edit') editRanks.set(file, rank);
      return { use, isInHand, rank: isInHand ? 0 : rank };
    })
    .sort((a, b) => a.rank - b.rank);
}

/** What the caller wants kept always: the newest of it, if there is more than `room` takes. */
export function demanded(
  draft: Draft,
  steps: Step[],
  room: number,
): { items: Item[]; size: number } {
  const { history, input } = draft;
  const items: Item[] = [];
  let size = 0;
  for (const step of steps.toReversed()) {
    const ids = demandedIn(history, step, input.settings);
    const cost = ids.length > 0 ? costOf(draft, { step, ids }, []) : Infinity;
    if (size + cost > room) continue;
    items.push({ step, ids });
    size += cost;
  }
  return { items, size };
}

/** The messages of a step that the caller's options ask for. */
export function demandedIn(
  history: History,
  step: Step,
  { keepTools, keepMessage }: Settings,
): number[] {
  const results = keepTools?.length ? resultsOf(history, step) : [];
  const calls = at(history, step.start).tool_calls ?? [];
  const wanted = results.filter((_, i) => calls[i] && keepTools?.includes(nameOf(calls[i])));
  return indicesOf(step).filter((id) => wanted.includes(id) || keepMessage?.(at(history, id), id));
}

/** What it would add to keep `item` as well as `kept`. */
function costOf(draft: Draft, { step, ids }: Item, kept: Item[]): number {
  const siblings = kept.filter((item) => item.step.start === step.start);
  const whole = siblings.flatMap((item) => item.ids);
  const sizeWith = (whole: number[]) =>
    draft.sizeOf([step], { ...draft.plan, stubbed: step.end, whole });
  return sizeWith([...whole, ...ids]) - (siblings.length > 0 ? sizeWith(whole) : 0);
}
