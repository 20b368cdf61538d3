/** One compaction from start to end: decide what goes, then write what stands in for it. */
import { at, indicesOf, type History } from '../history/steps.js';
import type { Settings } from '../options.js';
import type { Plan, Selector } from '../prompt/plan.js';
import { isStub } from '../prompt/present.js';
import { Prompt } from '../prompt/prompt.js';
import type { Compaction, CompactionReason, CompactOptions } from '../results.js';
import type { Narration, Narrator } from '../summary/narrator.js';
import type { Gauge } from '../window/gauge.js';
import { Draft } from './draft.js';
import { markOutdated, narrativeBudget, writeSummary } from './finish.js';
import { carryOver, clipLatest, foldNow, makeRoom } from './layered.js';
import { squeeze } from './squeeze.js';

/**
 * A warning is acted on only if that frees this share of the window, for it also costs the cache. A
 * low warning level stands for a smaller window.
 */
const WORTHWHILE = 0.1;

interface Order extends CompactOptions {
  history: History;
  prompt: Prompt;
  settings: Settings;
  reason: CompactionReason;
  /** True if the prompt may go on growing for a while. */
  canWait: boolean;
  slice: Selector | undefined;
}

interface Outcome {
  plan: Plan;
  report: Omit<Compaction, 'reason' | 'tokensAfter' | 'durationMs'>;
}

/** Undefined if there is too little to gain, and `deferred` if it should wait. */
export async function compact(
  order: Order,
  gauge: Gauge,
  narrator: Narrator,
): Promise<Outcome | 'deferred' | undefined> {
  const { history, prompt, tools, reason, focus, signal } = order;
  const { ratio, ownLimits } = gauge;
  const sizeBefore = prompt.size(prompt.meter, tools);
  const draft = decide(order, gauge);
  if (!draft) return 'deferred';
  const { size, dropped } = draft;

  if (size > ownLimits.ceiling && sizeBefore > ownLimits.ceiling) {
    throw gauge.overflowError(Math.min(size, sizeBefore), draft.budget.fixed);
  }
  if (size > ownLimits.ceiling || !isWorthMaking(draft, reason, sizeBefore - size))
    return undefined;

  let narration: Narration = { narrative: 'unneeded' };
  if (dropped.length > 0) {
    const job = {
      history,
      tools,
      focus,
      dropped,
      prompt: draft.input.prompt,
      task: draft.plan.task,
    };
    narration = await narrator.narrate(
      { ...job, budget: narrativeBudget(draft), window: ownLimits.window },
      { ratio, signal, isManual: reason === 'manual' },
    );
  }
  const { text, ...narrated } = narration;
  if (draft.hasFolded) writeSummary(draft, text);

  const { plan } = draft;
  const isNewStub = (id: number) =>
    isStub(at(history, id), id, plan) && !isStub(at(history, id), id, prompt.plan);
  const report = {
    tokensBefore: Math.round(sizeBefore * ratio),
    messagesRemoved: dropped.flatMap(indicesOf).filter((id) => !plan.pinned.includes(id)).length,
    outputsSetAside: draft.steps.flatMap(indicesOf).filter(isNewStub).length,
    ...narrated,
  };
  return { plan, report };
}

/** Undefined for a warning that would cost a file in use, which can wait until room runs out. */
function decide(order: Order, gauge: Gauge): Draft | undefined {
  const { history, prompt, tools, settings, reason, keep, slice, canWait } = order;
  const input = { history, prompt, tools, settings, limits: gauge.ownLimits };
  if (slice && reason !== 'manual') {
    const sliced = new Draft(input, slice);
    clipLatest(sliced, 0);
    if (sliced.fits) return sliced;
  }
  // A summary must also cover the steps that a slice has left out.
  const { plan, meter, knowledge } = prompt;
  const whole = slice ? new Prompt({ ...knowledge, history, plan, meter }) : prompt;
  const draft = new Draft({ ...input, prompt: whole });
  if (keep) carryOver(draft, keep.tokens / gauge.ratio, keep.before);
  else if (reason === 'manual') foldNow(draft);
  else if (!makeRoom(draft, { canWait, isCritical: reason === 'critical' })) return undefined;
  markOutdated(draft);
  squeeze(draft);
  return draft;
}

function isWorthMaking(draft: Draft, reason: CompactionReason, gain: number): boolean {
  const { prompt, limits } = draft.input;
  if (reason === 'critical') return gain > 0;
  if (reason === 'manual') return gain > 0 || draft.dropped.length > 0;
  if (reason === 'attachments' && draft.prompt.mediaBytes < prompt.mediaBytes) return true;
  return gain >= WORTHWHILE * Math.min(limits.window, 1.5 * limits.warning);
}
