import type {
  AfterDecision,
  BeforeDecision,
  DoomLoopDetector,
  LoopGuard,
  LoopVerdict,
  ToolCall,
  ToolResult,
} from '@longhaul/loopguard';
import type { Session } from '../session/session.js';

export const isAlarm = ({ status }: LoopVerdict) => status === 'likely' || status === 'confirmed';

/** The loop guard on a session's account: its verdicts are published, and its state is saved. */
export class Guard {
  readonly detector: DoomLoopDetector;
  #alarmed = false;

  constructor(
    private readonly session: Session,
    private readonly guard: LoopGuard,
  ) {
    this.detector = guard.detector;
  }

  async before(call: ToolCall, signal: AbortSignal): Promise<BeforeDecision> {
    return this.#keepAnswers(await this.guard.beforeToolExecution(call, { signal }));
  }

  async after(call: ToolCall, result: ToolResult, signal: AbortSignal): Promise<AfterDecision> {
    return this.#keepAnswers(await this.guard.afterToolExecution(call, result, { signal }));
  }

  /** Counts a loop once, however long it goes on. */
  report(verdict: LoopVerdict, callId?: string): void {
    if (isAlarm(verdict) && !this.#alarmed) this.session.count({ loops: 1 });
    this.#alarmed = isAlarm(verdict);
    const { status, kind } = verdict;
    if (status === 'none' || kind === null) return;
    const { step } = this.session.state;
    this.session.record({ type: 'loop.detected', step, callId, ...verdict, status, kind });
  }

  save(): void {
    this.session.record({ type: 'guard.saved', state: this.guard.toJSON() });
  }

  endRun(): void {
    this.#alarmed = false;
    this.save();
  }

  /** At once, as a run that is killed never reaches the save at its end. */
  #keepAnswers<Decision>(decision: Decision): Decision {
    if (this.session.state.hasUnsavedAnswer) this.save();
    return decision;
  }
}
