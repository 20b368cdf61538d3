import { checklistRow, planItems } from '../text/checklist.js';
import { diffRows, diffStat } from '../text/diff-rows.js';
import { countChanges, parseDiff, type DiffLine } from '../text/diff.js';
import { formatClock, formatDuration, formatTokens, spinner } from '../text/format.js';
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
import { wrap, wrapCode } from '../text/wrap.js';
import { callArguments, callSubject, partialSubject, unescapeJson } from './call-text.js';
import { foldedRows, type ArrivingCall, type Call, type EntryLayout } from './entries.js';

const LIVE_LINES = 6;
const KEPT_LINES = 3;
const KEPT_LINES_OF_FAILURE = 10;
const DIFF_LINES = 12;
const USER_COMMAND_LINES = 40;
/** Added to a command's output for the model. The headline has said the same. */
const RESTATES_SUMMARY = /^(\[Exit code \d+\]|\(no output\))$/;
const GUTTER = muted('  │ ');

/** A tool call: one line, and below it the diff, the live output or, expanded, everything. */
export function callRows(call: Call, layout: EntryLayout): Line[] {
  const diff = call.end?.type === 'tool.completed' && call.end.diff ? parseDiff(call.end.diff) : [];
  const inner = { ...layout, width: layout.width - lineWidth([GUTTER]) };
  const body = call.plan
    ? planItems(layout.expanded ? call.plan : []).flatMap((item) =>
        wrap(checklistRow(item), inner.width),
      )
    : diff.length > 0
      ? changeRows(diff, inner, callSubject(call.start.args))
      : [...(layout.expanded ? argumentRows(call, inner.width) : []), ...outputRows(call, inner)];
  return [headline(call, diff, layout), ...indent(GUTTER, body)];
}

/** A call that the model is still writing: what it is about, its size so far, and its last lines. */
export function arrivingRows(call: ArrivingCall, { width, now }: EntryLayout): Line[] {
  const name = [span(spinner(now), theme.accent), gap(1), span(call.tool, theme.strong), gap(1)];
  const size = muted(`writing · ${formatTokens(call.length)} chars`);
  // The first line is the start of the JSON, or a line whose own start is gone.
  const lines = unescapeJson(call.tail).split(/\r?\n/).slice(1).slice(-LIVE_LINES);
  const rows = lines.map((line) => truncate([muted(line)], width - lineWidth([GUTTER])));
  return [
    spread([...name, span(partialSubject(call.head))], [size], width),
    ...indent(GUTTER, rows),
  ];
}

function headline(call: Call, diff: DiffLine[], { width, now }: EntryLayout): Line {
  const [mark, state] = status(call, now);
  const name = [mark, gap(1), span(call.start.tool, theme.strong), gap(1)];
  const result = diff.length > 0 ? [gap(1), ...diffStat(countChanges(diff))] : summary(call);
  // The subject may crowd the result out of all but a third of the row.
  const room = width - lineWidth(name) - lineWidth([state]) - 1;
  const reserved = Math.min(lineWidth(truncate(result, room)), Math.floor(room / 3));
  const about = call.plan
    ? call.plan.find(({ status }) => status === 'in_progress')?.step
    : callSubject(call.start.args);
  const subject = truncate([span(about ?? '')], room - reserved);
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

function changeRows(
  diff: DiffLine[],
  { width, expanded }: EntryLayout,
  path?: string,
): readonly Line[] {
  // One line of a minified file would fill many screens.
  const clip = (line: DiffLine) =>
    expanded || line.text.length <= 3 * width
      ? line
      : { ...line, text: `${line.text.slice(0, 2 * width)}…` };
  return foldedRows(diff, DIFF_LINES, expanded, (lines) => diffRows(lines.map(clip), width, path));
}

/** Nothing when the headline has said it all. */
function argumentRows({ start }: Call, width: number): Line[] {
  const all = callArguments(start.args);
  const subject = callSubject(start.args);
  const isShort = subject.length < width / 2 && !subject.includes('\n');
  if (isShort && all.length === 1 && all.every(([, text]) => subject.endsWith(text))) return [];
  return all.flatMap(([name, text]) =>
    wrapCode([muted(`${name}: `), span(text, theme.teal)], width),
  );
}

function outputRows(call: Call, { width, expanded }: EntryLayout): readonly Line[] {
  const { start, end, live, byUser } = call;
  const { command, background } = Object(start.args) as Record<string, unknown>;
  // What a command in the background answers with is only advice for the model.
  const isCommand = typeof command === 'string' && !(background && end?.type === 'tool.completed');
  if (end && !expanded && !isCommand) return [];
  const lines = outputLines(end ? end.output : live);
  const whole = (some: readonly string[]) => some.flatMap((line) => wrapCode([span(line)], width));
  if (expanded || (end && byUser)) return foldedRows(lines, USER_COMMAND_LINES, expanded, whole);
  if (end) return endOfOutput(lines, end, width);
  return lines.slice(-LIVE_LINES).map((line) => truncate([muted(line)], width));
}

/** How a command ended is in its last lines, and why it failed is a little above them. */
function endOfOutput(lines: string[], end: NonNullable<Call['end']>, width: number): Line[] {
  const failed = end.type === 'tool.failed';
  if (failed && end.reason !== 'error') return [];
  const isRemark = (line: string, index: number) =>
    index === lines.length - 1 && RESTATES_SUMMARY.test(line);
  const telling = lines.filter((line, index) => line.trim() && !isRemark(line, index));
  const limit = failed ? KEPT_LINES_OF_FAILURE : KEPT_LINES;
  const kept = telling.length > limit + 1 ? telling.slice(-limit) : telling;
  const rows = kept.map((line) => truncate([failed ? span(line) : muted(line)], width));
  return kept === telling || !failed ? rows : [[muted('… earlier lines (^O)')], ...rows];
}
