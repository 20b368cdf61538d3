/** 950, 4.1k, 41k, 1.2M. */
export function formatTokens(tokens: number): string {
  if (tokens < 1000) return String(Math.round(tokens));
  const [value, unit] = tokens < 999_500 ? [tokens / 1000, 'k'] : [tokens / 1_000_000, 'M'];
  return `${Number(value.toFixed(value < 10 ? 1 : 0))}${unit}`;
}

/** 40ms, 1.2s, then as a clock. */
export function formatDuration(ms: number): string {
  if (ms < 999.5) return `${Math.max(0, Math.round(ms))}ms`;
  return ms < 9950 ? `${(ms / 1000).toFixed(1)}s` : formatClock(Math.max(ms, 10_000));
}

/** 7s, 2m 07s, 3h 05m. */
export function formatClock(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  const twoDigits = (value: number) => String(value % 60).padStart(2, '0');
  if (minutes === 0) return `${seconds}s`;
  if (minutes < 60) return `${minutes}m ${twoDigits(seconds)}s`;
  return `${Math.floor(minutes / 60)}h ${twoDigits(minutes)}m`;
}

/** Nothing for 0, which is what some servers report for a model that they have no price for. */
export function formatCost({ cost }: { cost?: number }): string {
  return cost ? `$${cost.toFixed(cost < 0.01 ? 4 : 2)}` : '';
}

export const share = (part: number, whole: number): number => (whole > 0 ? part / whole : 0);
export const percent = (fraction: number): string => `${Math.round(fraction * 100)}%`;

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Lists the facts that there are. */
export function joinFacts(...facts: (string | false | undefined)[]): string {
  return facts.filter(Boolean).join(' · ');
}

export const SPINNER_MS = 120;
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

export function spinner(now: number): string {
  return SPINNER.charAt(Math.floor(now / SPINNER_MS) % SPINNER.length);
}

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}
