import { splitSummary } from '../history/earlier-summary.js';
import { sourceOf, taskIndices } from '../history/sources.js';
import { at, indicesOf, lastReply, type History, type Step } from '../history/steps.js';
import type { Settings } from '../options.js';
import { stepPieces, type Source } from '../prompt/pieces.js';
import { isFolded, liveSteps, type Plan, type Selector } from '../prompt/plan.js';
import { Prompt } from '../prompt/prompt.js';
import { EMPTY_RECORD } from '../summary/record.js';
import type { Limits } from '../window/limits.js';
import type { Meter, Tools } from '../window/meter.js';
import { mediaFromOf } from './attachments.js';
import { budgetOf, sum, type Budget } from './budget.js';
import { withPins } from './pins.js';
import type { Item } from './usefulness.js';

export interface DraftInput {
  history: History;
  tools: Tools;
  settings: Settings;
  /** The prompt as it would be sent without this compaction. */
  prompt: Prompt;
  /** In our own tokens. */
  limits: Limits;
}

/** The next plan while it is being made: the moves that a strategy has, and their effect on the size. */
export class Draft implements Source {
  readonly history: History;
  readonly meter: Meter;
  readonly effectsOf: Source['effectsOf'];
  readonly memo: Source['memo'];
  readonly budget: Budget;
  plan: Plan;
  /** Room held for the summary, once there is a new one to write. */
  reserved = 0;
  #prompt: Prompt | undefined;

  /** Starts with nothing clipped but a task that cannot fit, and with answered nudges dropped. */
  constructor(
    readonly input: DraftInput,
    readonly select: Selector = liveSteps,
  ) {
    const { history, prompt } = input;
    const { length } = history;
    const task = taskIndices(history, prompt.plan.start);
    this.history = history;
    this.meter = prompt.meter;
    this.effectsOf = prompt.knowledge.effectsOf;
    this.memo = prompt.knowledge.memo;
    this.budget = budgetOf({ ...input, meter: prompt.meter, task });
    const { limit, taskClip } = this.budget;
    const { keepMessage } = input.settings;
    const keptNudges =
      keepMessage &&
      liveSteps(history, prompt.plan)
        .flatMap(indicesOf)
        .filter((id) => sourceOf(at(history, id)) === 'nudge' && keepMessage(at(history, id), id));
    this.plan = {
      ...prompt.plan,
      task,
      answered: Math.max(0, lastReply(history)),
      keptNudges,
      mediaFrom: mediaFromOf(history, prompt, select(history, prompt.plan)),
      clip: { from: length, before: length, tokens: limit, taskTokens: taskClip },
    };
  }

  get steps(): Step[] {
    return this.select(this.history, this.plan);
  }

  get prompt(): Prompt {
    if (this.#prompt?.plan !== this.plan) this.#prompt = new Prompt(this, this.steps);
    return this.#prompt;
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
    const before = liveSteps(this.history, this.input.prompt.plan);
    return before.filter(({ start }) => isFolded(this.plan, start));
  }

  stepsBefore(index: number): Step[] {
    return this.steps.filter(({ start }) => start < index);
  }

  /** What steps take as they would be sent, apart from the task, which is always there. */
  sizeOf(steps: Step[], plan = this.plan): number {
    const { history, meter, effectsOf, memo } = this;
    const source = { history, meter, effectsOf, memo, plan };
    const pieces = steps
      .filter(({ start }) => !plan.task.includes(start))
      .flatMap((step) => stepPieces(source, step, new Set()));
    return sum(pieces.map(({ message }) => meter.message(message)));
  }

  dropLineNumbers(): void {
    this.plan = { ...this.plan, unnumbered: this.history.length };
  }

  /** Makes stubs of the outputs before `end`, except those of `items`, which return if they had gone. */
  setAside(end: number, items: Item[]): void {
    const whole = [...new Set(items.flatMap(({ ids }) => ids))].sort((a, b) => a - b);
    const back = items.map(({ step }) => step).filter(({ start }) => isFolded(this.plan, start));
    const kept = [...new Set([...this.plan.kept, ...back])].sort((a, b) => a.start - b.start);
    this.plan = { ...this.plan, stubbed: end, whole, kept };
  }

  /** Folds the steps that start before `end`, except `spared`. The summary is written later. */
  fold(end: number, spared: Step[] = []): void {
    const { history, steps, plan: old } = this;
    // There is only ever one summary, so one that came in the history goes too.
    const earlier = steps.findLast(({ start }) => splitSummary(at(history, start)))?.end ?? 0;
    const folded = Math.max(end, earlier, old.folded);
    const stays = (id: number) => id >= end || spared.some(({ start }) => start === id);
    const kept = this.stepsBefore(folded).filter(
      ({ start }) => start >= earlier && stays(start) && !old.task.includes(start),
    );
    if (!this.hasFolded) this.reserved = this.budget.narrative + this.budget.record;
    const summary = { narrative: '', record: EMPTY_RECORD, writtenAt: history.length };
    const plan = { ...old, folded, kept, summary };
    this.plan = { ...plan, whole: plan.whole.filter((id) => !isFolded(plan, id)) };
    this.pin(this.budget.pins);
  }

  /** Keeps the user's folded messages, within `tokens`. */
  pin(tokens: number): void {
    const { history, input } = this;
    const sent = liveSteps(history, input.prompt.plan).flatMap(indicesOf);
    const candidates = [...new Set([...input.prompt.plan.pinned, ...sent])].sort((a, b) => a - b);
    this.plan = withPins(history, this.plan, candidates, tokens, this.meter);
  }

  /** Clips each message from `from` on to `tokens`, and then harder until `isEnough`, down to `floor`. */
  clip(from: number, tokens: number, floor: number, isEnough: () => boolean): void {
    for (; ; tokens = Math.max(floor, Math.floor(tokens * 0.75))) {
      this.plan = { ...this.plan, clip: { ...this.plan.clip, from, tokens } };
      if (tokens <= floor || isEnough()) return;
    }
  }
}
