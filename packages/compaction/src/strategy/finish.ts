/** Fills the room that a draft has reserved for the summary. */
import { actionsOf } from '../calls/actions.js';
import { isSameFile } from '../calls/effects.js';
import { chain } from '../history/anchor.js';
import { splitSummary } from '../history/earlier-summary.js';
import { sourceOf } from '../history/sources.js';
import { at, indicesOf, stepsBetween } from '../history/steps.js';
import { textOf } from '../history/text.js';
import { clipMessage } from '../prompt/clip.js';
import { isFolded } from '../prompt/plan.js';
import { pickNames, rankNames } from '../summary/names.js';
import type { StatedPlan } from '../summary/plans.js';
import { EMPTY_RECORD, extendRecord, trimRecord, type WorkRecord } from '../summary/record.js';
import type { Draft } from './draft.js';

/** The index may take a fifth of the summary, which is this much beside the rest. */
const INDEX_SHARE = 0.22;
/** Plans come on top of the reserved room, each within this share of the budget's `space`. */
const PLAN_SHARE = 0.25;

/** The narrative's part of the room that is reserved. */
export function narrativeBudget({ budget, reserved }: Draft): number {
  return Math.floor(Math.min(budget.narrative, reserved / 2));
}

/** Without a new narrative, the previous one is kept, as far as there is room for it. */
export function writeSummary(draft: Draft, written: string | undefined): void {
  const { history, meter, reserved, budget } = draft;
  const narrative = written ?? shortened(previousNarrative(draft), 0.7 * reserved, draft);
  const room = Math.min(budget.record, reserved - meter.text(narrative) - 4);
  const fitsWith = (narrative: string, record: WorkRecord): boolean => {
    draft.plan = { ...draft.plan, summary: { narrative, record, writtenAt: history.length } };
    return draft.fits;
  };
  draft.reserved = 0;

  const previous = draft.input.prompt.plan.summary?.record ?? EMPTY_RECORD;
  const whole = extendRecord(
    isSound(previous, draft) ? previous : { ...EMPTY_RECORD, end: draft.plan.start },
    draft,
  );
  const bounded = (plan: StatedPlan | undefined) =>
    plan && { ...plan, text: shortened(plan.text, PLAN_SHARE * budget.space, draft, plan.id) };
  const plans = { written: bounded(whole.plans.written), todo: bounded(whole.plans.todo) };
  const digest = chain('', history, draft.plan.folded, history.length);
  const record = { ...trimRecord(whole, room, meter), digest, plans, names: [] };

  if (fitsWith(narrative, record)) {
    const { prompt } = draft;
    const ids = draft.dropped
      .flatMap(indicesOf)
      .filter((id) => sourceOf(at(history, id)) !== 'nudge');
    const ranked = rankNames(history, ids, previous.end > 0 ? previous.names : []);
    const tokens = INDEX_SHARE * meter.text(prompt.summary ?? '');
    const names = pickNames(ranked, prompt.messages(), tokens, meter);
    if (!fitsWith(narrative, { ...record, names })) fitsWith(narrative, record);
  } else if (!fitsWith(narrative, { ...record, plans: {} })) {
    fitsWith('', EMPTY_RECORD);
  }
}

/** False if a step that it covers has changed, or if it covers nothing, like one of version 1. */
function isSound({ end, digest }: WorkRecord, { history, input }: Draft): boolean {
  if (end === 0 || end > history.length) return false;
  return digest === undefined || digest === chain('', history, input.prompt.plan.folded, end);
}

/** A file's text that is kept while a later change to it is folded must not pass for current. */
export function markOutdated(draft: Draft): void {
  const { history, plan, steps } = draft;
  const lost = stepsBetween(history, steps[0]?.start ?? history.length, history.length)
    .filter(({ start }) => isFolded(plan, start))
    .flatMap((step) => actionsOf(draft, step));
  const outdated = steps
    .flatMap((step) => actionsOf(draft, step))
    .flatMap(({ step, reads, changes, result }) => {
      const isShown = (path: string) => [...reads, ...changes].some((own) => isSameFile(own, path));
      const isBehind = lost.some(
        (later) => later.step.start > step.start && later.changes.some(isShown),
      );
      return result && isBehind ? result.id : [];
    });
  draft.plan = { ...plan, outdated };
}

function previousNarrative({ history, dropped, input }: Draft): string {
  const earlier = dropped.map(({ start }) => splitSummary(at(history, start))).findLast(Boolean);
  return earlier?.summary ?? input.prompt.plan.summary?.narrative ?? '';
}

function shortened(text: string, tokens: number, { meter }: Draft, id?: number): string {
  if (meter.text(text) <= tokens) return text;
  return tokens < 64 ? '' : textOf(clipMessage({ role: 'user', content: text }, id, tokens, meter));
}
