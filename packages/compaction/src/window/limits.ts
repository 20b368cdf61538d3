import type { Settings } from '../options.js';
import type { Calibration } from './calibration.js';

export type Level = 'none' | 'warning' | 'critical';

/** The sizes at which each level starts, in the server's tokens or in ours. */
export interface Limits {
  window: number;
  warning: number;
  critical: number;
  /** No prompt may be larger: the rest of the window is the reply's. */
  ceiling: number;
}

export function limitsOf(settings: Settings, { window, learnt }: Calibration): Limits {
  const asked = Math.min(settings.replyTokens ?? Math.min(0.1 * window, 8192), window / 2);
  const ceiling = Math.floor(window - Math.max(asked, Math.min(learnt.reply ?? 0, 0.9 * window)));
  const critical = Math.min(settings.criticalAt * window, ceiling);
  const warning = Math.round((critical * settings.warningAt) / settings.criticalAt);
  return { window, warning, critical, ceiling };
}

/** The same limits in our own tokens, for a server that counts `ratio` for each of them. */
export function scaled(limits: Limits, ratio: number): Limits {
  const scale = (tokens: number): number => Math.floor(tokens / ratio);
  const { window, warning, critical, ceiling } = limits;
  return {
    window: scale(window),
    warning: scale(warning),
    critical: scale(critical),
    ceiling: scale(ceiling),
  };
}

export function levelOf(tokens: number, { warning, critical }: Limits): Level {
  if (tokens >= critical) return 'critical';
  return tokens >= warning ? 'warning' : 'none';
}
