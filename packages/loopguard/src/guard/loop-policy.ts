import type { ToolCall } from '../call.js';
import type { DoomLoopDetector } from '../detector/detector.js';
import { callKey } from '../detector/fingerprint/index.js';
import { isAlarm, type LoopVerdict } from '../detector/verdict.js';
import type { PermissionAnswer, PermissionRequest } from '../prompt/handler.js';
import type { Questions } from './questions.js';
import type { LoopPromptMemory } from './state.js';

export interface Ruling {
  /** `object` skips a call that has not run yet, and warns about one that has. */
  action: 'pass' | 'object' | 'stop-loop' | 'stop-user';
  verdict: LoopVerdict;
  /** The user's own words. */
  said?: string | undefined;
}

interface Options {
  detector: DoomLoopDetector;
  /** Absent if nobody is to be asked about loops. */
  questions: Questions | undefined;
  cooldownMs: number;
  now: () => number;
  memory: LoopPromptMemory;
}

const MAX_ALLOWED = 64;

/** What to do about an alarm: ask if possible, and otherwise object or stop. */
export class LoopPolicy {
  readonly #options: Options;
  /** Calls that the user let through, with their step, so that one try costs one question. */
  readonly #allowed = new Map<number, number | undefined>();

  constructor(options: Options) {
    this.#options = options;
  }

  async before(call: ToolCall, signal?: AbortSignal): Promise<Ruling> {
    if (this.#allowed.size > 0) {
      const key = callKey(call);
      const sameStep = call.step !== undefined && this.#allowed.get(key) === call.step;
      if (!sameStep) this.#allowed.delete(key);
    }
    return this.#rule(call, () => this.#options.detector.check(call), signal);
  }

  async after(call: ToolCall, verdict: LoopVerdict, signal?: AbortSignal): Promise<Ruling> {
    if (!isAlarm(verdict)) this.#options.memory.denied = false;
    return this.#rule(call, () => verdict, signal);
  }

  async #rule(call: ToolCall, judge: () => LoopVerdict, signal?: AbortSignal): Promise<Ruling> {
    const { questions, memory, now } = this.#options;
    let verdict = judge();
    const passes = () => !isAlarm(verdict) || this.#allowed.has(callKey(call));
    if (passes()) return { action: 'pass', verdict };
    if (!questions) return unattended(verdict);

    const request = (): PermissionRequest | undefined => {
      verdict = judge();
      if (passes() || (verdict.status === 'likely' && this.#isCoolingDown())) return undefined;
      const { message: reason, evidence } = verdict;
      return { kind: 'loop', call, reason, patterns: [], evidence };
    };
    const settle = (answer?: PermissionAnswer): Ruling => {
      if (!answer) return passes() ? { action: 'pass', verdict } : unattended(verdict);
      memory.askedAt = now();
      return { action: this.#obey(answer, call, verdict), verdict, said: answer.message };
    };
    return questions.ask(request, settle, signal);
  }

  #obey({ choice }: PermissionAnswer, call: ToolCall, verdict: LoopVerdict) {
    const { detector, memory } = this.#options;
    if (choice === 'stop') return 'stop-user';
    if (choice === 'allow' || choice === 'always' || choice === 'continue') {
      if (choice !== 'allow') detector.dismiss(verdict);
      if (this.#allowed.size >= MAX_ALLOWED) this.#allowed.clear();
      this.#allowed.set(callKey(call), call.step);
      memory.denied = false;
      return 'pass';
    }
    if (verdict.status !== 'confirmed') return 'object';
    // A handler with no terminal denies everything, and that must not keep a loop alive.
    if (memory.denied) return 'stop-loop';
    memory.denied = true;
    return 'object';
  }

  #isCoolingDown(): boolean {
    const { memory, now, cooldownMs } = this.#options;
    return memory.askedAt !== null && Math.abs(now() - memory.askedAt) < cooldownMs;
  }
}

function unattended(verdict: LoopVerdict): Ruling {
  return { action: verdict.status === 'confirmed' ? 'stop-loop' : 'object', verdict };
}
