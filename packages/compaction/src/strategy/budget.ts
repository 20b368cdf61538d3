import { at, indicesOf, systemLength, type History } from '../history/steps.js';
import type { Limits } from '../window/limits.js';
import type { Meter, Tools } from '../window/meter.js';

/** How a compaction shares out the window, in our own tokens. */
export interface Budget {
  /** The system prompt and the tools. */
  fixed: number;
  /** Set only if the user's first and latest messages cannot fit whole. */
  taskClip: number | undefined;
  /** The system prompt, the tools and those messages, which every prompt has. */
  base: number;
  /** What there is to share beyond that, before the next compaction is due. */
  space: number;
  /** The part of it that a compaction leaves in use, and the most for the sake of the file in hand. */
  landing: number;
  most: number;
  /** The most that the user's other messages and each part of the summary may take. */
  pins: number;
  narrative: number;
  record: number;
  /** A prompt over this is not sent. */
  limit: number;
}

/** A clipped task that is shorter than this no longer says what to do. */
const MIN_TASK = 128;

interface Situation {
  history: History;
  tools: Tools;
  meter: Meter;
  limits: Limits;
  task: number[];
}

export function budgetOf({ history, tools, meter, limits, task }: Situation): Budget {
  const { window, warning, ceiling } = limits;
  const sizeOf = (index: number): number => meter.message(at(history, index));
  const system = indicesOf({ start: 0, end: systemLength(history) }).map(sizeOf);
  const fixed = sum(system) + meter.overhead(tools, system.length > 0 ? history[0] : undefined);

  const taskClip = taskClipOf(task.map(sizeOf), ceiling - fixed);
  const base = fixed + sum(task.map((index) => Math.min(sizeOf(index), taskClip ?? Infinity)));
  // The room under the trigger or, with little there, some of that under the ceiling.
  const space = Math.max(warning - base, Math.min((ceiling - base) / 2, 0.6 * warning), 0);
  // In a cramped window every step folds, and a narrative for each would cost more than the work.
  const isCramped = ceiling - base < 0.2 * window;
  return {
    fixed,
    taskClip,
    base,
    space,
    // The files that an agent works on at one time do not grow with the window.
    landing: Math.min(0.7 * space, 16_000 + space / 4),
    most: Math.min(space, ceiling - base - 0.15 * space),
    pins: Math.min(window / 4, 0.45 * space),
    narrative: isCramped ? 0 : Math.floor(Math.min(0.06 * window, 0.12 * space, 2048)),
    record: Math.min(0.08 * window, 0.15 * space, 3000),
    limit: ceiling,
  };
}

/** The task stays whole while it leaves any room to work. If it must be clipped, it leaves plenty. */
function taskClipOf(sizes: number[], room: number): number | undefined {
  const workingRoom = Math.max(Math.min(250, room / 2), 0.08 * room);
  if (sum(sizes) <= room - workingRoom) return undefined;
  const other = sizes.length > 1 ? Math.min(...sizes) : 0;
  return Math.floor(Math.max(0.6 * room - other, 0.3 * room, MIN_TASK));
}

export const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);
