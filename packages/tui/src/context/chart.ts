import type { SessionInfo } from '@longhaul/core';
import { clamp, formatTokens, share } from '../text/format.js';
import { gap, muted, span, spread, type Line, type Size } from '../text/line.js';
import { theme, type Style } from '../text/theme.js';
import type { Sample, SizeHistory } from './size-history.js';

type Limits = Pick<SessionInfo, 'contextWindow' | 'warningAt' | 'criticalAt'>;

const BLOCKS = ' ▁▂▃▄▅▆▇█';
const AXIS_WIDTH = 7;
const WIDEST_BAR = 4;

/** A bar for each step, a mark over each compaction, and a dotted line at the warning level. */
export function chart(history: SizeHistory, limits: Limits, { width, height }: Size): Line[] {
  const room = Math.max(1, width - AXIS_WIDTH);
  const columns = stretch(history.samples(room), room);
  // A small context in a large window would be a flat line.
  const peak = Math.max(1, ...columns.map(({ tokens }) => tokens));
  const top = Math.max(peak, Math.min(limits.contextWindow, peak * 2));
  const warning = limits.warningAt * limits.contextWindow;
  const warningRow = Math.ceil(share(warning, top) * height) - 1;

  const plotRow = (row: number): Line => {
    const empty = row === warningRow ? '┄' : ' ';
    const bars = columns.map((sample) => {
      const eighths = Math.round((share(sample.tokens, top) * height - row) * 8);
      const block = BLOCKS.charAt(clamp(eighths, row === 0 ? 1 : 0, 8));
      return block === ' ' ? muted(empty) : span(block, barStyle(sample, limits));
    });
    const label = row === height - 1 ? top : row === warningRow && warning;
    const axis = label ? `${formatTokens(label)} ┤` : '│';
    return [muted(axis.padStart(AXIS_WIDTH)), ...bars, muted(empty.repeat(room - bars.length))];
  };

  const marks = columns.map(({ compacted }) => span(compacted ? '▼' : ' ', theme.violet));
  const [first, last] = [columns[0]?.step ?? 0, history.lastStep];
  const end = last > first ? [muted(String(last))] : [];
  return [
    [gap(AXIS_WIDTH), ...marks],
    ...Array.from({ length: height }, (_, row) => plotRow(height - 1 - row)),
    [gap(AXIS_WIDTH), ...spread([muted(`step ${first}`)], end, clamp(columns.length, 14, room))],
  ];
}

/** Widens the samples to fill the room. Only the first column of each keeps its mark. */
function stretch(samples: Sample[], room: number): Sample[] {
  const each = Math.min(WIDEST_BAR, room / samples.length);
  return samples.flatMap((sample, index) => {
    const length = Math.round((index + 1) * each) - Math.round(index * each);
    return Array.from({ length }, (_, x) => ({
      ...sample,
      compacted: sample.compacted && x === 0,
    }));
  });
}

function barStyle({ tokens }: Sample, { contextWindow, warningAt, criticalAt }: Limits): Style {
  const used = share(tokens, contextWindow);
  if (used >= criticalAt) return theme.danger;
  return used >= warningAt ? theme.warning : theme.accent;
}
