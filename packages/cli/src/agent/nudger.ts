import { randomUUID } from 'node:crypto';
import type { Stop } from '../session/state.js';
import { changedFiles } from '../workspace/snapshot.js';
import { halted, type Ending } from './ending.js';
import type { Parts } from './parts.js';
import { runOwnCommand } from './tool-events.js';

const MAX_NUDGES = 3;
const CHECK_TAIL_CHARACTERS = 3000;

const UNFINISHED = {
  empty: 'Your reply was empty. Go on with the task, or say what you did and what is left.',
  length:
    'Your reply hit the output limit. Any call that it cut off was dropped. Go on, in smaller pieces.',
  repetition: 'Your reply kept repeating itself and was discarded. Take one concrete next step.',
};

/** What differs between two runs of a check that fails in the same way. */
const NOISE = new RegExp(
  [
    /(?<!\d)\d+(?:[.,]\d+)?\s?(?:[nµm]?s|secs?|seconds?|min)\b/, // durations
    /\b(?:duration|elapsed|time|took|pid|seed)\w*\W{0,3}[\d.]+/,
    /\d\d[:_]\d\d[:_]\d\d(?:[._]\d+)?/, // times of day
    /\b0x[\da-f]{6,}/,
    /(?<!\S)\S*\/(?:tmp|outputs)\/\S+/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gi',
);

/** Decides what it means that the model has stopped: done, one more nudge, or giving up. */
export class Nudger {
  readonly #parts: Parts;
  #pending?: string;
  /** Nudges since the last progress, and how things stood at the latest of them. */
  #streak?: { count: number; files: Map<string, string>; result: string };

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async judge(stop: Stop, signal: AbortSignal): Promise<Ending | undefined> {
    const { session, workspace } = this.#parts;
    const { goal } = session.state;
    const unfinished = stop.cut ?? (stop.text ? undefined : 'empty');
    if (!goal && !unfinished) return { reason: 'done', message: 'The model has finished.' };

    // Files are compared from after one check to before the next: what a check writes is no progress.
    const streak = this.#streak;
    const edited = streak && changedFiles(streak.files, await workspace.snapshot()).length > 0;
    const check = goal ? await runOwnCommand(this.#parts, 'until', goal, signal) : undefined;
    if (signal.aborted) return halted(session, signal);
    if (check && !check.isError) return { reason: 'done', message: `\`${goal}\` passes.` };

    const result = check?.output.replace(NOISE, '') ?? '';
    const count = streak && !edited && result === streak.result ? streak.count : 0;
    const complaints = [
      unfinished && UNFINISHED[unfinished],
      check && `\`${goal}\` still fails. The end of its output:\n${tail(check.output)}`,
    ];
    const complaint = complaints.filter(Boolean).join('\n');
    if (count === MAX_NUDGES) {
      const reason = stop.cut === 'repetition' ? 'loop' : 'idle';
      const cause = check ? complaint : `The replies keep ending unfinished (${unfinished}).`;
      return { reason, message: `${count} nudges brought no progress. ${cause}`, fruitless: count };
    }
    this.#streak = { count: count + 1, files: await workspace.snapshot(), result };
    this.#pending = complaint;
    return undefined;
  }

  /** For a reply that hit the output limit after some whole calls, and so is never judged. */
  mentionCut(): void {
    this.#pending = UNFINISHED.length;
  }

  /** Forgets the count, and puts `nudge`, if given, in place of any that is waiting. */
  reset(nudge?: string): void {
    this.#streak = undefined;
    this.#pending = nudge;
  }

  /** A nudge waits for the pause gate like any other message. */
  deliver(): void {
    if (this.#pending === undefined) return;
    const text = this.#pending;
    this.#parts.session.record({ type: 'message.added', id: randomUUID(), text, source: 'nudge' });
    this.#pending = undefined;
  }
}

function tail(output: string): string {
  if (output.length <= CHECK_TAIL_CHARACTERS) return output;
  return `…${output.slice(-CHECK_TAIL_CHARACTERS).replace(/^[\udc00-\udfff]/, '')}`;
}
