import { Snapshot } from '../history/snapshot.js';
import {
  at,
  indicesOf,
  isResult,
  stepsBetween,
  systemLength,
  type History,
  type Step,
} from '../history/steps.js';
import { mediaBytesOf } from '../history/text.js';
import type { Message } from '../messages.js';
import { summaryText } from '../summary/summary-text.js';
import type { Measure, Meter, Tools } from '../window/meter.js';
import {
  canJoin,
  joined,
  LEFT_OUT,
  note,
  openingPieces,
  stepPieces,
  type Kind,
  type Knowledge,
  type Piece,
  type Source,
} from './pieces.js';
import { liveSteps, type Plan } from './plan.js';

const media: Measure = { message: mediaBytesOf, overhead: () => 0 };

/**
 * A history as a plan presents it. It follows the history as that grows, so a step costs the work
 * for its own messages and a glance at the others.
 */
export class Prompt {
  readonly plan: Plan;
  readonly meter: Meter;
  readonly knowledge: Knowledge;
  /** As the model reads it. */
  readonly summary: string | undefined;
  readonly #messages: Message[] = [];
  /** What each message was joined from. */
  readonly #pieces: Piece[][] = [];
  /** By each measure, the size of the first n messages. */
  readonly #totals = new Map<Measure, number[]>();
  readonly #read: { index: number; snapshot: Snapshot }[] = [];
  readonly #usedIds = new Set<string>();
  readonly #system: Message | undefined;
  #length = 0;

  constructor(source: Source, steps = liveSteps(source.history, source.plan)) {
    const { history, plan, effectsOf, memo } = source;
    this.plan = plan;
    this.meter = source.meter;
    this.knowledge = { effectsOf, memo };
    const system = indicesOf({ start: 0, end: systemLength(history) });
    this.#system = system.length > 0 ? history[0] : undefined;
    const kept = steps.filter(({ start }) => start < plan.folded);
    this.#remember(history, [...system, ...plan.pinned, ...kept.flatMap(indicesOf)]);
    for (const id of system) this.#push({ kind: 'system', message: at(history, id), step: -1 });
    const later = steps.filter(({ start }) => start >= plan.folded);
    if (plan.summary) {
      const { writtenAt } = plan.summary;
      const older = later.filter(
        ({ start }) => start < writtenAt && history[start]?.role === 'assistant',
      );
      this.summary = summaryText(plan.summary, plan, older.length);
      for (const piece of openingPieces(source, kept, this.summary, this.#usedIds))
        this.#push(piece);
    }
    this.#append(history, later);
  }

  /** Takes in the messages that were appended. False if the history changed in any other way. */
  follow(history: History): boolean {
    if (history.length < this.#length || this.#length <= systemLength(history)) return false;
    if (!this.#read.every(({ index, snapshot }) => snapshot.matches(history[index]))) return false;
    const steps = stepsBetween(history, this.#length, history.length);
    // A result that comes late belongs to a step that is already in the prompt.
    if (steps.some(({ start }) => isResult(at(history, start)))) return false;
    this.#append(history, steps);
    return true;
  }

  /** The messages, up to those of the step that starts at `before`. */
  messages(before = Infinity): Message[] {
    return this.#messages.slice(0, this.#countBefore(before));
  }

  size(measure: Measure, tools: Tools, before = Infinity): number {
    const total = this.#totalsBy(measure)[this.#countBefore(before)] ?? 0;
    return total + measure.overhead(tools, this.#system);
  }

  get mediaBytes(): number {
    return this.size(media, undefined);
  }

  /** The size of each kind of piece. With the overhead, they add up to `size`. */
  sizeByKind(measure: Measure): Record<Kind, number> {
    const sizes = { system: 0, task: 0, summary: 0, stubs: 0, recent: 0 };
    const totals = this.#totalsBy(measure);
    this.#pieces.forEach((pieces, i) => {
      const size = (totals[i + 1] ?? 0) - (totals[i] ?? 0);
      const weightOf = ({ message }: Piece) => (pieces.length > 1 ? measure.message(message) : 1);
      const weight = pieces.reduce((sum, piece) => sum + weightOf(piece), 0);
      for (const piece of pieces) sizes[piece.kind] += (size * weightOf(piece)) / weight;
    });
    return sizes;
  }

  #countBefore(before: number): number {
    let count = this.#pieces.findLastIndex(([first]) => first && first.step < before) + 1;
    // A later reply may have been joined to the last one, and its calls need their results.
    while (this.#messages[count]?.role === 'tool') count++;
    return count;
  }

  #totalsBy(measure: Measure): number[] {
    const totals = this.#totals.get(measure) ?? [0];
    this.#totals.set(measure, totals);
    for (const message of this.#messages.slice(totals.length - 1)) {
      totals.push((totals.at(-1) ?? 0) + measure.message(message));
    }
    return totals;
  }

  #append(history: History, steps: Step[]): void {
    const source = { ...this.knowledge, history, plan: this.plan, meter: this.meter };
    for (const step of steps) {
      this.#remember(history, indicesOf(step));
      for (const piece of stepPieces(source, step, this.#usedIds)) {
        this.#keepUserFirst(piece);
        this.#push(piece);
      }
    }
    this.#length = history.length;
  }

  /** Some servers refuse a conversation that the user does not open, so leaving out must not make one. */
  #keepUserFirst({ message, step }: Piece): void {
    const isFirst = (this.#pieces.at(-1)?.[0]?.kind ?? 'system') === 'system';
    if (isFirst && message.role !== 'user' && step > this.#messages.length) {
      this.#push(note('user', LEFT_OUT));
    }
  }

  #remember(history: History, indices: number[]): void {
    for (const index of indices) {
      this.#read.push({ index, snapshot: new Snapshot(at(history, index)) });
    }
  }

  #push(piece: Piece): void {
    const last = this.#messages.at(-1);
    if (!last || !canJoin(last, piece.message)) {
      this.#messages.push(piece.message);
      this.#pieces.push([piece]);
      return;
    }
    this.#messages[this.#messages.length - 1] = joined(last, piece.message);
    this.#pieces.at(-1)?.push(piece);
    for (const totals of this.#totals.values()) totals.splice(this.#messages.length);
  }
}
