import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import { highlight, unescapeHtml } from './highlight.js';
import { box, BOX } from './layout.js';
import { hang, indent, muted, span, type Line } from './line.js';
import { Memo } from './memo.js';
import { table } from './table.js';
import { bold, theme, type Style } from './theme.js';
import { wrap, wrapCode } from './wrap.js';

/** The parser takes quadratic time on some long paragraphs, and those are data, not prose. */
const MAX_CHARS = 100_000;
const MAX_LINE = 5000;
/** Quotes and lists stop nesting when less room than this is left. */
const MIN_WIDTH = 8;

/** While a reply streams, only its last block is new. */
const drawn = new Memo<Line[]>(400);

/** Draws Markdown, whole or cut off anywhere. */
export function markdown(source: string, width: number): Line[] {
  const plain = () => wrap([span(source)], width);
  if (source.length > MAX_CHARS || source.split('\n').some((line) => line.length > MAX_LINE)) {
    return plain();
  }
  try {
    return blocks(new Lexer({ gfm: true }).lex(source), width, true);
  } catch {
    // Thousands of nested quotes overflow the parser's stack.
    return plain();
  }
}

function blocks(tokens: Token[], width: number, spaced: boolean): Line[] {
  return (tokens as MarkedToken[])
    .map((token) => drawn.get(`${width} ${token.type} ${token.raw}`, () => block(token, width)))
    .filter((rows) => rows.length > 0)
    .flatMap((rows, index) => (spaced && index > 0 ? [[], ...rows] : rows));
}

function block(token: MarkedToken, width: number): Line[] {
  if (token.type === 'space' || token.type === 'checkbox') return [];
  if (width < MIN_WIDTH) return wrap([span(token.raw.trimEnd())], width);
  switch (token.type) {
    case 'heading':
      return wrap(inline(token.tokens, token.depth <= 2 ? theme.title : theme.strong), width);
    case 'paragraph':
    case 'text':
      return wrap(inline(token.tokens ?? [token], theme.plain), width);
    case 'code': {
      const language = token.lang?.split(/\s/)[0] ?? '';
      const rows = wrapCode(highlight(token.text, language), width - BOX.width);
      return [...box(language, { rows }, width, theme.muted).rows];
    }
    case 'blockquote':
      return indent(muted('│ '), blocks(token.tokens, width - 2, true));
    case 'list':
      return list(token, width);
    case 'table': {
      const header = token.header.map((cell) => inline(cell.tokens, theme.strong));
      const rows = token.rows.map((row) => row.map((cell) => inline(cell.tokens, theme.plain)));
      return table(header, rows, token.align, width);
    }
    case 'hr':
      return [[muted('─'.repeat(Math.min(width, 40)))]];
    default:
      return wrap([span(token.raw.trimEnd())], width);
  }
}

function list({ items, ordered, start }: Tokens.List, width: number): Line[] {
  const first = Number(start);
  const digits = String(first + items.length - 1).length;
  return items.flatMap((item, index) => {
    const bullet = ordered ? `${String(first + index).padStart(digits)}. ` : '• ';
    const marker = item.task ? `${bullet}[${item.checked ? 'x' : ' '}] ` : bullet;
    const rows = blocks(item.tokens, width - marker.length, false);
    return hang(span(marker, theme.accent), rows.length > 0 ? rows : [[]]);
  });
}

function inline(tokens: Token[], style: Style): Line {
  return (tokens as MarkedToken[]).flatMap((token): Line => {
    switch (token.type) {
      case 'strong':
        return inline(token.tokens, bold(style));
      case 'em':
        return inline(token.tokens, { ...style, underline: true });
      case 'del':
        // One tilde means "about" or the home folder far more often than a deletion.
        if (!token.raw.startsWith('~~'))
          return [span('~', style), ...inline(token.tokens, style), span('~', style)];
        return inline(token.tokens, { ...style, strike: true });
      case 'codespan':
        return [span(token.text, { ...style, ...theme.teal })];
      case 'link': {
        const label = inline(token.tokens, { ...style, ...theme.accent, underline: true });
        return token.href.endsWith(token.text) ? label : [...label, muted(` (${token.href})`)];
      }
      case 'br':
        return [span('\n')];
      case 'checkbox':
        return [];
      case 'text':
      case 'escape':
        return [span(unescapeHtml(token.text), style)];
      default:
        return [span(token.raw, style)];
    }
  });
}
