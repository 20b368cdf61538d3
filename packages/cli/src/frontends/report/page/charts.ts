import { formatCost, formatDuration, formatTokens } from '../../../base/format.js';
import { oneLine } from '../../../base/printable.js';
import { present, type Tone } from '../document.js';
import type { Account, Incident, Reading } from '../read/account.js';
import { INCIDENT_NAMES } from '../write/course.js';
import { runState } from '../write/words.js';
import { markup, type Html } from './html.js';

// All rows share one axis, the time worked. They are placed in per cent, so they fit any width.

/** How finely a curve and the marks are drawn, and how many parts of a curve can be pointed at. */
const COLUMNS = 400;
const TARGETS = 100;
const TICK_SECONDS = [1, 2, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 7200, 21_600, 43_200];
const MAX_TICKS = 6;

const LANES: Record<string, Partial<Record<Incident['kind'], Tone>>> = {
  Checks: { passed: 'good', failed: 'bad' },
  Denied: { denied: 'warn', 'put back': 'bad' },
  Loops: { loop: 'bad', restart: 'warn' },
  Retries: { retry: 'warn' },
  Compactions: { compaction: 'plain' },
};

interface Bar {
  from: number;
  to: number;
  step: number;
  tone: Tone;
  number: number;
  title: string;
}

/** The timeline, and the charts of context and cost under it. Each part links to its step. */
export function charts(account: Account): Html {
  const total = Math.max(1, account.position.at);
  const share = (at: number) => Number(((100 * at) / total).toFixed(2));
  const lanes = Object.entries(LANES).map(([name, tones]) => {
    const incidents = account.incidents.filter(({ kind }) => kind in tones);
    const draw = (incident: Incident) => mark(incident, tones[incident.kind], share(incident.at));
    const keyOf = ({ kind, at }: Incident) => `${kind} ${Math.floor((COLUMNS * at) / total)}`;
    const distinct = new Map(incidents.map((incident) => [keyOf(incident), incident]));
    return lane(name, [...distinct.values()].map(draw));
  });
  const bars = (all: Bar[]) => all.map((it) => bar(it, share(it.from), share(it.to - it.from)));
  return markup`<div class="charts">${[
    account.runs.length > 1 && lane('Runs', bars(runBars(account))),
    lane('Tasks', bars(taskBars(account))),
    lanes,
    curves(account, total),
    axis(total, share),
  ]}</div>`;
}

function runBars(account: Account): Bar[] {
  return account.runs.map((run, i) => {
    const { offset, start, end, ending } = run;
    return {
      from: offset,
      to: offset + end - start,
      step: run.firstStep,
      tone: run === account.current || ending?.reason === 'done' ? 'plain' : 'warn',
      number: i + 1,
      title: `Run ${i + 1}: ${runState(account, run)}, after ${formatDuration(end - start)}`,
    };
  });
}

function taskBars({ attempts, position }: Account): Bar[] {
  return attempts.map(({ number, title, from, to = position, outcome }) => {
    const isDone = outcome?.reason === 'done';
    const state = isDone ? 'done' : outcome ? 'given up' : 'unfinished';
    return {
      from: from.at,
      to: to.at,
      step: from.step + 1,
      tone: !outcome ? 'plain' : !isDone ? 'bad' : outcome.check?.passed ? 'good' : 'warn',
      number,
      title: `Task ${number}, ${state}: ${oneLine(title, 120)}`,
    };
  });
}

const link = (step: number, title: string, shape: Html) =>
  markup`<a href="#step-${step}" tabindex="-1"><title>${title}</title>${shape}</a>`;

/** The inner `svg` hides a number for which the bar is too narrow. */
function bar({ step, title, tone, number }: Bar, x: number, width: number): Html {
  const place = markup`x="${x}%" width="${Math.max(width, 0.3)}%"`;
  const label = width > 3 && markup`<text x="50%" y="50%">${number}</text>`;
  const shape = markup`<svg ${place} class="bar ${tone}"><rect width="100%" height="100%" rx="4"/>${label}</svg>`;
  return link(step, title, shape);
}

