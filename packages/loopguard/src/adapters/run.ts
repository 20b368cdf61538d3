import type { ToolCall, ToolResult } from '../call.js';
import { isAlarm } from '../detector/verdict.js';
import type { Stop } from '../guard/decision.js';
import { LoopGuard } from '../guard/loop-guard.js';
import { isSkip } from '../guard/messages.js';

export interface AdapterOptions<Context> {
  /**
   * A guard serves one conversation. A function is asked for one at the first tool call of each run.
   * By default every run gets a new `LoopGuard`.
   */
  guard?: LoopGuard | ((context: Context) => LoopGuard) | undefined;
  /** Told why, when the guard ends a run. */
  onStop?: ((stop: Stop, context: Context) => void) | undefined;
}

/** A call in a framework's messages, with the result that the model was given. */
export type PastCall = ToolCall & ToolResult;

/** More calls than this have left the detector's history in any case. */
const MAX_REPLAYED = 240;

/** One run of a framework's agent loop, from the user's message to the last step. */
export class Run<Context> {
  readonly guard: LoopGuard;
  readonly #report: (stop: Stop) => void;
  #stop: Stop | undefined;

  constructor({ guard, onStop }: AdapterOptions<Context>, context: Context) {
    this.guard = (typeof guard === 'function' ? guard(context) : guard) ?? new LoopGuard();
    this.#report = (stop) => onStop?.(stop, context);
  }

  /**
   * A framework starts anew after each approval, and perhaps in another process. A guard that has
   * seen nothing yet is told what the user last said, and of the calls since.
   */
  catchUp(request: string | undefined, past: readonly PastCall[]): void {
    const { detector } = this.guard;
    if (detector.recentCalls().length > 0) return;
    if (request !== undefined) detector.recordUserMessage(request);
    for (const call of past.slice(-MAX_REPLAYED)) {
      if (typeof call.output === 'string' && isSkip(call.output)) detector.recordSkipped(call);
      else detector.record(call, call);
    }
  }

  /** Whether the call would continue a loop, or a run that is ending. Changes nothing. */
  objectsTo(call: ToolCall): boolean {
    return this.#stop !== undefined || isAlarm(this.guard.detector.check(call));
  }

  /** Whether the call may run. If not, `message` is its result; if so, a note for its result. */
  async before(call: ToolCall, signal?: AbortSignal): Promise<{ go: boolean; message: string }> {
    const decided = this.#stop ?? (await this.guard.beforeToolExecution(call, { signal }));
    if (decided.decision === 'stop') this.#end(decided);
    return { go: decided.decision === 'proceed', message: decided.message };
  }

  /** A note for the result, or nothing. */
  async after(call: ToolCall, result: ToolResult, signal?: AbortSignal): Promise<string> {
    const decided = await this.guard.afterToolExecution(call, result, { signal });
    if (decided.decision === 'stop') this.#end(decided);
    return decided.message;
  }

  /** The reason to end the run, given once, at the end of the step in which it arose. */
  takeStop(): Stop | undefined {
    const stop = this.#stop;
    this.#stop = undefined;
    return stop;
  }

  /** Reported at once, since a step that waits for an approval never reaches its end. */
  #end(stop: Stop): void {
    if (this.#stop) return;
    this.#stop = stop;
    this.#report(stop);
  }
}

/** A count would start again in another process, and could merge with a restored guard's last step. */
export const newStep = (): number => Math.random();

export const paragraphs = (...parts: string[]): string => parts.filter(Boolean).join('\n\n');
