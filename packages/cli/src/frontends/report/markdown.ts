import { formatCount, plural } from '../../base/format.js';
import { spansOf, type Block, type Line, type Section } from './document.js';

/** GitHub takes 65,536 characters in a pull request or a comment. */
const MAX_CHARACTERS = 60_000;
const WIDTH = 100;

/** How many items of a list, lines of a quote and parts of a section are shown. */
interface Room {
  items: number;
  lines: number;
  sections: number;
}

/**
 * What Markdown or a forge would act on: markup, maths, links, mentions, issue numbers and emoji.
 * A backslash does not stop a mention or a link, so a word with any of these is set as code.
 */
const ACTIVE =
  /[\\`*[\]<>|~#@{}]|&\S|\$(?![\d.,]+$)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|(?!(?<=\d):\d\d$):\S|\.\p{L}{2}|www\.|gh-\d/iu;
/** A word, less the punctuation of the sentence around it. */
const WORD = /[^\s("'](?:\S*[^\s.,;:!?)"'…])?/g;

/** Shows less and less of the long parts, until the whole fits in a pull request. */
export function toMarkdown(report: Section): string {
  for (let room = { items: 60, lines: 24, sections: 400 }; ;) {
    const markdown = sectionText(report, 1, room).join('\n\n');
    if (markdown.length <= MAX_CHARACTERS || room.sections === 0) return markdown;
    const { items, lines, sections } = room;
    room =
      lines > 1
        ? { items: Math.max(10, items >> 1), lines: lines >> 1, sections }
        : { items, lines, sections: sections >> 1 };
  }
}

function sectionText({ title, blocks, sections = [] }: Section, depth: number, room: Room) {
  const shown = depth === 1 ? sections : sections.slice(0, room.sections);
  const rest = sections.length - shown.length;
  const parts: string[] = [
    `${'#'.repeat(depth)} ${inline(title)}`,
    ...blocks.map((block) => blockText(block, room)).filter(Boolean),
    ...shown.flatMap((section) => sectionText(section, depth + 1, room)),
  ];
  return rest > 0 ? [...parts, more(rest)] : parts;
}

const more = (count: number) => `… and ${formatCount(count)} more, which \`--html\` shows.`;

function blockText(block: Block, room: Room): string {
  switch (block.kind) {
    case 'paragraph':
      return opening(block.line);
    case 'list': {
      const { items, ticks } = block;
      const box = (i: number) => (ticks ? `[${ticks[i] ? 'x' : ' '}] ` : '');
      const lines = items.slice(0, room.items).map((item, i) => `- ${box(i)}${opening(item)}`);
      if (items.length > room.items) lines.push(`- ${more(items.length - room.items)}`);
      return lines.join('\n');
    }
    case 'quote': {
      const text = excerpt(block, room.lines);
      const fence = fenceFor(text, 3);
      return `${fence}text\n${text}\n${fence}`;
    }
    case 'diffs':
      return blockText({ kind: 'list', items: block.items }, room);
    case 'table':
      return tableText(block.rows);
  }
}

/** Prose is wrapped here, as a forge would let a long line of a fenced block run out of sight. */
function excerpt({ text, keep }: Extract<Block, { kind: 'quote' }>, room: number): string {
  const isOutput = keep === 'end';
  const width = isOutput ? 3 * WIDTH : WIDTH;
  const rows = new RegExp(`.{1,${width}}(?: |$)|.{${width}}`, 'gsu');
  const lines = text.split('\n').flatMap((row) => row.match(rows)?.map((it) => it.trimEnd()) ?? '');
  const most = isOutput ? Math.ceil(room / 2) : room;
  if (lines.length <= most + 1) return lines.join('\n');
  const gap = `[… ${plural(lines.length - most, 'more line')}]`;
  return (isOutput ? [gap, ...lines.slice(-most)] : [...lines.slice(0, most), gap]).join('\n');
}

/** Padded, so that it reads as a table in a terminal too. */
function tableText(rows: string[][]): string {
  const [head = [], ...body] = rows.map((row) =>
    row.map((cell) => inline([cell]).replaceAll('|', '\\|')),
  );
  const widths = head.map((title, i) =>
    body.reduce((most, row) => Math.max(most, row[i]?.length ?? 0), Math.max(3, title.length)),
  );
  const text = (row: string[]) =>
    `| ${row.map((cell, i) => cell.padEnd(widths[i] ?? 0)).join(' | ')} |`;
  return [head, widths.map((width) => '-'.repeat(width)), ...body].map(text).join('\n');
}

/** At the start of a block, more is markup: a bullet, a rule or an item's number. */
function opening(line: Line): string {
  return inline(line).replace(/^(\d+(?=[.)](?: |$))|(?=[-+=]))/, '$1\\');
}

function inline(line: Line): string {
  // Two code spans that touch would be read as one with backticks in it, so they are made one.
  const runs: { text: string; isCode: boolean }[] = [];
  const add = (text: string, isCode = false) => {
    const last = runs.at(-1);
    if (last?.isCode === isCode) last.text += text;
    else if (text) runs.push({ text, isCode });
  };
  for (const span of spansOf(line)) {
    if (typeof span === 'string') {
      let at = 0;
      for (const { 0: word, index } of span.matchAll(WORD)) {
        if (!ACTIVE.test(word)) continue;
        add(span.slice(at, index));
        add(word, true);
        at = index + word.length;
      }
      add(span.slice(at));
    } else if ('code' in span) add(span.code, true);
    else add(`**${span.strong}**`);
  }
  return runs
    .map(({ text, isCode }) => (isCode ? codeSpan(text) : text))
    .join('')
    .trim();
}

function codeSpan(text: string): string {
  const fence = fenceFor(text, 1);
  const padding = text.includes('`') ? ' ' : '';
  return fence + padding + text + padding + fence;
}

/** More backticks than any that stand together in the text. */
function fenceFor(text: string, least: number): string {
  const runs = text.match(/`+/g) ?? [];
  return '`'.repeat(runs.reduce((most, run) => Math.max(most, run.length + 1), least));
}
