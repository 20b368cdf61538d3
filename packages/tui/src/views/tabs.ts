import type { ReactiveState } from '@longhaul/core';
import { homedir } from 'node:os';
import { sep } from 'node:path';
import { contextPage } from '../context/context-page.js';
import type { Session } from '../session.js';
import { gap, lineWidth, muted, span, spread, type Line, type Size } from '../text/line.js';
import { theme } from '../text/theme.js';
import { Pager, type Scrollable } from '../widgets/pager.js';
import { helpPage, welcomePage } from './help-page.js';

const TABS = ['Activity', 'Context', 'Help'] as const;
export type Tab = (typeof TABS)[number];

const label = (tab: Tab) => ` ${tab} `;

/** The top row, and the page under it. */
export class Tabs {
  readonly #tab: ReactiveState<Tab>;
  readonly #pager: Pager;
  /** The height of the page, as last drawn. */
  height = 1;

  constructor(tab: ReactiveState<Tab>, scroll: ReactiveState<number>) {
    this.#tab = tab;
    this.#pager = new Pager(scroll);
    tab.subscribe(() => this.#pager.toStart());
  }

  get current(): Tab {
    return this.#tab.get();
  }

  show(tab: Tab): void {
    this.#tab.set(tab);
  }

  next(direction: -1 | 1): void {
    this.show(TABS.at((TABS.indexOf(this.current) + direction) % TABS.length) ?? 'Activity');
  }

  clickAt(x: number): void {
    let edge = 0;
    this.show(TABS.find((tab) => x < (edge += label(tab).length)) ?? this.current);
  }

  scrollable(session: Session): Scrollable {
    return this.current === 'Activity' ? session.view : this.#pager;
  }

  header(cwd: string | undefined, width: number): Line {
    const tabs = TABS.map((tab) =>
      span(label(tab), tab === this.current ? theme.selected : theme.muted),
    );
    const place = cwd ? [muted(shorten(cwd, width - lineWidth(tabs) - 2))] : [];
    return spread([...tabs, gap(1)], place, width);
  }

  page(session: Session, size: Size, now: number): readonly Line[] {
    this.height = size.height;
    if (this.current === 'Help') return this.#pager.window(helpPage(size.width), size.height);
    if (this.current === 'Context')
      return this.#pager.window(contextPage(session, size), size.height);
    if (session.log.entries.length > 0) return session.view.rows(size, now);
    return welcomePage(session.state.session.id !== undefined);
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
