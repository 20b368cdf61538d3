import type { AgentEvent, FileDiff, ReactiveState } from '@longhaul/core';
import { keyName, type Input } from '../terminal/keys.js';
import { diffRows, diffStat } from '../text/diff-rows.js';
import { parseDiff } from '../text/diff.js';
import { clamp } from '../text/format.js';
import { rule } from '../text/layout.js';
import { muted, restyle, span, spread, type Line, type Size, type Span } from '../text/line.js';
import { theme } from '../text/theme.js';
import { wrap } from '../text/wrap.js';
import { indexAfter } from '../widgets/choice-list.js';
import type { Pager } from '../widgets/pager.js';

const FILE_ROWS = 6;
const KINDS: Record<FileDiff['kind'], Span> = {
  added: span('A ', theme.good),
  modified: span('M ', theme.warning),
  deleted: span('D ', theme.danger),
};
const OMISSIONS: Record<NonNullable<FileDiff['omitted']>, string> = {
  binary: 'This file is not text.',
  'too long': 'This diff is too long to show here. `longhaul diff` prints it.',
  uncovered: 'Checkpoints leave this file out, because it is ignored or huge.',
};

export interface Changes {
  /** Absent until the agent has answered. */
  files?: readonly FileDiff[];
  /** The path of the file whose diff is shown. */
  shown?: string;
}

/** The files that the session has changed, and under them the diff of one. */
export class ChangesPage {
  readonly #state: ReactiveState<Changes>;
  readonly #pager: Pager;
  #drawn: { file: FileDiff; width: number; rows: Line[] } | undefined;

  constructor(state: ReactiveState<Changes>, pager: Pager) {
    this.#state = state;
    this.#pager = pager;
  }

  apply(event: AgentEvent): void {
    if (event.type === 'session.created') this.#state.set({});
    if (event.type === 'files.diffed')
      this.#state.update(({ shown }) => ({ shown, files: event.files }));
  }

  /** Says whether the input chose a file. */
  handle(input: Input): boolean {
    const { files = [] } = this.#state.get();
    const key = keyName(input);
    const stepped =
      key === 'up' || key === 'down' ? indexAfter(key, this.#index, files.length) : undefined;
    const file =
      files[input.type === 'click' && input.on === 'file' ? Number(input.value) : (stepped ?? -1)];
    if (!file) return false;
    this.#state.set({ files, shown: file.path });
    this.#pager.toStart();
    return true;
  }

  rows({ width, height }: Size): readonly Line[] {
    const { files } = this.#state.get();
    const index = this.#index;
    const file = files?.[index];
    if (!file)
      return [[muted(files ? 'This session has changed no file.' : 'No changes are known yet.')]];

    const listed = clamp(Math.floor(height / 3), 1, Math.min(FILE_ROWS, files.length));
    const top = clamp(index - Math.floor(listed / 2), 0, files.length - listed);
    const list = files.slice(top, top + listed).map((each, y) => {
      const name = span(each.path, each === file ? theme.title : theme.plain);
      const row = spread(
        [span(each === file ? '▸ ' : '  ', theme.title), KINDS[each.kind], name],
        diffStat(each),
        width,
      );
      return restyle(row, { target: `file ${top + y}` });
    });
    const sum = (kind: 'added' | 'removed') => files.reduce((total, each) => total + each[kind], 0);
    const total = [
      muted(`file ${index + 1} of ${files.length} · in all`),
      ...diffStat({ added: sum('added'), removed: sum('removed') }),
    ];
    const divider = rule([span(file.path, theme.strong)], total, width);
    return [...list, divider, ...this.#pager.window(this.#diff(file, width), height - listed - 1)];
  }

  get #index(): number {
    const { files = [], shown } = this.#state.get();
    return Math.max(
      0,
      files.findIndex(({ path }) => path === shown),
    );
  }

  #diff(file: FileDiff, width: number): Line[] {
    if (file.omitted) return wrap([muted(OMISSIONS[file.omitted])], width);
    if (this.#drawn?.file !== file || this.#drawn.width !== width) {
      this.#drawn = { file, width, rows: diffRows(parseDiff(file.patch), width, file.path) };
    }
    return this.#drawn.rows;
  }
}
