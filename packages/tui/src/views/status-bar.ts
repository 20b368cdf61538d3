import type { AgentSnapshot, Mode, Phase } from '@longhaul/core';
import type { Session } from '../session.js';
import {
  clamp,
  formatClock,
  formatCost,
  formatDuration,
  formatTokens,
  joinFacts,
  percent,
  plural,
  share,
  spinner,
} from '../text/format.js';
import { hintLine, rule, type Hint } from '../text/layout.js';
import { gap, join, lineWidth, muted, span, spread, truncate, type Line } from '../text/line.js';
import { bold, theme, type Style } from '../text/theme.js';

/** A phase with no mark of its own gets a spinner. */
export const PHASES: Record<Phase, [label: string, style: Style, mark?: string]> = {
  idle: ['Idle', theme.muted, '●'],
  thinking: ['Thinking', theme.accent],
  executing: ['Executing', theme.accent],
  compacting: ['Compacting', theme.violet],
  waiting: ['Waiting', theme.warning, '?'],
  paused: ['Paused', theme.warning, '‖'],
};
const MODES: Record<Mode, [label: string, style: Style]> = {
  ask: ['asks first', theme.plain],
  'read-only': ['read-only', theme.title],
  auto: ['auto, in a sandbox', theme.good],
  yes: ['yes to all', theme.orange],
};
const LEVELS = { none: theme.good, warning: theme.warning, critical: theme.danger };

export const isAnimated = (phase: Phase): boolean => phase in PHASES && !PHASES[phase][2];

/** The line above the input: what the agent is doing, for how long, and how far it has come. */
export function phaseRule(session: Session, width: number, now: number): Line {
  const { phase, running, currentTool, step, maxSteps, progress } = session.state;
  const [label, style, mark = spinner(now)] = PHASES[phase];
  const writesCall = phase === 'thinking' && session.log.hasArrivingCall;
  const elapsed = session.elapsed(now);
  const doing = [
    span(`${mark} ${writesCall ? 'Writing a call' : label}`, bold(style)),
    span(phase === 'executing' && currentTool ? ` ${currentTool}` : '', style),
    muted(
      elapsed === undefined
        ? ''
        : ` · ${running ? formatClock(elapsed) : `last run ${formatDuration(elapsed)}`}`,
    ),
    ...(session.facts.pausing ? [muted(' · '), span('pausing…', bold(theme.warning))] : []),
  ];
  const steps = [muted(`step ${step}/${maxSteps} `), ...meter(progress, 8, '▰▱', theme.accent)];
  return rule(doing, maxSteps > 0 ? steps : [], width);
}

/** The line under the input: how the agent is set to work, and where. */
export function settingsRule({ state }: Session, width: number): Line {
  const { id, branch, mode, effort, goal } = state.session;
  const facts = (...parts: (Line | '' | undefined)[]) =>
    join(
      parts.filter((part) => typeof part === 'object'),
      muted(' · '),
    );
  const place = facts(
    branch && truncate([span(branch, theme.teal)], Math.floor(width / 4)),
    id && [muted(id)],
  );
  const settings = facts(
    mode && [span(...MODES[mode])],
    effort && [muted('effort '), span(effort)],
    goal && [muted('until '), span(goal)],
  );
  // The mode matters more than the place, and the place more than the end of a long goal.
  return rule(truncate(settings, Math.max(20, width - lineWidth(place) - 7)), place, width);
}

/** The context gauge, what has been spent, and the model. */
export function usageRow(state: AgentSnapshot, width: number): Line {
  const { inputTokens, outputTokens, cachedTokens } = state.counters;
  const spent = joinFacts(
    inputTokens + outputTokens > 0 &&
      `↑${formatTokens(inputTokens)} ↓${formatTokens(outputTokens)}`,
    cachedTokens > 0 && `${percent(share(cachedTokens, inputTokens))} cached`,
    formatCost(state.counters),
  );
  const left = [...gauge(state, width), gap(2), muted(spent)];
  const room = Math.max(width - lineWidth(left) - 2, Math.floor(width / 6));
  return spread(left, truncate([span(state.session.model ?? '')], room), width);
}

/** Key hints, and the counters. */
export function hintRow(state: AgentSnapshot, hints: readonly Hint[], width: number): Line {
  const { session, turns, toolCalls } = state.counters;
  const counters = joinFacts(`session ${session}`, `turn ${turns}`, plural(toolCalls, 'call'));
  const right = state.session.id && width >= 2 * counters.length ? [muted(counters)] : [];
  return spread(hintLine(hints, width - lineWidth(right) - 2), right, width);
}

function gauge({ context, session }: AgentSnapshot, width: number): Line {
  const size = context?.contextWindow ?? session.contextWindow;
  if (!size) return [];
  const used = share(context?.tokens ?? 0, size);
  const level = context?.level ?? 'none';
  const alarm = { none: '', warning: '!', critical: '!!' }[level];
  return [
    muted(width >= 100 ? 'context ' : 'ctx '),
    ...meter(used, width >= 100 ? 20 : 10, '█░', LEVELS[level]),
    span(` ${context?.exact === false ? '~' : ''}${percent(used)}${alarm}`, LEVELS[level]),
    muted(` of ${formatTokens(size)}`),
  ];
}

function meter(fraction: number, cells: number, glyphs: string, style: Style): Line {
  const full = clamp(Math.round(fraction * cells), fraction > 0 ? 1 : 0, cells);
  return [span(glyphs.charAt(0).repeat(full), style), muted(glyphs.charAt(1).repeat(cells - full))];
}
