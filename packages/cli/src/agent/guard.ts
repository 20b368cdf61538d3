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
import type { Effects } from '../tools/tool.js';
import type { Fingerprint } from '../workspace/fingerprint.js';

/** The guard hands the same object on with a question, which thus knows the call's id. */
export type GuardedCall = ToolCall & { id?: string };

export const isAlarm = ({ status }: LoopVerdict) => status === 'likely' || status === 'confirmed';

/** The loop guard on a session's account: its verdicts are published, and its state is saved. */
export class Guard {
  readonly detector: DoomLoopDetector;
  #alarmed = false;
  /** The latest result or the call after it looks like part of a loop. */
  #isInDoubt = false;

  constructor(
    private readonly session: Session,
    private readonly guard: LoopGuard,
    private readonly files: Fingerprint,
  ) {
    this.detector = guard.detector;
  }

  async before(call: ToolCall, signal: AbortSignal): Promise<BeforeDecision> {
    const decision = await this.guard.beforeToolExecution(call, { signal });
    this.#isInDoubt ||= decision.verdict.status !== 'none';
    return this.#keepAnswers(decision);
  }

  /** `tool` is what ran, if anything did. In doubt, the files are looked at whatever that costs. */
  async after(
    call: ToolCall,
    tool: Effects | undefined,
    result: ToolResult,
    signal: AbortSignal,
  ): Promise<AfterDecision> {
    const mayHaveMoved = tool && tool.access !== 'read';
    const world = mayHaveMoved ? this.files.take({ insist: this.#isInDoubt }) : undefined;
    const decision = await this.guard.afterToolExecution(call, { ...result, world }, { signal });
    this.#isInDoubt = decision.verdict.status !== 'none';
    return this.#keepAnswers(decision);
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
