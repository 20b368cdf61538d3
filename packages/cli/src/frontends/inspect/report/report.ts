import type { Paint } from '../../streams.js';
import { formatTokens, plural } from '../../../base/format.js';
import { oneLine } from '../../../base/printable.js';
import type { Inspection } from '../analyse/inspection.js';
import { chart, peakOf } from './chart.js';

interface View {
  paint: Paint;
  /** Of a section's body. */
  width: number;
}

const MAX_ROWS = 10;
const BAR = 20;
const NAME = 24;

/** The text report. All that comes from the transcript goes through `oneLine`. */
export function report(title: string, inspection: Inspection, paint: Paint, columns = 100): string {
  const view = { paint, width: Math.max(60, Math.min(100, columns)) - 2 };
  const { model, exact, messages, steps, calls, tokens, unpaired, loops, compaction } = inspection;
  const section = (heading: string, lines: string[]) =>
    lines.length === 0 ? [] : ['', paint('bold', heading), ...lines.map((line) => `  ${line}`)];
  const none = [paint('green', 'None.')];

  const counts = [
    plural(messages, 'message'),
    plural(steps, 'step'),
    plural(calls, 'tool call'),
    plural(inspection.prompts, 'prompt'),
  ];
  const size = `${plural(tokens.total, 'token')} (${exact ? '' : 'estimated for '}${oneLine(model, 40)})`;
  return [
    paint('bold', oneLine(title, view.width)),
    counts.join(' · '),
    size,
    ...section('Tokens by role', roles(inspection, view)),
    ...section('Tokens by tool', tools(inspection, view)),
    ...section('Largest messages', largest(inspection, view)),
    ...section('Context by step', context(inspection, view)),
    ...section('Unpaired calls', unpaired.length > 0 ? unpairedCalls(inspection, view) : none),
    ...section('Loops', loops.length > 0 ? loopsFound(inspection, view) : none),
    ...section(
      `Compaction at a window of ${plural(compaction.contextWindow, 'token')}`,
      savings(inspection, view),
    ),
  ].join('\n');
}

function roles({ tokens }: Inspection, view: View): string[] {
  const rows = tokens.byRole.map((row) => ({
    ...row,
    name: row.role,
    note: plural(row.messages, 'message'),
  }));
  const overhead = { name: 'overhead', tokens: tokens.overhead, note: 'tool definitions, framing' };
  return shares([...rows, overhead], tokens.total, view);
}

function tools({ tokens }: Inspection, view: View): string[] {
  const rows = tokens.byTool.map((row) => ({
    ...row,
    name: row.tool,
    note: plural(row.calls, 'call'),
  }));
  return [...shares(rows.slice(0, MAX_ROWS), tokens.total, view), ...more(rows, view)];
}

function shares(
  rows: { name: string; tokens: number; note: string }[],
  total: number,
  { paint }: View,
) {
  const names = rows.map(({ name }) => oneLine(name, NAME));
  const width = Math.max(12, ...names.map(({ length }) => length));
  return rows.map(({ tokens, note }, index) => {
    const filled = Math.min(BAR, Math.round((tokens / total) * BAR));
    const bar = paint('cyan', '█'.repeat(filled)) + paint('dim', '·'.repeat(BAR - filled));
    const figures = formatTokens(tokens).padStart(6) + percent(tokens, total).padStart(5);
    return `${names[index]?.padEnd(width)}${figures}  ${bar}  ${paint('dim', note)}`;
  });
}

function largest({ tokens }: Inspection, { paint, width }: View): string[] {
  const names = tokens.largest.map(({ role, tool }) =>
    tool === null ? role : `${oneLine(tool, NAME)} ${role === 'tool' ? 'result' : 'call'}`,
  );
  const nameWidth = Math.max(...names.map(({ length }) => length));
  return tokens.largest.map(({ message, tokens, start }, index) => {
    const head = `${`#${message}`.padEnd(6)}${formatTokens(tokens).padStart(5)}  ${names[index]?.padEnd(nameWidth)}  `;
    return head + paint('dim', oneLine(start, width - head.length));
  });
}

