import type { Paint } from '../../streams.js';
import { formatTokens } from '../../../base/format.js';

const HEIGHT = 8;
const EIGHTHS = ' ▁▂▃▄▅▆▇█';
const MARGIN = 8;

export const peakOf = (sizes: number[]): number => sizes.reduce((a, b) => Math.max(a, b), 0);

/** Columns of context size by step: solid with compaction, and shaded for what it would remove. */
export function chart(recorded: number[], compacted: number[], width: number, paint: Paint) {
  const steps = recorded.length;
  const room = width - MARGIN;
  const count = steps > room ? room : steps * Math.min(4, Math.floor(room / steps));
  const top = peakOf(recorded);
  // A column that stands for several steps shows the largest.
  const heights = (sizes: number[]) =>
    Array.from({ length: count }, (_, column) => {
      const from = Math.floor((column * steps) / count);
      const to = Math.max(from + 1, Math.floor(((column + 1) * steps) / count));
      return Math.ceil((peakOf(sizes.slice(from, to)) / top) * HEIGHT * 8);
    });
  const [whole, kept] = [heights(recorded), heights(compacted)];

  const rows = Array.from({ length: HEIGHT }, (_, index) => {
    const floor = (HEIGHT - 1 - index) * 8;
    const cells = whole.map((height, column) => cell(height - floor, (kept[column] ?? 0) - floor));
    const drawn = cells
      .join('')
      .trimEnd()
      .replace(/░+|[▁-█]+/g, (run) => paint(run.startsWith('░') ? 'dim' : 'cyan', run));
    const labelled = index % (HEIGHT / 2) === 0;
    const label = labelled ? `${formatTokens((top * (HEIGHT - index)) / HEIGHT)} ┤` : '│';
    return paint('dim', label.padStart(MARGIN)) + drawn;
  });
  const last = steps > 1 ? ` ${steps}`.padStart(count - 1) : '';
  return [
    ...rows,
    paint('dim', '0 └'.padStart(MARGIN) + '─'.repeat(count)),
    paint('dim', 'step '.padStart(MARGIN) + `1${last}`),
  ];
}

/** Both heights are in eighths above the cell's floor. */
function cell(whole: number, kept: number): string {
  if (kept > 0) return EIGHTHS.charAt(Math.min(8, kept));
  return whole >= 4 ? '░' : ' ';
}
