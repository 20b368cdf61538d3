import { assertCall, readResult, type ToolCall, type ToolResult } from '../call.js';
import { assess } from './allowance.js';
import { countTurns, describe, isRepeat, toAttempt, type Attempt } from './attempt.js';
import { callKey, fingerprint, type Fingerprint, type ToolPolicy } from './fingerprint/index.js';
import { namesIn } from './fingerprint/words.js';
import { wholeNumber, type DetectorOptions } from './options.js';
import { RULES } from './rules/index.js';
import type { Finding } from './rules/rule.js';
import {
  emptyMemory,
  restoreMemory,
  storeMemory,
  type DetectorState,
  type Memory,
} from './state.js';
import { judgeReply, judgeStream } from './text/index.js';
import { isBareContinue, requestedRepeats } from './user-message.js';
import { confirmedAt, noLoop, STATUSES, type LoopVerdict } from './verdict.js';
import { visit } from './world.js';

const EVIDENCE_LINES = 6;
const MAX_DISMISSED = 128;

export interface RecentCall {
  tool: string;
  /** The start of the arguments and of the result, each on one line. */
  args: string;
  output: string;
  isError: boolean;
  skipped: boolean;
}

/** Watches one conversation for lack of progress. It never reads the clock, prints or stops anything. */
export class DoomLoopDetector {
  readonly #threshold: number;
  readonly #windowSize: number;
  readonly #tools: ReadonlyMap<string, ToolPolicy>;
  /** What each verdict was about, for `dismiss`. */
  readonly #findings = new WeakMap<LoopVerdict, Finding>();
  #memory: Memory;

  constructor({ threshold = 3, windowSize = 10, tools = {}, state }: DetectorOptions = {}) {
    this.#threshold = wholeNumber('threshold', threshold, 1000);
    this.#windowSize = wholeNumber('windowSize', windowSize, 10_000);
    this.#tools = new Map(Object.entries(tools));
    this.#memory = state === undefined ? emptyMemory() : restoreMemory(state);
  }

  /** The verdict that this call would get if it went as it did last time. Changes nothing. */
  check(call: ToolCall): LoopVerdict {
    const expected = this.#expect(call);
    if (!expected) return noLoop();
    // The way out stays open: only a call that is already part of a loop is held to account for it.
    // A wait always runs, since one that is skipped lets no time pass.
    return this.#judge(
      [...this.#memory.history, expected],
      ({ kind, attempts }) =>
        kind !== 'long-wait' &&
        attempts.some((attempt) => attempt !== expected && attempt.call === expected.call),
    );
  }

  record(call: ToolCall, result: ToolResult): LoopVerdict {
    assertCall(call);
    const read = readResult(result);
    this.#memory.replies = [];
    const policy = this.#tools.get(call.tool);
    if (policy?.exempt) return noLoop();
    const print = fingerprint(call, read, policy);
    return this.#append(call, this.#place(call, print, visit(this.#memory.worlds, read.world)));
  }

  /** Counts a call that was not run, because of what `check` said, as one more fruitless try. */
  recordSkipped(call: ToolCall): LoopVerdict {
    this.#memory.replies = [];
    const expected = this.#expect(call);
    return expected ? this.#append(call, expected) : noLoop();
  }

