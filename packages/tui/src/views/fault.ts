import { span, type Line } from '../text/line.js';
import { theme } from '../text/theme.js';
import { wrap } from '../text/wrap.js';

/** Stands in for what could not be drawn. A malformed event must not end a run of hours. */
export function faultRows(what: string, error: unknown, width: number): Line[] {
  return wrap([span(`Cannot draw ${what}: ${String(error)}`, theme.danger)], width);
}
