import { diffRows, diffStat, parseDiff, type DiffLine } from '../text/diff.js';
import { formatClock, formatDuration, spinner } from '../text/format.js';
import {
  gap,
  indent,
  lineWidth,
  muted,
  span,
  spread,
  truncate,
  type Line,
  type Span,
} from '../text/line.js';
import { outputLines } from '../text/printable.js';
import { theme } from '../text/theme.js';
import { wrapCode } from '../text/wrap.js';
import { callArguments, callSubject } from './call-text.js';
import { foldedRows, type Call, type EntryLayout } from './entries.js';

const LIVE_LINES = 6;
const DIFF_LINES = 12;
const USER_COMMAND_LINES = 40;
const GUTTER = muted('  │ ');

/** A tool call: one line, and below it the diff, the live output or, expanded, everything. */
export function callRows(call: Call, layout: EntryLayout): Line[] {
  const diff = call.end?.type === 'tool.completed' && call.end.diff ? parseDiff(call.end.diff) : [];
  const inner = { ...layout, width: layout.width - lineWidth([GUTTER]) };
  const body =
    diff.length > 0
      ? changeRows(diff, inner)
      : [...(layout.expanded ? argumentRows(call, inner.width) : []), ...outputRows(call, inner)];
  return [headline(call, diff, layout), ...indent(GUTTER, body)];
}

function headline(call: Call, diff: DiffLine[], { width, now }: EntryLayout): Line {
  const [mark, state] = status(call, now);
  const name = [mark, gap(1), span(call.start.tool, theme.strong), gap(1)];
  const result = diff.length > 0 ? [gap(1), ...diffStat(diff)] : summary(call);
  // The subject may crowd the result out of all but a third of the row.
  const room = width - lineWidth(name) - lineWidth([state]) - 1;
  const reserved = Math.min(lineWidth(truncate(result, room)), Math.floor(room / 3));
  const subject = truncate([span(callSubject(call.start.args))], room - reserved);
  return spread([...name, ...subject, ...result], [state], width);
}

function summary({ end }: Call): Line {
  if (!end?.summary) return [];
  const failed = end.type === 'tool.failed' && end.reason === 'error';
  return [gap(2), span(end.summary, failed ? theme.danger : theme.muted)];
}

function status({ start, end, asking }: Call, now: number): [mark: Span, state: Span] {
  if (!end) {
    if (asking) return [span('?', theme.warning), span('waiting', theme.warning)];
    return [span(spinner(now), theme.accent), muted(formatClock(now - start.timestamp))];
  }
  const took = muted(formatDuration(end.durationMs));
  if (end.type === 'tool.completed') return [span('✓', theme.good), took];
  if (end.reason === 'error') return [span('✗', theme.danger), took];
  return [span('○', theme.warning), span(end.reason, theme.warning)];
}

function changeRows(diff: DiffLine[], { width, expanded }: EntryLayout): readonly Line[] {
  // One line of a minified file would fill many screens.
  const clip = (line: DiffLine) =>
    expanded || line.text.length <= 3 * width
      ? line
      : { ...line, text: `${line.text.slice(0, 2 * width)}…` };
  return foldedRows(diff, DIFF_LINES, expanded, (lines) => diffRows(lines.map(clip), width));
}

/** Nothing when the headline has said it all. */
function argumentRows({ start }: Call, width: number): Line[] {
  const all = callArguments(start.args);
  const subject = callSubject(start.args);
  if (all.length === 1 && subject.length < width / 2 && !subject.includes('\n')) return [];
  return all.flatMap(([name, text]) =>
    wrapCode([muted(`${name}: `), span(text, theme.teal)], width),
  );
}

function outputRows(
  { end, live, byUser }: Call,
  { width, expanded }: EntryLayout,
): readonly Line[] {
  const whole = (lines: readonly string[]) =>
    lines.flatMap((line) => wrapCode([span(line)], width));
  if (end)
    return expanded || byUser
      ? foldedRows(outputLines(end.output), USER_COMMAND_LINES, expanded, whole)
      : [];
  const lines = outputLines(live);
  if (expanded) return whole(lines);
  return lines.slice(-LIVE_LINES).map((line) => truncate([muted(line)], width));
}
