import type { EffectsOf } from '../calls/effects.js';
import { splitSummary } from '../history/earlier-summary.js';
import { isUsersWords, taskIndices } from '../history/sources.js';
import { at, indicesOf, lastReply, type History, type Step } from '../history/steps.js';
import { mediaBytesOf } from '../history/text.js';
import type { CompactorOptions } from '../options.js';
import { stepPieces } from '../prompt/pieces.js';
import { isFolded, liveSteps, type Plan } from '../prompt/plan.js';
import { isStub } from '../prompt/present.js';
import { Prompt } from '../prompt/prompt.js';
import { EMPTY_RECORD } from '../summary/record.js';
import type { Limits } from '../window/limits.js';
import type { Meter, Tools } from '../window/meter.js';
import { budgetOf, sum, type Budget } from './budget.js';
import { withPins } from './pins.js';
import type { Item } from './usefulness.js';

/** Servers limit a request's bytes too. Over this, old attachments go whatever they count. */
export const MAX_MEDIA_BYTES = 16_000_000;

export interface DraftInput extends Pick<CompactorOptions, 'keepTools' | 'keepMessage'> {
  history: History;
  tools: Tools;
  /** The prompt as it would be sent without this compaction. */
  prompt: Prompt;
  /** In our own tokens. */
  limits: Limits;
  isCritical: boolean;
  /** True while the prompt could still be sent as it is. */
  canWait: boolean;
  /** The steps that the strategy sends. */
  select: (history: History, plan: Plan) => Step[];
}

/** The next plan while it is being made: the moves that a strategy has, and their effect on the size. */
export class Draft {
  readonly history: History;
  readonly meter: Meter;
  readonly effectsOf: EffectsOf | undefined;
  readonly budget: Budget;
  plan: Plan;
  /** Room held for the summary, once there is a new one to write. */
  reserved = 0;

  /** Starts with nothing clipped but a task that cannot fit, and with answered nudges dropped. */
  constructor(readonly input: DraftInput) {
    const { history, prompt } = input;
    const task = taskIndices(history, prompt.plan.start);
    this.history = history;
    this.meter = prompt.meter;
    this.effectsOf = prompt.effectsOf;
    this.budget = budgetOf({ ...input, meter: prompt.meter, task });
    const { length } = history;
    const { limit, taskClip } = this.budget;
    this.plan = {
      ...prompt.plan,
      task,
      answered: Math.max(0, lastReply(history)),
      clip: { from: length, before: length, tokens: limit, taskTokens: taskClip },
    };
    if (prompt.mediaBytes > MAX_MEDIA_BYTES) this.#setMediaAside();
  }

  get steps(): Step[] {
    return this.input.select(this.history, this.plan);
  }

  get prompt(): Prompt {
    return new Prompt(this, this.steps);
  }

  get size(): number {
    return this.prompt.size(this.meter, this.input.tools) + this.reserved;
  }

  get fits(): boolean {
    return this.size <= this.budget.limit;
  }

  get hasFolded(): boolean {
    return this.plan.summary !== this.input.prompt.plan.summary;
  }

  /** The steps that this compaction folds. */
  get dropped(): Step[] {
    const before = this.input.prompt.plan;
    return liveSteps(this.history, before).filter(
      ({ start }) => isFolded(this.plan, start) && !isFolded(before, start),
    );
  }

  /** About what the user's other messages and the summary would take after a fold. */
  get notesSize(): number {
    const { pins, narrative, record } = this.budget;
    const { summary } = this.input.prompt;
    const ids = this.#sentIds.filter((id) => isUsersWords(at(this.history, id)));
    const words = this.sizeOf(ids.map((start) => ({ start, end: start + 1 })));
    return Math.min(words, pins) + (summary ? this.meter.text(summary) : (narrative + record) / 2);
  }

  stepsBefore(index: number): Step[] {
    return this.steps.filter(({ start }) => start < index);
  }

  isStub(id: number): boolean {
    return isStub(at(this.history, id), id, this.plan);
  }

  /** What steps take as they would be sent, apart from the task, which is always there. */
  sizeOf(steps: Step[], plan = this.plan): number {
    const { history, meter, effectsOf } = this;
    const pieces = steps
      .filter(({ start }) => !plan.task.includes(start))
      .flatMap((step) => stepPieces({ history, meter, effectsOf, plan }, step, new Set()));
    return sum(pieces.map(({ message }) => meter.message(message)));
  }