  /** Judges a reply or reasoning. With `partial`, pass a stream's text so far; nothing is stored. */
  recordText(text: string, { partial = false }: { partial?: boolean } = {}): LoopVerdict {
    if (!text) return noLoop();
    if (partial) return judgeStream(text, this.#threshold);
    const { replies } = this.#memory;
    const { key, verdict } = judgeReply(text, replies, this.#threshold);
    this.#memory.replies = [...replies, key].slice(-this.#capacity);
    return verdict;
  }

  /** A real message starts afresh. A bare "continue" does not. */
  recordUserMessage(text: string): void {
    this.#memory.step = null;
    if (isBareContinue(text)) return;
    const { dismissed } = this.#memory;
    const [requested, names] = [requestedRepeats(text), namesIn(text)];
    this.#memory = { ...emptyMemory(), dismissed, requested, names };
  }

  /** The model has lost sight of earlier results, so it may fetch each of them once more. */
  recordCompaction(): void {
    for (const attempt of this.#memory.history) attempt.forgotten = true;
  }

  /** Stops reporting the loop of calls behind a verdict of this detector. Others are still caught. */
  dismiss(verdict: LoopVerdict): void {
    const finding = this.#findings.get(verdict);
    if (!finding) return;
    const keys = finding.attempts.map(({ call }) => call).concat(finding.key ?? []);
    this.#memory.dismissed = [...new Set([...this.#memory.dismissed, ...keys])].slice(
      -MAX_DISMISSED,
    );
  }

  reset(): void {
    this.#memory = emptyMemory();
  }

  resetForTool(tool: string): void {
    this.#memory.history = this.#memory.history.filter((attempt) => attempt.tool !== tool);
  }

  /** The calls in the window, oldest first. */
  recentCalls(): RecentCall[] {
    return this.#memory.history.slice(-this.#windowSize).map((attempt) => {
      const { tool, asked, got, outcome, skipped } = attempt;
      return { tool, args: asked, output: got, isError: outcome === 'error', skipped };
    });
  }

  toJSON(): DetectorState {
    return storeMemory(this.#memory);
  }

  /** Replaces all that the detector remembers. Its options stay. */
  restore(state: DetectorState): void {
    this.#memory = restoreMemory(state);
  }

  /** Enough calls for the most patient rule to reach `confirmed`. */
  get #capacity(): number {
    return Math.max(8 * confirmedAt(this.#threshold), this.#windowSize);
  }

  #place({ step }: ToolCall, print: Fingerprint, visit = 0): Attempt {
    const { history, step: latest } = this.#memory;
    const parallel = latest !== null && step === latest;
    const turn = (history.at(-1)?.turn ?? 0) + (parallel ? 0 : 1);
    return toAttempt(print, { turn, visit }, history);
  }

  /** The call with its last result, unless something has happened since that could change it. */
  #expect(call: ToolCall): Attempt | undefined {
    assertCall(call);
    const key = callKey(call, this.#tools.get(call.tool));
    const previous = this.#memory.history.findLast((a) => a.call === key || a.progress);
    if (previous?.call !== key) return undefined;
    return Object.assign(this.#place(call, { ...previous }), { skipped: true });
  }

  #append({ step }: ToolCall, attempt: Attempt): LoopVerdict {
    const memory = this.#memory;
    const { history } = memory;
    memory.step = step !== undefined && Number.isFinite(step) ? step : null;
    // Copies within one step are one try, and must not crowd out the history.
    const twin = history.findIndex((a) => a.turn === attempt.turn && isRepeat(a, attempt));
    if (twin >= 0 && attempt.visit === 0) return this.#judge(history.slice(0, twin + 1));
    history.push(attempt);
    while (this.#isOverfull()) history.shift();
    return this.#judge(history);
  }

  /** Wide parallel steps get more room, so that enough turns stay in view. */
  #isOverfull(): boolean {
    const { history } = this.#memory;
    if (history.length <= this.#capacity) return false;
    const enoughTurns = countTurns(history) > 2 * confirmedAt(this.#threshold);
    return enoughTurns || history.length > 5 * this.#capacity;
  }

  #judge(history: Attempt[], applies: (finding: Finding) => boolean = () => true): LoopVerdict {
    const { dismissed, requested, names } = this.#memory;
    const last = history.at(-1);
    let verdict = noLoop();
    if (!last || dismissed.includes(last.call)) return verdict;

    const lastNewState = history.findLastIndex((attempt) => attempt.visit === 1);
    const unmoved = lastNewState > 0 ? history.slice(lastNewState) : history;
    const scene = { history, unmoved, last, names, windowSize: this.#windowSize };
    for (const rule of RULES) {
      const found = rule(scene);
      if (!found || (found.key && dismissed.includes(found.key))) continue;
      const { finding, status } = assess(found, scene, { threshold: this.#threshold, requested });
      if (STATUSES.indexOf(status) <= STATUSES.indexOf(verdict.status) || !applies(finding))
        continue;
      const { kind, count, message, attempts } = finding;
      verdict = {
        status,
        kind,
        count,
        message,
        evidence: attempts.slice(-EVIDENCE_LINES).map(describe),
      };
      this.#findings.set(verdict, finding);
    }
    return verdict;
  }
}
