/** One measurement, beside a baseline from the same run. */
export interface Figure {
  measure: string;
  /** With its unit, such as `4.1 ms`. */
  value: string;
  /** What it is compared with, and that thing's value. */
  baseline: string;
  target: string;
  met: boolean;
}
