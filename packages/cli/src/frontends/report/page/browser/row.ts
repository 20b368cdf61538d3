import type { Entry } from '../entry.js';
import { element } from './dom.js';

const MAX_MARKS = 200;
const AROUND = 80;

/** One entry of the transcript, with what matches the search marked. */
export function rowOf(entry: Entry, search?: RegExp): HTMLElement {
  const { kind, step, time, label, title = '', result = '', failed, texts } = entry;
  const place = element('a', 'step', String(step));
  place.href = `#step-${step}`;
  place.title = `Step ${step}, ${new Date(time).toLocaleString()}`;
  const head = [
    element('b', '', ...marked(label, search)),
    element('span', 'title', ...marked(title, search)),
    element('span', 'result', ...marked(result, search)),
  ];
  const body = () => texts.map((text) => element('pre', '', ...marked(text, search)));
  const row = element('article', `${kind}${failed ? ' failed' : ''}`, place);

  if (kind === 'user' || kind === 'model' || texts.length === 0) {
    row.append(element('div', '', element('div', 'row', ...head), ...body()));
    return row;
  }
  const details = element('details', '', element('summary', 'row', ...head));
  details.addEventListener('toggle', () => details.append(...body()), { once: true });
  const hit = search && !search.test(title) && excerpt(texts, search);
  row.append(element('div', '', details, hit ? element('p', 'hit', ...marked(hit, search)) : ''));
  return row;
}

/** The first match in a text that is folded away, with the rest of its line. */
function excerpt(texts: string[], search: RegExp): string | undefined {
  for (const text of texts) {
    const match = search.exec(text);
    if (!match) continue;
    const start = Math.max(match.index - AROUND, text.lastIndexOf('\n', match.index) + 1);
    return text.slice(start, match.index + match[0].length + AROUND).split('\n')[0];
  }
  return undefined;
}

/** `search` has one group, so every second part is a match. */
function marked(text: string, search?: RegExp): (Node | string)[] {
  if (!search) return [text];
  const parts = text.split(search);
  const rest = parts.splice(2 * MAX_MARKS).join('');
  return [...parts.map((part, i) => (i % 2 === 1 ? element('mark', '', part) : part)), rest];
}
