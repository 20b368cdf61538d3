// How hard a model is to think, and how much room its reply gets.
import type { Effort } from '@longhaul/core';
import type { EffortLevel, ModelRequest } from '../model.js';
import type { Dialect } from '../protocol.js';
import type { Remedy } from '../quirks.js';

const LEVELS: readonly EffortLevel[] = ['off', 'low', 'medium', 'high', 'xhigh', 'max'];
/** What a short answer, such as a summary, may spend on reasoning first. */
const THINKING_TOKENS = 24_000;
const LEAST_TOKENS = 1024;
const SHORT_REPLY_TOKENS = 8192;

/** Each takes effect only if the request asked for what it rules out. */
export const EFFORT_REMEDIES: Remedy[] = [
  {
    when: /effort|value: 'none'|thinking.*disabled|reasoning.*(disabled|mandatory)/is,
    add: ['always-reasons'],
  },
  { when: /effort|value: '(xhigh|max)'/i, add: ['effort-up-to-high'] },
  { when: /effort/i, add: ['no-effort'] },
];

/** The model's lowest level that is at least the one asked for, or else its highest. */
export function levelFor(effort: Effort | undefined, { traits, quirks }: Dialect) {
  if (!effort || quirks.has('no-effort')) return undefined;
  const highest = LEVELS.indexOf(quirks.has('effort-up-to-high') ? 'high' : 'max');
  const levels = LEVELS.slice(quirks.has('always-reasons') ? 1 : 0, highest + 1).filter(
    (level) => traits.efforts?.includes(level) ?? true,
  );
  return levels.find((level) => LEVELS.indexOf(level) >= LEVELS.indexOf(effort)) ?? levels.at(-1);
}

/** For the user, if the model does not run at the effort that was asked for. */
export function effortWarning(effort: Effort | undefined, dialect: Dialect): string | undefined {
  const level = levelFor(effort, dialect);
  const { model, traits } = dialect;
  if (level === effort || (effort === 'off' && traits.efforts?.length === 0)) return undefined;
  if (!level) return `${model} takes no effort level, so "${effort}" has no effect.`;
  return `${model} has no effort level "${effort}", and runs at "${level}".`;
}

/** The output limit of a request, reasoning included. Infinite if nothing limits it. */
export function outputLimit(
  { maxTokens, room = Infinity }: ModelRequest,
  { traits, quirks }: Dialect,
  reasons: boolean,
): number {
  const wanted = (maxTokens ?? Infinity) + (reasons ? THINKING_TOKENS : 0);
  // Some servers refuse a limit that passes the window, and a first prompt's count may be far out.
  const usable = (maxTokens === undefined ? 0.75 : 0.9) * room;
  const fitting = Math.max(maxTokens ?? LEAST_TOKENS, Math.floor(usable));
  const own = quirks.has('short-replies') ? SHORT_REPLY_TOKENS : Infinity;
  return Math.min(wanted, fitting, own, traits.maxOutputTokens ?? Infinity);
}
