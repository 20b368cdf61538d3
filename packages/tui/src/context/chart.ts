import type { SessionInfo } from '@longhaul/core';
import type { Size } from '../terminal/canvas.js';
import { clamp, formatTokens, share } from '../text/format.js';
import { gap, muted, span, spread, type Line } from '../text/line.js';
import { theme, type Style } from '../text/theme.js';
import type { Sample, SizeHistory } from './size-history.js';

type Limits = Pick<SessionInfo, 'contextWindow' | 'warningAt' | 'criticalAt'>;

const BLOCKS = ' ▁▂▃▄▅▆▇█';
const AXIS_WIDTH = 7;
const WIDEST_BAR = 4;

/** A bar for each step, a mark over each compaction, and a dotted line at the warning level. */
export function chart(history: SizeHistory, limits: Limits, { width, height }: Size): Line[] {
  const room = Math.max(1, width - AXIS_WIDTH);
  const samples = history.samples(room);
  const barWidth = clamp(Math.floor(room / samples.length), 1, WIDEST_BAR);
  const bar = (glyph: string) =>
    barWidth > 2 ? `${glyph.repeat(barWidth - 1)} ` : glyph.repeat(barWidth);
  // A small context in a large window would be a flat line.
  const peak = Math.max(1, ...samples.map(({ tokens }) => tokens));
  const top = Math.max(peak, Math.min(limits.contextWindow, peak * 2));
  const warning = limits.warningAt * limits.contextWindow;
  const warningRow = Math.ceil(share(warning, top) * height) - 1;

  const rows = Array.from({ length: height }, (_, row): Line => {
    const empty = row === warningRow ? '┄' : ' ';
    const bars = samples.map((sample) => {
      const eighths = Math.round((share(sample.tokens, top) * height - row) * 8);
      const block = BLOCKS.charAt(clamp(eighths, row === 0 ? 1 : 0, 8));
      return block === ' '
        ? muted(empty.repeat(barWidth))
        : span(bar(block), barStyle(sample, limits));
    });
    const label = row === height - 1 ? top : row === warningRow ? warning : undefined;
    const axis = label === undefined ? '│' : `${formatTokens(label)} ┤`;
    const rest = empty.repeat(Math.max(0, room - samples.length * barWidth));
    return [muted(axis.padStart(AXIS_WIDTH)), ...bars, muted(rest)];
  }).reverse();

  const marks = samples.map(({ compacted }) =>
    span((compacted ? '▼' : '').padEnd(barWidth), theme.violet),
  );
  const [first, last] = [samples[0]?.step ?? 0, history.lastStep];
  const extent = clamp(samples.length * barWidth, 18, room);
  const steps = spread([muted(`step ${first}`)], last > first ? [muted(String(last))] : [], extent);
  return [[gap(AXIS_WIDTH), ...marks], ...rows, [gap(AXIS_WIDTH), ...steps]];
}

function barStyle({ tokens }: Sample, { contextWindow, warningAt, criticalAt }: Limits): Style {
  const used = share(tokens, contextWindow);
  if (used >= criticalAt) return theme.danger;
  return used >= warningAt ? theme.warning : theme.accent;
}
