import { splitSummary } from '../history/earlier-summary.js';
import { taskIndices } from '../history/sources.js';
import { at, indicesOf, lastReply, type History, type Step } from '../history/steps.js';
import { mediaBytesOf } from '../history/text.js';
import { stepPieces } from '../prompt/pieces.js';
import { isFolded, liveSteps, type Plan } from '../prompt/plan.js';
import { Prompt } from '../prompt/prompt.js';
import { EMPTY_RECORD } from '../summary/record.js';
import type { Limits } from '../window/limits.js';
import type { Meter, Tools } from '../window/meter.js';
import { budgetOf, sum, type Budget } from './budget.js';
import { withPins } from './pins.js';

/** Servers limit a request's bytes too. Over this, old attachments go whatever they count. */
export const MAX_MEDIA_BYTES = 16_000_000;

export interface DraftInput {
  history: History;
  tools: Tools;
  /** The prompt as it would be sent without this compaction. */
  prompt: Prompt;
  /** In our own tokens. */
  limits: Limits;
  isCritical: boolean;
  /** The steps that the strategy sends. */
  select: (history: History, plan: Plan) => Step[];
}

/** The next plan while it is being made: the moves that a strategy has, and their effect on the size. */
export class Draft {
  readonly history: History;
  readonly meter: Meter;
  readonly budget: Budget;
  plan: Plan;
  /** Room held for the summary, once there is a new one to write. */
  reserved = 0;

  /** Starts with the cheapest step: oversized messages are clipped and answered nudges dropped. */
  constructor(readonly input: DraftInput) {
    const { history, prompt } = input;
    const task = taskIndices(history);
    this.history = history;
    this.meter = prompt.meter;
    this.budget = budgetOf({ ...input, meter: prompt.meter, task });
    const { clip, taskClip } = this.budget;
    this.plan = {
      ...prompt.plan,
      task,
      answered: Math.max(0, lastReply(history)),
      clip: { before: history.length, tokens: clip, taskTokens: taskClip },
    };
    if (prompt.mediaBytes > MAX_MEDIA_BYTES) this.#setMediaAside();
  }

  get steps(): Step[] {
    return this.input.select(this.history, this.plan);
  }

  get prompt(): Prompt {
    return new Prompt(this.history, this.plan, this.meter, this.steps);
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

  stepsBefore(index: number): Step[] {
    return this.steps.filter(({ start }) => start < index);
  }

  /** What steps take as they would be sent now, apart from the task, which is always there. */
  sizeOf(steps: Step[]): number {
    const pieces = steps
      .filter(({ start }) => !this.plan.task.includes(start))
      .flatMap((step) => stepPieces(this, step, new Set()));
    return sum(pieces.map(({ message }) => this.meter.message(message)));
  }

  /** As many of the last of `steps` as fit in `tokens`. */
  lastWithin(steps: Step[], tokens: number): Step[] {
    return steps.slice(steps.findLastIndex((step) => (tokens -= this.sizeOf([step])) < 0) + 1);
  }

  setAside(before: number): void {
    const { stubbed, mediaFrom } = this.plan;
    this.plan = {
      ...this.plan,
      stubbed: Math.max(stubbed, before),
      mediaFrom: Math.max(mediaFrom, before),
    };
  }

  /** Folds the steps that start before `end`, except `kept`. The summary is written later. */
  fold(end: number, kept: Step[] = []): void {
    const { history, steps } = this;
    const { length } = history;
    // There is only ever one summary, so one that came in the history goes too.
    const earlier = steps.findLast(({ start }) => splitSummary(at(history, start)))?.start ?? -1;
    const later = steps.filter(({ start }) => start >= end);
    const live = [...kept, ...later].filter(
      ({ start }) => start > earlier && !isFolded(this.plan, start),
    );
    const folded = live[0]?.start ?? length;
    const gaps = live
      .map((step, i) => ({ start: step.end, end: live[i + 1]?.start ?? length }))
      .filter((gap) => gap.start < gap.end);

    if (!this.hasFolded) this.reserved = this.budget.narrative + this.budget.record;
    const summary = { narrative: '', record: EMPTY_RECORD, writtenAt: length };
    const plan = { ...this.plan, folded, gaps, summary };
    const hints = Object.entries(plan.hints).filter(([id]) => !isFolded(plan, Number(id)));
    this.plan = { ...plan, hints: Object.fromEntries(hints) };
    this.pin(this.budget.pins);
  }

  pin(tokens: number): void {
    const previous = this.input.prompt.plan;
    const live = liveSteps(this.history, previous).flatMap(indicesOf);
    const candidates = [...new Set([...previous.pinned, ...live])].sort((a, b) => a - b);
    this.plan = withPins(this.history, this.plan, candidates, tokens, this.meter);
  }

  /** Clips every message harder until `isEnough`, but not to less than `floor` tokens. */
  clipUntil(isEnough: () => boolean, floor: number): void {
    while (this.plan.clip.tokens > floor && !isEnough()) {
      const tokens = Math.max(floor, Math.floor(this.plan.clip.tokens * 0.75));
      this.plan = { ...this.plan, clip: { ...this.plan.clip, tokens } };
    }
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
