import { assertCall, type ToolCall, type ToolResult } from '../call.js';
import { DoomLoopDetector } from '../detector/detector.js';
import { noLoop } from '../detector/verdict.js';
import { asNote } from '../note.js';
import type { PermissionManager } from '../permissions/manager.js';
import type { PermissionPromptHandler } from '../prompt/handler.js';
import type { AfterDecision, BeforeDecision, Skip, Stop } from './decision.js';
import { LoopPolicy, type Ruling } from './loop-policy.js';
import * as say from './messages.js';
import { askPermission, byRules, type Permit } from './permission-policy.js';
import { Questions } from './questions.js';
import {
  parseGuardState,
  type GuardState,
  type LoopPromptMemory,
  type StoredGuard,
} from './state.js';

export interface LoopGuardOptions {
  detector?: DoomLoopDetector | undefined;
  /** Without a manager, every call is permitted. */
  permissions?: PermissionManager | undefined;
  /** Without a handler, nobody is asked and nothing waits. */
  prompt?: PermissionPromptHandler | undefined;
  /** If false, the handler is asked about permissions alone. Default true. */
  promptForLoops?: boolean | undefined;
  /** The least time between questions about a likely loop. Default 5000. */
  cooldownMs?: number | undefined;
  /** The clock, in milliseconds. Default `Date.now`. */
  now?: (() => number) | undefined;
  /** From `toJSON()`. It is restored into the detector and the manager, given or not. */
  state?: GuardState | undefined;
}

interface CallOptions {
  signal?: AbortSignal | undefined;
}

/** Decides whether each tool call of one conversation goes ahead. */
export class LoopGuard {
  readonly detector: DoomLoopDetector;
  readonly #permissions: PermissionManager | undefined;
  readonly #questions: Questions | undefined;
  readonly #loops: LoopPolicy;
  readonly #prompts: LoopPromptMemory;

  constructor(options: LoopGuardOptions = {}) {
    const {
      permissions,
      prompt,
      promptForLoops = true,
      cooldownMs = 5000,
      now = Date.now,
    } = options;
    if (!(cooldownMs >= 0))
      throw new RangeError(`cooldownMs must be 0 or more, not ${cooldownMs}.`);
    const stored = options.state === undefined ? undefined : parseGuardState(options.state);
    this.detector = options.detector ?? new DoomLoopDetector();
    if (stored) this.detector.restore(stored.detector);
    if (stored?.permissions) permissions?.restore(stored.permissions);

    this.#permissions = permissions;
    this.#questions = prompt && new Questions(prompt);
    this.#prompts = stored?.prompts ?? { askedAt: null, denied: false };
    this.#loops = new LoopPolicy({
      detector: this.detector,
      questions: promptForLoops ? this.#questions : undefined,
      cooldownMs,
      now,
      memory: this.#prompts,
    });
  }

  /** Run the call only on `proceed`. The guard itself records a call that it turns down. */
  async beforeToolExecution(call: ToolCall, { signal }: CallOptions = {}): Promise<BeforeDecision> {
    assertCall(call);
    if (signal?.aborted) return aborted();
    const rules = this.#permissions?.check(call);
    let permit: Permit = rules ? byRules(rules) : { action: 'allow', message: '' };
    const mayAsk = rules?.action === 'ask' && this.#questions;
    if (permit.action === 'deny' && !mayAsk) return this.#deny(call, permit.message, signal);

    // Loops come first, so that nobody is asked to permit a call that is then skipped.
    const ruling = await this.#loops.before(call, signal);
    if (signal?.aborted) return aborted();
    const { verdict, said } = ruling;
    if (ruling.action !== 'pass') {
      this.detector.recordSkipped(call);
      const message = say.skipped(verdict, said);
      return stopFor(ruling) ?? { decision: 'skip', cause: 'loop', message, verdict };
    }

    if (mayAsk && this.#permissions) {
      permit = await askPermission(call, this.#permissions, mayAsk, signal);
      if (signal?.aborted) return aborted();
    }
    if (permit.action === 'stop') {
      return { decision: 'stop', cause: 'user', message: say.stoppedByUser(permit.said), verdict };
    }
    if (permit.action === 'deny') return this.#deny(call, permit.message, signal);
    const words = `${say.userSaid(said)}\n${permit.message}`.trim();
    return { decision: 'proceed', message: words && asNote(words), verdict };
  }

  /** Call it for each call that ran, failed or not, and append `message` to the result. */
  async afterToolExecution(
    call: ToolCall,
    result: ToolResult,
    { signal }: CallOptions = {},
  ): Promise<AfterDecision> {
    const ruling = await this.#loops.after(call, this.detector.record(call, result), signal);
    const { verdict, said } = ruling;
    return stopFor(ruling) ?? { decision: 'proceed', message: say.warning(verdict, said), verdict };
  }

  toJSON(): GuardState {
    const state: StoredGuard = {
      version: 1,
      detector: this.detector.toJSON(),
      ...(this.#permissions && { permissions: this.#permissions.toJSON() }),
      prompts: { ...this.#prompts },
    };
    return state;
  }

  /** A denial is the call's result, so a model that keeps trying meets the same rules as any loop. */
  async #deny(call: ToolCall, denial: string, signal?: AbortSignal): Promise<Skip | Stop> {
    const result = { output: denial, isError: true };
    const after = await this.afterToolExecution(call, result, { signal });
    const message = `${denial}\n${after.message}`.trim();
    if (after.decision === 'stop') return { ...after, message };
    return { decision: 'skip', cause: 'denied', message, verdict: after.verdict };
  }
}

function stopFor({ action, verdict, said }: Ruling): Stop | undefined {
  if (action === 'stop-loop') {
    return { decision: 'stop', cause: 'loop', message: say.stoppedForLoop(verdict), verdict };
  }
  if (action !== 'stop-user') return undefined;
  return { decision: 'stop', cause: 'user', message: say.stoppedByUser(said), verdict };
}

function aborted(): Skip {
  return { decision: 'skip', cause: 'aborted', message: say.ABORTED, verdict: noLoop() };
}
