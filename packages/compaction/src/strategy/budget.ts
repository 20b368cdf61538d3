import { at, indicesOf, systemLength, type History } from '../history/steps.js';
import type { Limits } from '../window/limits.js';
import type { Meter, Tools } from '../window/meter.js';

/** How a compaction shares out the window, in our own tokens. */
export interface Budget {
  /** The system prompt and the tools. */
  fixed: number;
  /** Set only if the user's first and latest messages cannot fit whole. */
  taskClip: number | undefined;
  /** The user's other messages. */
  pins: number;
  /** Any one message, and the latest step as a whole. */
  clip: number;
  /** Steps that keep their outputs. */
  recent: number;
  recentWhileEditing: number;
  /** Older steps that are kept for what the agent wrote in them. */
  writing: number;
  /** Other older steps: over this they are folded. */
  older: number;
  /** The most that a restart may keep. */
  carryOver: number;
  narrative: number;
  record: number;
  /** The names that one batch of stubs lists. */
  hints: number;
  /** A prompt under this needs no more than clipping. */
  landing: number;
  /** A prompt over this would soon be compacted again. */
  crowded: number;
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
  isCritical: boolean;
}

export function budgetOf({ history, tools, meter, limits, task, isCritical }: Situation): Budget {
  const { window, warning, ceiling } = limits;
  const sizeOf = (index: number): number => meter.message(at(history, index));
  const system = indicesOf({ start: 0, end: systemLength(history) }).map(sizeOf);
  const fixed = sum(system) + meter.overhead(tools, system.length > 0 ? history[0] : undefined);

  const taskClip = taskClipOf(task.map(sizeOf), ceiling - fixed);
  const base = fixed + sum(task.map((index) => Math.min(sizeOf(index), taskClip ?? Infinity)));
  // What there is to share: the room under the trigger or, with little there, under the ceiling.
  const space = Math.max(warning - base, (ceiling - base) / 2, 0);
  // In a cramped window every step folds, and a narrative for each would cost more than the work.
  const isCramped = ceiling - base < 0.2 * window;
  return {
    fixed,
    taskClip,
    pins: Math.min(window / 4, 0.45 * space),
    clip: Math.floor(Math.min(0.3 * window, 0.6 * space)),
    recent: (isCritical ? 0.1 : 0.16) * space,
    recentWhileEditing: (isCritical ? 0.12 : 0.24) * space,
    writing: (isCritical ? 0.2 : 0.33) * space,
    older: 0.3 * space,
    carryOver: 0.6 * space,
    narrative: isCramped ? 0 : Math.floor(Math.min(0.06 * window, 0.12 * space, 2048)),
    record: Math.min(0.08 * window, 0.15 * space, 6000),
    hints: Math.min(0.02 * window, 0.045 * space, 1500),
    landing: base + 0.4 * space,
    crowded: base + 0.9 * space,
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
