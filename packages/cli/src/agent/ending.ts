import type { EndReason } from '@longhaul/core';
import type { LoopVerdict } from '@longhaul/loopguard';
import type { Session } from '../session/session.js';

/** Why a run ends. A step that returns none has nothing against going on. */
export interface Ending {
  reason: EndReason;
  message: string;
  /** For `loop` and `idle`: how many of the latest replies were fruitless. */
  fruitless?: number;
  /** For `limit`: it is the steps that are spent, of which new work would get its own. */
  outOfSteps?: true;
  /** In place of the model's last words. */
  answer?: string;
}

export const INTERRUPTED: Ending = { reason: 'interrupted', message: 'The user stopped the run.' };

export const failed = (message: string): Ending => ({ reason: 'error', message });

export function looped({ message, evidence, count }: LoopVerdict): Ending {
  const lines = [message, ...evidence.map((line) => `  ${line}`)];
  return { reason: 'loop', message: lines.join('\n'), fruitless: count };
}

/** An ending that came from outside the loop: a stop, whose reason it is, or a failing disk. */
export function halted(session: Session, signal: AbortSignal): Ending | undefined {
  if (session.failure) return failed(session.failure);
  return signal.aborted ? (signal.reason as Ending) : undefined;
}

/** The ending for a caller's abort, in the caller's words if it gave any. */
export function abortedBy(reason: unknown): Ending {
  return typeof reason === 'string' ? { reason: 'interrupted', message: reason } : INTERRUPTED;
}
