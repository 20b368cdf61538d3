import { lastReply } from '../history/steps.js';
import type { Draft } from './draft.js';
import { startOfLatest, USEFUL_CLIP } from './layered.js';

/** About the size of the marker that clipping leaves. */
const MIN_CLIP = 32;

/** What is given up when the usual steps are not enough, in order: what matters least goes first. */
const SACRIFICES: ((draft: Draft) => void)[] = [
  (draft) => foldBefore(draft, startOfLatest(draft)),
  (draft) => clipAll(draft, USEFUL_CLIP),
  shrinkSummary,
  (draft) => foldBefore(draft, lastReply(draft.history)),
  (draft) => clipAll(draft, MIN_CLIP),
  unpin,
  // Last, the latest step itself: its reasoning, or its sheer number of calls, cannot be clipped.
  (draft) => startAfresh(draft, draft.history.length - 1),
  (draft) => startAfresh(draft, draft.history.length),
];

/** Makes the draft fit, if anything can. */
export function squeeze(draft: Draft): void {
  for (const sacrifice of SACRIFICES) {
    if (draft.fits) return;
    sacrifice(draft);
  }
}

function foldBefore(draft: Draft, index: number): void {
  if (draft.hasFolded || draft.sizeOf(draft.stepsBefore(index)) > 0) draft.fold(index);
}

function clipAll(draft: Draft, floor: number): void {
  draft.clip(0, draft.plan.clip.tokens, floor, () => draft.fits);
}

/** Gives the summary whatever room is left, which may be none. */
function shrinkSummary(draft: Draft): void {
  if (!draft.plan.summary) return;
  // A fold of no steps reopens an earlier summary.
  if (!draft.hasFolded) draft.fold(0);
  const { limit, narrative, record } = draft.budget;
  const spare = limit - (draft.size - draft.reserved);
  draft.reserved = Math.max(0, Math.min(narrative + record, spare));
}

function unpin(draft: Draft): void {
  if (draft.hasFolded) draft.pin(0);
}

function startAfresh(draft: Draft, index: number): void {
  foldBefore(draft, index);
  shrinkSummary(draft);
  if (!draft.fits) unpin(draft);
}
