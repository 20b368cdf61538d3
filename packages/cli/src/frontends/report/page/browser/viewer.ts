import type { Entry } from '../entry.js';
import { byId } from './dom.js';
import { rowOf } from './row.js';

/** Only so many rows are drawn at a time, however long the session is. */
const PAGE = 100;
const BEFORE_TARGET = 5;

const FILTERS: Record<string, (entry: Entry) => boolean | undefined> = {
  all: () => true,
  words: ({ kind }) => kind === 'user' || kind === 'model' || kind === 'task',
  failures: ({ failed }) => failed,
};

/** The transcript: a window on the entries that the search and the filter let through. */
export class Viewer {
  readonly #rows = byId('rows');
  readonly #query = byId<HTMLInputElement>('query');
  readonly #filter = byId<HTMLSelectElement>('filter');
  #matches: Entry[] = [];
  #search?: RegExp;
  #from = 0;
  #to = 0;

  constructor(private readonly entries: Entry[]) {
    for (const control of [this.#query, this.#filter]) {
      control.addEventListener('input', () => {
        this.#select();
        // The rows before may have been scrolled far past.
        if (this.#rows.getBoundingClientRect().top < 0) byId('transcript').scrollIntoView();
      });
    }
    byId('earlier').addEventListener('click', () => this.#extend(this.#from - PAGE, this.#to));
    byId('later').addEventListener('click', () => this.#extend(this.#from, this.#to + PAGE));
    byId('end').addEventListener('click', () => {
      this.#show(this.#matches.length - PAGE);
      this.#rows.lastElementChild?.scrollIntoView();
    });
    this.#select();
  }

  /** Drops the search, and shows a step among its neighbours. */
  goTo(step: number): void {
    [this.#query.value, this.#filter.value] = ['', 'all'];
    this.#select();
    const found = this.entries.findIndex((entry) => entry.step >= step);
    const index = found < 0 ? this.entries.length - 1 : found;
    this.#show(index - BEFORE_TARGET);
    const rows = [...this.#rows.children];
    const target = this.entries[index]?.step;
    rows.forEach((row, i) =>
      row.classList.toggle('chosen', this.entries[this.#from + i]?.step === target),
    );
    rows[index - this.#from]?.scrollIntoView({ block: 'center' });
  }

  #select(): void {
    const literal = this.#query.value.trim().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    const search = (this.#search = literal ? new RegExp(`(${literal})`, 'i') : undefined);
    const isFound = ({ label, title = '', result = '', texts }: Entry) =>
      !search || [label, title, result, ...texts].some((text) => search.test(text));
    this.#matches = this.entries.filter((it) => FILTERS[this.#filter.value]?.(it) && isFound(it));

    const [some, all] = [this.#matches, this.entries].map(({ length }) =>
      length.toLocaleString('en'),
    );
    byId('found').textContent = some === all ? `${all} entries` : `${some} of ${all} entries`;
    byId('end').hidden = this.#matches.length <= PAGE;
    this.#show(0);
  }

  #show(from: number): void {
    this.#rows.replaceChildren();
    this.#from = this.#to = Math.max(0, from);
    this.#extend(this.#from, this.#from + PAGE);
  }

  #extend(from: number, to: number): void {
    const draw = (start: number, end: number) =>
      this.#matches.slice(start, end).map((entry) => rowOf(entry, this.#search));
    const [start, end] = [Math.max(0, from), Math.min(to, this.#matches.length)];
    const first = this.#rows.firstElementChild;
    const top = () => first?.getBoundingClientRect().top ?? 0;
    const before = top();
    this.#rows.prepend(...draw(start, this.#from));
    this.#rows.append(...draw(this.#to, end));
    // What was being read stays where it is.
    scrollBy(0, top() - before);
    [this.#from, this.#to] = [start, end];
    byId('earlier').hidden = start === 0;
    byId('later').hidden = end === this.#matches.length;
  }
}