function context({ tokens, compaction }: Inspection, { paint, width }: View): string[] {
  if (compaction.atSteps.length === 0 || compaction.error !== null) {
    return chart(tokens.byStep, tokens.byStep, width, paint);
  }
  const legend = `${paint('cyan', '█')} with compaction  ${paint('dim', '░')} what it removes`;
  return [...chart(tokens.byStep, compaction.byStep, width, paint), `        ${legend}`];
}

function unpairedCalls({ unpaired }: Inspection, view: View): string[] {
  const lines = unpaired.slice(0, MAX_ROWS).map(({ message, missing, id, tool }) => {
    const what = missing === 'result' ? `The call of ${oneLine(tool ?? '', NAME)}` : 'The result';
    const label = id === '' ? 'no id' : oneLine(id, 40);
    return `${`#${message}`.padEnd(6)} ${what} (${label}) has no ${missing}.`;
  });
  return [...lines, ...more(unpaired, view)];
}

function loopsFound({ loops }: Inspection, view: View): string[] {
  const { paint, width } = view;
  const lines = loops.slice(0, MAX_ROWS).flatMap((loop) => {
    const { status, kind, firstStep, lastStep, message, evidence } = loop;
    const steps = firstStep === lastStep ? `Step ${firstStep}` : `Steps ${firstStep}–${lastStep}`;
    return [
      `${steps}: ${paint(status === 'confirmed' ? 'red' : 'yellow', status)} ${kind}`,
      ...wrap(message, width - 2).map((line) => `  ${line}`),
      ...[...new Set(evidence)].flatMap((attempt) =>
        wrap(attempt, width - 4).map((line, index) =>
          paint('dim', `  ${index ? ' ' : '-'} ${line}`),
        ),
      ),
    ];
  });
  return [...lines, ...more(loops, view)];
}

function savings({ tokens, compaction }: Inspection, { paint, width }: View): string[] {
  const { contextWindow, atSteps, byStep, error, recorded } = compaction;
  if (error !== null) return wrap(`It would fail at step ${byStep.length + 1}. ${error}`, width);
  const peak = peakOf(tokens.byStep);
  if (atSteps.length === 0) {
    return [
      `None: the largest request takes ${percent(peak, contextWindow)} of the window.`,
      paint('dim', 'Try another size with --context-window.'),
    ];
  }

  const sum = (sizes: number[]) => sizes.reduce((total, size) => total + size, 0);
  const over = (sizes: number[]) => sizes.filter((size) => size > contextWindow).length;
  const row = (label: string, figure: (sizes: number[]) => number) =>
    `${label.padEnd(24)}${formatTokens(figure(tokens.byStep)).padStart(6)} → ${formatTokens(figure(byStep))}`;
  const [before, after] = [sum(tokens.byStep), sum(byStep)];
  const saved = after < before ? paint('green', `  (${percent(before - after, before)} less)`) : '';
  return [
    `${plural(atSteps.length, 'compaction')}, from step ${atSteps[0]}.`,
    row('Largest request', peakOf),
    row('Requests over the window', over),
    row('Input of all requests', sum) + saved,
    paint(
      'dim',
      recorded
        ? 'As the session ran. To replay it at another size, give --context-window.'
        : "A model's summaries and prompt caching are not counted.",
    ),
  ];
}

const more = ({ length }: unknown[], { paint }: View) =>
  length > MAX_ROWS ? [paint('dim', `And ${length - MAX_ROWS} more, which --json lists.`)] : [];

function percent(part: number, whole: number): string {
  const share = (100 * part) / whole;
  return share > 0 && share < 1 ? '<1%' : `${Math.round(share)}%`;
}

function wrap(text: string, width: number): string[] {
  const lines = oneLine(text, 4 * width).match(
    new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S{${width}}`, 'gu'),
  );
  return lines ?? [];
}
