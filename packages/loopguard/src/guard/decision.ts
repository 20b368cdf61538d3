import type { LoopVerdict } from '../detector/verdict.js';

interface Decided {
  /** For the model, or empty. Send it as the result of a call that did not run; else append it. */
  message: string;
  verdict: LoopVerdict;
}

export interface Proceed extends Decided {
  decision: 'proceed';
}

export interface Skip extends Decided {
  decision: 'skip';
  /** `denied`: by a rule, by the user, or for want of anyone to ask. */
  cause: 'loop' | 'denied' | 'aborted';
}

export interface Stop extends Decided {
  decision: 'stop';
  cause: 'loop' | 'user';
}

export type BeforeDecision = Proceed | Skip | Stop;
export type AfterDecision = Proceed | Stop;
