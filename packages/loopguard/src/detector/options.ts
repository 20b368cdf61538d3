import type { ToolPolicy } from './fingerprint/index.js';
import type { DetectorState } from './state.js';

export interface DetectorOptions {
  /**
   * How many times a call may get the same result before the detector calls it `suspicious`. One
   * more time is `likely`, and three more are `confirmed`. Every rule scales with it. Default 3.
   */
  threshold?: number | undefined;
  /** Two equal calls count as a repeat only if they are within this many calls. Default 10. */
  windowSize?: number | undefined;
  /** What the detector should know of each tool, by its name. */
  tools?: Readonly<Record<string, ToolPolicy>> | undefined;
  /** From `toJSON()`. */
  state?: DetectorState | undefined;
}

export function wholeNumber(name: string, value: number, max: number): number {
  if (Number.isInteger(value) && value >= 2 && value <= max) return value;
  throw new RangeError(`${name} must be a whole number from 2 to ${max}, not ${String(value)}.`);
}
