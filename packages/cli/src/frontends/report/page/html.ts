import { spansOf, type Block, type Line } from '../document.js';

/** Markup that we wrote. Whatever else is put into a template is text. */
export class Html {
  constructor(readonly markup: string) {}
}

type Part = Html | string | number | false | undefined | Part[];

/** Not named `html`, as a formatter would then put white space into the templates. */
export function markup(strings: TemplateStringsArray, ...parts: Part[]): Html {
  return new Html(String.raw({ raw: strings }, ...parts.map(escaped)));
}

function escaped(part: Part): string {
  if (part instanceof Html) return part.markup;
  if (Array.isArray(part)) return part.map(escaped).join('');
  if (part === false || part === undefined) return '';
  return String(part).replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function lineHtml(line: Line): Html {
  const spans = spansOf(line).map((span) => {
    if (typeof span === 'string') return span;
    if ('code' in span) return markup`<code>${span.code}</code>`;
    return markup`<strong>${span.strong}</strong>`;
  });
  return markup`${spans}`;
}

/** A line with none of its styles, for a title. */
export const plainText = (line: Line) =>
  spansOf(line)
    .map((span) => (typeof span === 'string' ? span : 'code' in span ? span.code : span.strong))
    .join('');

export function blockHtml(block: Block, diffs?: Map<Block, Html>): Html {
  switch (block.kind) {
    case 'paragraph':
      return markup`<p${block.quiet && markup` class="quiet"`}>${lineHtml(block.line)}</p>`;
    case 'list': {
      const { items, ticks } = block;
      const box = (i: number) =>
        ticks && markup`<input type="checkbox" disabled${ticks[i] && ' checked'}>`;
      const rows = items.map((item, i) => markup`<li>${box(i)}${lineHtml(item)}</li>`);
      return markup`<ul${ticks && markup` class="checklist"`}>${rows}</ul>`;
    }
    case 'quote':
      return markup`<div class="quote ${block.keep}"><pre>${block.text}</pre></div>`;
    case 'diffs':
      return diffs?.get(block) ?? markup``;
    case 'table': {
      const [head = [], ...body] = block.rows;
      const titles = head.map((cell) => markup`<th>${cell}</th>`);
      const rows = body.map(
        (row) => markup`<tr>${row.map((cell) => markup`<td>${cell}</td>`)}</tr>`,
      );
      return markup`<table><tr>${titles}</tr>${rows}</table>`;
    }
  }
}
