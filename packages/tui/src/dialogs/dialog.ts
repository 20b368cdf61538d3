import type { Frame, Size } from '../terminal/canvas.js';
import type { Input } from '../terminal/input.js';
import type { Hint } from '../views/layout.js';

/** A question that takes the place of the input line. */
export interface Dialog {
  readonly hints: readonly Hint[];
  /** True if one key can answer it, so that keys meant for something else must be kept from it. */
  readonly guarded: boolean;
  /** Says whether the input meant anything here. */
  handle(input: Input): boolean;
  /** Until it is `ready`, it shows that it takes no keys. */
  frame(size: Size, ready: boolean): Frame;
}