function mark({ kind, step, subject, reason }: Incident, tone: Tone | undefined, x: number): Html {
  const title = present([`${INCIDENT_NAMES[kind]} at step ${step}`, subject, reason]).join('\n');
  // A passed check differs from a failed one in shape too.
  const shape =
    tone === 'good'
      ? markup`<circle class="mark ${tone}" cx="${x}%" cy="50%" r="4.5"/>`
      : markup`<line class="mark ${tone}" x1="${x}%" x2="${x}%" y1="25%" y2="75%"/>`;
  return link(step, title, shape);
}

function lane(name: string, shapes: Html[]): Html | false {
  if (shapes.length === 0) return false;
  return markup`<span class="quiet">${name}</span><svg class="lane" role="img" aria-label="${name} over time">${shapes}</svg>`;
}

function curves({ readings, position, tokensSpent }: Account, total: number): Html[] {
  const last = readings.at(-1);
  if (!last) return [];
  const points = [...readings, { ...last, ...position, spent: tokensSpent }];
  const window = points.reduce((most, it) => Math.max(most, it.window, it.tokens), 1);
  const context = { name: 'Context', top: window, format: formatTokens };
  const spending = position.cost
    ? { name: 'Cost', top: position.cost, format: formatCost }
    : { name: 'Tokens spent', top: tokensSpent || 1, format: formatTokens };
  return [
    curve(context, points, total, ({ tokens }) => tokens),
    curve(spending, points, total, ({ cost = 0, spent }) => (position.cost ? cost : spent)),
  ];
}

interface Scale {
  name: string;
  top: number;
  format(value: number): string;
}

function curve(scale: Scale, all: Reading[], total: number, valueOf: (it: Reading) => number) {
  const { name, top, format } = scale;
  /** The points of each of so many columns, lowest value first. */
  const columns = (count: number) => {
    const groups = new Map<number, Reading[]>();
    for (const point of all) {
      const column = Math.min(count - 1, Math.floor((count * point.at) / total));
      groups
        .set(column, groups.get(column) ?? [])
        .get(column)
        ?.push(point);
    }
    return [...groups].map(([column, points]) => {
      const sorted = points.toSorted((a, b) => valueOf(a) - valueOf(b));
      // Both extremes stay, so that no peak and no compaction is smoothed away.
      const [low, high] = [sorted[0], sorted.at(-1)];
      return { column, high, extremes: points.filter((it) => it === low || it === high) };
    });
  };
  // In steps, as a value holds until the next one.
  const stepTo = (point: Reading) =>
    `H${((1000 * point.at) / total).toFixed(1)}V${(100 - (100 * valueOf(point)) / top).toFixed(1)}`;
  const drawn = columns(COLUMNS).flatMap(({ extremes }) => extremes.map(stepTo));
  const targets = columns(TARGETS).map(({ column, high }, i, parts) => {
    const width = (parts[i + 1]?.column ?? TARGETS) - column;
    const shape = markup`<rect class="target" x="${column}%" width="${width}%" height="100%"/>`;
    return high && link(high.step, `Step ${high.step}: ${format(valueOf(high))}`, shape);
  });
  const line = `M0,100${drawn.join('')}H1000`;
  return markup`<span class="quiet scale">${name}<small>0 to ${format(top)}</small></span><svg class="curve" role="img" aria-label="${name} over time"><svg viewBox="0 0 1000 100" preserveAspectRatio="none"><path class="area" d="${line}V100H0Z"/><path class="line" d="${line}"/></svg>${targets}</svg>`;
}

function axis(total: number, share: (at: number) => number): Html {
  const gap =
    1000 * (TICK_SECONDS.find((seconds) => total / seconds <= 1000 * MAX_TICKS) ?? 0) ||
    86_400_000 * Math.ceil(total / 86_400_000 / MAX_TICKS);
  // The last tick is the total, and the one before must leave room for it.
  const ticks = Array.from({ length: Math.ceil((0.8 * total) / gap) }, (_, i) => i * gap);
  const labels = [...ticks, total].map((at) => {
    const text = at === 0 ? '0' : formatDuration(at).replace(/ 0\w$/, '');
    return markup`<text x="${share(at)}%" y="70%">${text}</text>`;
  });
  return markup`<span></span><svg class="axis" aria-hidden="true">${labels}</svg>`;
}
