import { randomUUID } from 'node:crypto';
import type { Session } from '../session/session.js';
import type { Stop } from '../session/state.js';
import type { Ending } from './ending.js';
import type { Feature, StopVerdict } from './feature.js';

const MAX_NUDGES = 3;

const UNFINISHED = {
  commentary:
    'Your reply had neither a tool call nor a final answer. Go on with the task, or, if you are ' +
    'finished, give your final answer.',
  empty: 'Your reply was empty. Go on with the task, or say what you did and what is left.',
  length:
    'Your reply hit the output limit. Any call that it cut off was dropped. Go on, in smaller pieces.',
  miswritten:
    'No tool call reached me, so nothing ran. A call written in the text of a reply is only text. ' +
    'Make it again as a real tool call, or, if you are finished, answer in plain words.',
  repetition: 'Your reply kept repeating itself and was discarded. Take one concrete next step.',
};

const CALLS_AS_TEXT =
  "The model's tool calls keep arriving as text. The server may need a tool-call parser or chat " +
  'template that fits this model.';

/** Decides what it means that the model has stopped: done, one more nudge, or giving up. */
export class Nudger {
  #pending?: string;
  /** Nudges since the last progress, and how things stood at the latest of them. */
  #streak?: { count: number; work: string; standing: string; calls: number };

  constructor(
    private readonly session: Session,
    private readonly features: Feature[],
  ) {}

  async judge(stop: Stop, signal: AbortSignal): Promise<Ending | undefined> {
    const streak = this.#streak;
    const calls = this.session.state.counters.toolCalls;
    // Commentary makes no claim to be done, so any call since the last nudge will do, even a read.
    const hasGoneOn = stop.cut === 'commentary' && calls !== streak?.calls;
    // Compared from after one check to before the next: what a check writes is no progress.
    const hasWorked = streak && (hasGoneOn || streak.work !== (await this.#work()));
    const verdicts: StopVerdict[] = [];
    for (const feature of this.features) {
      const verdict = await feature.onStop?.(signal);
      if (signal.aborted) return undefined;
      if (verdict) verdicts.push(verdict);
    }

    const objections = verdicts.filter((verdict) => 'objection' in verdict);
    const proof = verdicts.find((verdict) => 'passed' in verdict);
    const unfinished = stop.cut ?? (stop.text ? undefined : 'empty');
    if (objections.length === 0 && (proof || !unfinished)) {
      return { reason: 'done', message: proof?.passed ?? 'The model says so; no check was run.' };
    }

    const standing = objections.map((verdict) => verdict.standing).join();
    const count = streak && !hasWorked && standing === streak.standing ? streak.count : 0;
    const nudge = [unfinished && UNFINISHED[unfinished], ...objections.map((v) => v.objection)]
      .filter(Boolean)
      .join('\n');
    if (count === MAX_NUDGES) {
      const reason = stop.cut === 'repetition' ? 'loop' : 'idle';
      const own =
        unfinished === 'miswritten'
          ? CALLS_AS_TEXT
          : `The replies keep ending unfinished (${unfinished}).`;
      const cause = objections[0] ? nudge : own;
      return { reason, message: `${count} nudges brought no progress. ${cause}`, fruitless: count };
    }
    this.#streak = { count: count + 1, work: await this.#work(), standing, calls };
    this.#pending = nudge;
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

  /** A nudge waits while the run is paused, like any other message. */
  deliver(): void {
    if (this.#pending === undefined) return;
    const text = this.#pending;
    this.session.record({ type: 'message.added', id: randomUUID(), text, source: 'nudge' });
    this.#pending = undefined;
  }

  async #work(): Promise<string> {
    return (await Promise.all(this.features.map(async (feature) => feature.progress?.()))).join();
  }
}