  /** What it would add to keep `item` as well as `kept`. */
  costOf({ step, ids }: Item, kept: Item[]): number {
    const siblings = kept.filter((item) => item.step.start === step.start);
    const whole = siblings.flatMap((item) => item.ids);
    const sizeWith = (whole: number[]) =>
      this.sizeOf([step], { ...this.plan, stubbed: step.end, whole });
    return sizeWith([...whole, ...ids]) - (siblings.length > 0 ? sizeWith(whole) : 0);
  }

  dropLineNumbers(): void {
    this.plan = { ...this.plan, unnumbered: this.history.length };
  }

  /** Makes stubs of the outputs before `end`, except those of `kept`, which return if they had gone. */
  setAside(end: number, kept: Item[]): void {
    const whole = [...new Set(kept.flatMap(({ ids }) => ids))].sort((a, b) => a - b);
    const folded = kept.map(({ step }) => step).filter(({ start }) => isFolded(this.plan, start));
    const steps = [...new Set([...this.plan.kept, ...folded])].sort((a, b) => a.start - b.start);
    this.plan = { ...this.plan, stubbed: end, whole, kept: steps };
  }

  /**
   * Folds the steps that start before `end`, except `kept`. The summary is written later. It will
   * stand at `position`, or else ahead of the last unbroken run of steps.
   */
  fold(end: number, kept: Step[] = [], position?: number): void {
    const { history, steps, plan: old } = this;
    const { length } = history;
    // There is only ever one summary, so one that came in the history goes too.
    const earlier = steps.findLast(({ start }) => splitSummary(at(history, start)))?.start ?? -1;
    const starts = new Set(kept.map(({ start }) => start));
    const live = steps.filter(
      ({ start }) =>
        (start >= end || starts.has(start)) && start > earlier && !isFolded(old, start),
    );
    const gaps = live
      .map((step, i) => ({ start: step.end, end: live[i + 1]?.start ?? length }))
      .filter((gap) => gap.start < gap.end);
    const run = live.findLast((step, i) => step.start <= end && live[i - 1]?.end !== step.start);
    const hasRun = run && !gaps.some((gap) => gap.start > run.start && gap.start <= end);
    const from = position ?? (hasRun ? run.start : end);
    // The task is never the first to follow the summary, where it would read as new.
    const folded =
      live.find(({ start }) => start >= from && !(start < end && old.task.includes(start)))
        ?.start ?? length;

    if (!this.hasFolded) this.reserved = this.budget.narrative + this.budget.record;
    const plan = {
      ...old,
      folded,
      kept: live.filter(({ start }) => start < folded && !old.task.includes(start)),
      gaps: gaps.filter(({ start }) => start > folded),
      summary: { narrative: '', record: EMPTY_RECORD, writtenAt: length },
    };
    this.plan = { ...plan, whole: plan.whole.filter((id) => !isFolded(plan, id)) };
    this.pin(this.budget.pins);
  }

  pin(tokens: number): void {
    this.plan = withPins(this.history, this.plan, this.#sentIds, tokens, this.meter);
  }

  /** Clips each message from `from` on to `tokens`. */
  clip(from: number, tokens = this.plan.clip.tokens): void {
    this.plan = { ...this.plan, clip: { ...this.plan.clip, from, tokens } };
  }

  /** Clips harder until `isEnough`, but not to less than `floor` tokens. */
  clipUntil(isEnough: () => boolean, floor: number): void {
    while (this.plan.clip.tokens > floor && !isEnough()) {
      this.clip(this.plan.clip.from, Math.max(floor, Math.floor(this.plan.clip.tokens * 0.75)));
    }
  }

  /** The messages that were sent before this compaction, oldest first. */
  get #sentIds(): number[] {
    const previous = this.input.prompt.plan;
    const live = liveSteps(this.history, previous).flatMap(indicesOf);
    return [...new Set([...previous.pinned, ...live])].sort((a, b) => a - b);
  }

  /** Keeps the newest attachments, within half of the limit, and always those of the last message. */
  #setMediaAside(): void {
    let left = MAX_MEDIA_BYTES / 2;
    const tooOld = this.steps
      .flatMap(indicesOf)
      .findLast(
        (id) => (left -= mediaBytesOf(at(this.history, id))) < 0 && id < this.history.length - 1,
      );
    this.plan = { ...this.plan, mediaFrom: Math.max(this.plan.mediaFrom, (tooOld ?? -1) + 1) };
  }
}
