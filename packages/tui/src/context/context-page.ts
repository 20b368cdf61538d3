import type { ContextReading } from '@longhaul/core';
import type { Session } from '../session.js';
import { clamp, formatTokens, joinFacts, percent, plural, share } from '../text/format.js';
import { fit, gap, muted, span, spread, type Line, type Size } from '../text/line.js';
import { markdown } from '../text/markdown.js';
import { theme, type Style } from '../text/theme.js';
import { wrap } from '../text/wrap.js';
import { chart } from './chart.js';

/** Neighbours differ in pattern as well as in colour. */
const PARTS: [keyof ContextReading['parts'], string, string, Style][] = [
  ['system', 'System', '█', theme.teal],
  ['tools', 'Tools', '▓', theme.warning],
  ['task', 'Task', '█', theme.good],
  ['summary', 'Summary', '▓', theme.violet],
  ['stubs', 'Stubs', '█', theme.orange],
  ['recent', 'Recent steps', '▓', theme.accent],
];
const LEGEND_WIDTH = 26;

const heading = (text: string) => [span(text, theme.strong)];

/** What fills the window, how its size has moved, and the summary that stands for the past. */
export function contextPage(session: Session, { width, height }: Size): Line[] {
  const { context, counters, session: info } = session.state;
  const { summary } = session.facts;
  if (!context) return wrap([muted('The context is measured when the first step begins.')], width);
  const { tokens, contextWindow, exact } = context;
  const limits = {
    contextWindow,
    warningAt: info.warningAt ?? 1,
    criticalAt: info.criticalAt ?? 1,
  };
  const amount = joinFacts(
    `${exact ? '' : 'about '}${formatTokens(tokens)} of ${formatTokens(contextWindow)} tokens`,
    percent(share(tokens, contextWindow)),
  );
  const levels = `warning ${percent(limits.warningAt)} · critical ${percent(limits.criticalAt)}`;
  const compactions = [span('▼ ', theme.violet), muted(plural(counters.compactions, 'compaction'))];
  const none = 'None yet. One is written when older steps have to make room.';
  return [
    spread([...heading('Window'), gap(2), span(amount)], [muted(levels)], width),
    stackedBar(context, width),
    ...legend(context, width),
    [],
    spread(heading('Size by step'), compactions, width),
    ...chart(session.sizes, limits, { width, height: clamp(Math.round(height / 4), 4, 12) }),
    ...(height >= 20 ? [[]] : []),
    heading('Summary'),
    ...(summary ? markdown(summary, width) : wrap([muted(none)], width)),
  ];
}

function stackedBar({ parts, tokens, contextWindow }: ContextReading, width: number): Line {
  const cellsPerToken = share(width, Math.max(tokens, contextWindow));
  let used = 0;
  const segments = PARTS.map(([part, , glyph, style]) => {
    const wanted = parts[part] > 0 ? Math.max(1, Math.round(parts[part] * cellsPerToken)) : 0;
    const cells = Math.min(wanted, width - used);
    used += cells;
    return span(glyph.repeat(cells), style);
  });
  return [...segments, muted('░'.repeat(width - used))];
}

function legend({ parts, contextWindow }: ContextReading, width: number): Line[] {
  const columns = clamp(Math.floor((width + 2) / LEGEND_WIDTH), 1, 3);
  const items = PARTS.map(([part, name, , style]): Line => [
    span('■ ', style),
    ...spread([span(name)], [span(formatTokens(parts[part]))], LEGEND_WIDTH - 9),
    muted(percent(share(parts[part], contextWindow)).padStart(4)),
  ]);
  return Array.from({ length: items.length / columns }, (_, row) =>
    items
      .slice(row * columns, (row + 1) * columns)
      .flatMap((item, column) => (column < columns - 1 ? fit(item, LEGEND_WIDTH + 1) : item)),
  );
}
