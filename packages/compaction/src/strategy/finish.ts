/** Fills the room that a draft has reserved: the summary, and the names on new stubs. */
import { splitSummary } from '../history/earlier-summary.js';
import { at, indicesOf } from '../history/steps.js';
import { textOf } from '../history/text.js';
import { clipMessage } from '../prompt/clip.js';
import { isStub } from '../prompt/present.js';
import { namesById, pickNames, rankNames, visibleNames } from '../summary/names.js';
import { EMPTY_RECORD, extendRecord, trimRecord } from '../summary/record.js';
import type { Draft } from './draft.js';

/** The narrative's part of the room that is reserved. */
export function narrativeBudget({ budget, reserved }: Draft): number {
  return Math.floor(Math.min(budget.narrative, reserved / 2));
}

/** Without a new narrative, the previous one is kept, as far as there is room for it. */
export function writeSummary(draft: Draft, written: string | undefined): void {
  const { history, meter, reserved, budget } = draft;
  const previous = draft.input.prompt.plan.summary;
  const narrative = written ?? shortened(previousNarrative(draft), 0.7 * reserved, draft);
  const room = Math.min(budget.record, reserved - meter.text(narrative) - 4);

  const whole = extendRecord(previous?.record ?? EMPTY_RECORD, history, draft.dropped);
  const record = trimRecord(whole, room, visibleNames(draft.prompt.messages()), meter);
  draft.reserved = 0;
  for (const summary of [
    { narrative, record },
    { narrative: '', record: EMPTY_RECORD },
  ]) {
    draft.plan = { ...draft.plan, summary: { ...summary, writtenAt: history.length } };
    if (draft.fits) return;
  }
}

/** Lets each new stub say what it stands for. Older stubs stay as they are, and so stay cached. */
export function writeHints(draft: Draft): void {
  const { history, plan, budget, meter } = draft;
  const from = draft.input.prompt.plan.stubbed;
  const ids = draft.steps.flatMap(indicesOf).filter((id) => id >= from && id < plan.stubbed);
  if (ids.length === 0) return;
  const ranked = rankNames(history, ids);
  const visible = visibleNames(draft.prompt.messages());
  const names = pickNames(ranked, visible, budget.hints, meter);
  draft.plan = { ...plan, hints: { ...plan.hints, ...namesById(names) } };
  if (!draft.fits) draft.plan = plan;
}

export function newStubs({ history, plan, steps, input }: Draft): number[] {
  return steps
    .flatMap(indicesOf)
    .filter((id) => id >= input.prompt.plan.stubbed && isStub(at(history, id), id, plan));
}

function previousNarrative({ history, dropped, input }: Draft): string {
  const earlier = dropped.map(({ start }) => splitSummary(at(history, start))).findLast(Boolean);
  return earlier?.summary ?? input.prompt.plan.summary?.narrative ?? '';
}

function shortened(text: string, tokens: number, { meter }: Draft): string {
  if (meter.text(text) <= tokens) return text;
  return tokens < 64
    ? ''
    : textOf(clipMessage({ role: 'user', content: text }, undefined, tokens, meter));
}
