import { stepsBetween, systemLength, type History, type Step } from '../history/steps.js';
import type { WorkRecord } from '../summary/record.js';

export interface Summary {
  /** By the model. Empty if it has written none. */
  narrative: string;
  /** By code. */
  record: WorkRecord;
  /** The history's length when it was written. */
  writtenAt: number;
}

/**
 * How a history becomes a prompt. Only a compaction makes a new plan, and a plan says nothing about
 * later messages, so between compactions the prompt only grows at its end. Positions are indices
 * into the history, and sizes are our own tokens.
 */
export interface Plan {
  /** Where the caller began afresh, or 0. Nothing before this is sent, summarised or recorded. */
  start: number;
  /** Where the summary stands. Messages before this are folded into it, except `kept`. */
  folded: number;
  /** Spans of older steps that are still in use. They are sent ahead of the summary. */
  kept: Step[];
  /** Nothing from before the latest restart is brought back. */
  restarted: number;
  summary?: Summary;
  /** The user's first and latest messages. */
  task: number[];
  /** Folded messages that are still sent, oldest first. */
  pinned: number[];
  /** The pinned requests that the agent had finished when the user asked for something else. */
  finished: number[];
  /** Tool outputs and attachments before this are set aside, except those of `whole`. */
  stubbed: number;
  whole: number[];
  /** Reads before this are sent without their line numbers. */
  unnumbered: number;
  /** Results that show a file without some later change to it, which is folded. */
  outdated: number[];
  /** Attachments before this are set aside in any case, except in the task. */
  mediaFrom: number;
  /** Nudges before this are dropped, except `keptNudges`. */
  answered: number;
  keptNudges?: number[];
  /** Messages in this span are clipped to `tokens`; the task only if there is `taskTokens`. */
  clip: { from: number; before: number; tokens: number; taskTokens?: number };
}

/** Sends everything. */
export const EMPTY_PLAN: Plan = {
  start: 0,
  folded: 0,
  kept: [],
  restarted: 0,
  task: [],
  pinned: [],
  finished: [],
  stubbed: 0,
  whole: [],
  unnumbered: 0,
  outdated: [],
  mediaFrom: 0,
  answered: 0,
  clip: { from: 0, before: 0, tokens: 0 },
};

/** Sends everything from `start` on. */
export const planFrom = (start: number): Plan =>
  start === 0 ? EMPTY_PLAN : { ...EMPTY_PLAN, start, folded: start, restarted: start };

/** False until a compaction has made the plan. */
export const isCompacted = (plan: Plan): boolean => plan.clip.before > 0;

export const isFolded = ({ folded, kept }: Plan, index: number): boolean =>
  index < folded && !kept.some(({ start, end }) => index >= start && index < end);

/** Chooses the steps that a strategy sends. */
export type Selector = (history: History, plan: Plan) => Step[];

/** The steps that are not folded. */
export function liveSteps(history: History, { kept, folded }: Plan): Step[] {
  const rest = { start: Math.max(folded, systemLength(history)), end: history.length };
  return [...kept, rest].flatMap(({ start, end }) => stepsBetween(history, start, end));
}

/** How much of a history must stay as it is for the plan to hold. */
export function reachOf(plan: Plan): number {
  const ends = [...plan.task, ...plan.pinned].map((id) => id + 1);
  return Math.max(plan.folded, plan.stubbed, plan.answered, ...ends);
}
