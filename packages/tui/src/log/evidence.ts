import { muted, span, type Line } from '../text/line.js';
import { theme, type Style } from '../text/theme.js';

/** A loop's evidence, with each run of equal lines given once, after its count. */
export function evidenceLines(evidence: readonly string[], style: Style = theme.plain): Line[] {
  const runs: { text: string; count: number }[] = [];
  for (const text of evidence) {
    const last = runs.at(-1);
    if (last?.text === text) last.count++;
    else runs.push({ text, count: 1 });
  }
  return runs.map(({ text, count }) => [muted(count > 1 ? `${count}× ` : ''), span(text, style)]);
}
