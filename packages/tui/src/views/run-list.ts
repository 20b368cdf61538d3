import type { ReactiveState, RunSummary } from '@longhaul/core';
import { ENDINGS } from '../log/event-rows.js';
import { keyName, type Input } from '../terminal/keys.js';
import { clamp, formatCost, joinFacts, percent } from '../text/format.js';
import {
  fit,
  gap,
  hang,
  join,
  muted,
  restyle,
  span,
  spread,
  truncate,
  type Line,
  type Size,
} from '../text/line.js';
import { theme } from '../text/theme.js';
import { wrap } from '../text/wrap.js';
import { indexAfter } from '../widgets/choice-list.js';
import { PHASES } from './status-bar.js';

/** Stands in the list for every run that is under way. */
const ALL = '*';

export interface Runs {
  /** Absent unless the agent has listed runs. Whoever has waited longest for an answer is first. */
  listed?: readonly RunSummary[];
  /** By id, so that the mark stays with its run when the order changes. */
  marked?: string;
  /** True while one run has the screen. */
  isOpen?: boolean;
}

interface Column {
  title: string;
  width: number;
  cell(run: RunSummary): Line;
}

const FIGURES: Column[] = [
  {
    title: 'Plan',
    width: 5,
    cell: ({ progress }) => [span(progress ? `${progress.done}/${progress.total}` : '')],
  },
  { title: 'Ctx', width: 4, cell: ({ context }) => [span(context ? percent(context) : '')] },
  { title: 'Cost', width: 7, cell: (run) => [span(formatCost(run))] },
];
const STATE_WIDTH = 13;
const RUN_ROWS = 2;

/** Several runs on one screen, one of them marked. */
export class RunList {
  readonly #state: ReactiveState<Runs>;

  constructor(state: ReactiveState<Runs>) {
    this.#state = state;
  }

  get runs(): readonly RunSummary[] {
    return this.#state.get().listed ?? [];
  }

  get exists(): boolean {
    return this.#state.get().listed !== undefined;
  }

  get isShown(): boolean {
    return this.exists && !this.#state.get().isOpen;
  }

  /** The marked run, unless the mark is on all of them. */
  get marked(): RunSummary | undefined {
    return this.runs.find(({ id }) => id === this.#state.get().marked);
  }

  /** The runs that a message or a pause is for. */
  get addressed(): readonly RunSummary[] {
    return this.marked ? [this.marked] : this.#underWay;
  }

  list(runs: readonly RunSummary[]): void {
    const urgency = ({ waitingSince, ended }: RunSummary) =>
      waitingSince ?? (ended ? Number.MAX_VALUE : Number.MAX_SAFE_INTEGER);
    const listed = runs.toSorted((a, b) => urgency(a) - urgency(b));
    this.#state.update(({ marked, isOpen }) => {
      const stays = marked === ALL || listed.some(({ id }) => id === marked);
      return { listed, isOpen, marked: stays ? marked : listed[0]?.id };
    });
  }

  setOpen(isOpen: boolean): void {
    this.#state.update((runs) => ({ ...runs, isOpen }));
  }

  /** Says whether the input moved the mark. */
  handle(input: Input): boolean {
    const ids = [...this.runs.map(({ id }) => id), ALL];
    const stepped = indexAfter(
      keyName(input),
      ids.indexOf(this.#state.get().marked ?? ALL),
      ids.length,
    );
    const marked = input.type === 'click' && input.on === 'run' ? input.value : ids[stepped ?? -1];
    if (marked) this.#state.update((runs) => ({ ...runs, marked }));
    return !!marked;
  }

  /** Such as "1 waiting · 3 at work". */
  get summary(): string {
    const waiting = this.runs.filter(({ waitingSince }) => waitingSince).length;
    const paused = this.#underWay.filter(({ phase }) => phase === 'paused').length;
    const counts = {
      waiting,
      'at work': this.#underWay.length - waiting - paused,
      paused,
      ended: this.runs.length - this.#underWay.length,
    };
    return (
      joinFacts(
        ...Object.entries(counts).map(([word, count]) => count > 0 && `${count} ${word}`),
      ) || 'No runs'
    );
  }

  rows({ width, height }: Size): Line[] {
    const { runs, marked } = this;
    if (runs.length === 0)
      return wrap([muted('No run is live. One that starts will appear here.')], width);
    const columns = columnsFor(width);
    const heading = [gap(2), ...tableCells(columns, ({ title }) => [muted(title)])];
    const spacer: Line[] = runs.length * (RUN_ROWS + 1) + 2 <= height ? [[]] : [];
    const fitting = Math.max(1, Math.floor((height - 2) / RUN_ROWS));
    const index = marked ? runs.indexOf(marked) : runs.length;
    const top = clamp(index - Math.floor(fitting / 2), 0, runs.length - fitting);
    const rows = runs.slice(top, top + fitting).flatMap((run) => {
      const about = [
        muted(`${run.id}  `),
        span(run.activity, run.waitingSince ? theme.warning : theme.muted),
      ];
      const cells = tableCells(columns, (column) => column.cell(run));
      return [
        ...markedRows([cells, truncate(about, width - 2)], run.id, run === marked),
        ...spacer,
      ];
    });
    const hidden =
      runs.length > fitting ? [muted(`${top + 1}–${top + fitting} of ${runs.length}`)] : [];
    const all = spread([span('All runs', marked ? theme.muted : theme.title)], hidden, width - 2);
    return [heading, ...rows, ...markedRows([all], ALL, !marked)];
  }

  get #underWay(): RunSummary[] {
    return this.runs.filter(({ ended }) => !ended);
  }
}

/** The name and the branch share what the others leave. A narrow screen has only name and state. */
function columnsFor(width: number): Column[] {
  const figures = width >= 60 ? FIGURES : [];
  const taken = figures.reduce((sum, column) => sum + column.width + 2, STATE_WIDTH + 4);
  const branchWidth = figures.length > 0 ? Math.min(30, Math.floor((width - taken) * 0.42)) : -2;
  const branch: Column = {
    title: 'Branch',
    width: branchWidth,
    cell: (run) => [span(run.branch ?? '', theme.teal)],
  };
  return [
    {
      title: 'Run',
      width: width - taken - branchWidth - 2,
      cell: ({ name }) => [span(name, theme.strong)],
    },
    ...(figures.length > 0 ? [branch] : []),
    { title: 'State', width: STATE_WIDTH, cell: stateCell },
    ...figures,
  ];
}

function tableCells(columns: Column[], cell: (column: Column) => Line): Line {
  return join(
    columns.map((column) => fit(cell(column), column.width)),
    gap(2),
  );
}

function stateCell({ phase, ended }: RunSummary): Line {
  if (!ended) {
    const [label, style, mark = '▶'] = PHASES[phase];
    return [span(`${mark} ${label}`, style)];
  }
  const style = ended === 'killed' ? theme.danger : ENDINGS[ended][1];
  return [span(`■ ${ended.charAt(0).toUpperCase()}${ended.slice(1)}`, style)];
}

function markedRows(rows: Line[], id: string, isMarked: boolean): Line[] {
  return hang(span(isMarked ? '▸ ' : '  ', theme.title), rows).map((row) =>
    restyle(row, { target: `run ${id}` }),
  );
}
