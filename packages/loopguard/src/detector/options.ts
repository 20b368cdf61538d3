import type { DetectorState } from './state.js';

export interface ToolPolicy {
  /** The detector never sees this tool's calls. */
  exempt?: boolean;
  /** Calls with equal keys count as the same call. The default is the arguments. */
  key?: (args: unknown) => unknown;
}

export interface DetectorOptions {
  /** The fruitless try that is `suspicious`. One more is `likely`, three more `confirmed`. Default 3. */
  threshold?: number | undefined;
  /** A plain repeat counts only within this many calls of the one before. Default 10. */
  windowSize?: number | undefined;
  /** By tool name. */
  tools?: Readonly<Record<string, ToolPolicy>> | undefined;
  /** From `toJSON()`. */
  state?: DetectorState | undefined;
}

export function wholeNumber(name: string, value: number, max: number): number {
  if (Number.isInteger(value) && value >= 2 && value <= max) return value;
  throw new RangeError(`${name} must be a whole number from 2 to ${max}, not ${String(value)}.`);
}
