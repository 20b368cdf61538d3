import type { CustomCommand, ReactiveState } from '@longhaul/core';
import { homedir } from 'node:os';
import { sep } from 'node:path';
import { contextPage } from '../context/context-page.js';
import { allCommands } from '../input/slash-commands.js';
import type { Session } from '../session.js';
import {
  gap,
  lineWidth,
  muted,
  span,
  spread,
  truncate,
  type Line,
  type Size,
} from '../text/line.js';
import { theme } from '../text/theme.js';
import { Pager, type Scrollable } from '../widgets/pager.js';
import { ChangesPage, type Changes } from './changes-page.js';
import { helpPage, welcomePage } from './help-page.js';

const TABS = ['Activity', 'Context', 'Changes', 'Help'] as const;
export type Tab = (typeof TABS)[number];

interface TabStates {
  tab: ReactiveState<Tab>;
  pageScroll: ReactiveState<number>;
  changes: ReactiveState<Changes>;
  customCommands: ReactiveState<readonly CustomCommand[]>;
}

/** The top row, and the page under it. */
export class Tabs {
  readonly changes: ChangesPage;
  readonly #states: TabStates;
  readonly #pager: Pager;
  /** The rows that a page scrolls by, as last drawn. */
  #pageRows = 1;

  constructor(states: TabStates) {
    this.#states = states;
    this.#pager = new Pager(states.pageScroll);
    this.changes = new ChangesPage(states.changes, this.#pager);
    states.tab.subscribe(() => this.#pager.toStart());
  }

  get current(): Tab {
    return this.#states.tab.get();
  }

  get pageRows(): number {
    return Math.max(1, this.current === 'Activity' ? this.#pageRows - 2 : this.#pager.shown - 1);
  }

  /** A name that is no tab's changes nothing. */
  show(name: string): void {
    this.#states.tab.set(TABS.find((tab) => tab === name) ?? this.current);
  }

  next(direction: -1 | 1): void {
    this.show(TABS.at((TABS.indexOf(this.current) + direction) % TABS.length) ?? 'Activity');
  }

  scrollable(session: Session): Scrollable {
    return this.current === 'Activity' ? session.view : this.#pager;
  }

  header({ state }: Session, width: number): Line {
    const { cwd, name } = state.session;
    const tabs = TABS.map((tab) =>
      span(` ${tab} `, {
        ...(tab === this.current ? theme.selected : theme.muted),
        target: `tab ${tab}`,
      }),
    );
    const room = width - lineWidth(tabs) - 2;
    const title = name ? truncate([span(name, theme.strong)], room) : [];
    const place = cwd && shorten(cwd, room - lineWidth(title) - (name ? 3 : 0));
    return spread(
      [...tabs, gap(1)],
      [...title, muted(name && place ? ` · ${place}` : place || '')],
      width,
    );
  }

  page(session: Session, size: Size, now: number): readonly Line[] {
    this.#pageRows = size.height;
    switch (this.current) {
      case 'Help':
        return this.#pager.window(
          helpPage(allCommands(this.#states.customCommands.get()), size.width),
          size.height,
        );
      case 'Context':
        return this.#pager.window(contextPage(session, size), size.height);
      case 'Changes':
        return this.changes.rows(size);
      case 'Activity': {
        const rows = session.view.rows(size, now);
        const welcome = welcomePage(session.state.session.id !== undefined);
        // A notice at the start is no reason to keep the first hints from a newcomer.
        const fits = rows.length === 0 || rows.length + welcome.length < size.height;
        const isFresh = fits && session.log.entries.every(({ type }) => type === 'notice.raised');
        return isFresh ? [...welcome, [], ...rows] : rows;
      }
    }
  }
}

/** The end of a path says most. */
function shorten(path: string, width: number): string {
  const home = homedir();
  const parts = ((path + sep).startsWith(home + sep) ? `~${path.slice(home.length)}` : path).split(
    sep,
  );
  while (parts.length > 2 && lineWidth([span(parts.join(sep))]) > width) parts.splice(0, 2, '…');
  return lineWidth([span(parts.join(sep))]) > width ? '' : parts.join(sep);
}
