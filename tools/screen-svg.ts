// Draws a terminal's screen as SVG.
import type { Screen } from '@longhaul/testkit';

const CELL = { width: 8.4, height: 18 };
const MARGIN = 14;
const DARK = { background: '#18181c', foreground: '#d8dce3' };
const FONTS = "ui-monospace,'SF Mono',Menlo,'DejaVu Sans Mono',Consolas,monospace";

type Colors = typeof DARK;
type Shape = [x: number, y: number, width: number, height: number, opacity?: number];

/** Fonts leave gaps between these, so they are drawn as boxes, in shares of a cell. */
const SHAPES: Record<string, Shape> = {
  '█': [0, 0.1, 1, 0.8],
  '░': [0, 0.1, 1, 0.8, 0.25],
  '─': [0, 0.47, 1, 0.06],
  '│': [0.44, 0, 0.12, 1],
  '┃': [0.35, 0, 0.3, 1],
};

/** Whether each corner of a box goes on to the right, and downwards. */
const CORNERS: Record<string, [right: number, down: number]> = {
  '╭': [1, 1],
  '╮': [0, 1],
  '╰': [1, 0],
  '╯': [0, 0],
};

/** Cells that are drawn as one: a word, a row of one shape, or a symbol. */
interface Run {
  x: number;
  y: number;
  text: string;
  color: string;
  background?: string;
  /** Attributes of its text element. */
  font: string;
}

export function toSvg(screen: Screen, title: string, colors = DARK): string {
  const [width, height] = [left(screen.xterm.cols) + MARGIN, top(screen.xterm.rows) + MARGIN];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">`,
    `<title>${title}</title>`,
    `<rect width="100%" height="100%" rx="8" fill="${colors.background}"/>`,
    `<g font-family="${FONTS}" font-size="14">`,
    ...runs(screen, colors).flatMap(draw),
    '</g>',
    '</svg>\n',
  ].join('\n');
}

function runs({ xterm }: Screen, colors: Colors): Run[] {
  const found: Run[] = [];
  for (let y = 0; y < xterm.rows; y++) {
    for (let x = 0; x < xterm.cols; x++) {
      const cell = xterm.buffer.active.getLine(y)?.getCell(x);
      if (!cell) continue;
      const ink = cell.isFgDefault() ? colors.foreground : paletteColor(cell.getFgColor());
      const paper = cell.isBgRGB()
        ? `#${cell.getBgColor().toString(16).padStart(6, '0')}`
        : cell.isBgPalette()
          ? paletteColor(cell.getBgColor())
          : undefined;
      const [color, background] = cell.isInverse()
        ? [paper ?? colors.background, ink]
        : [ink, paper];
      const line = cell.isStrikethrough() ? 'line-through' : cell.isUnderline() && 'underline';
      const font =
        (cell.isBold() ? ' font-weight="bold"' : '') + (line ? ` text-decoration="${line}"` : '');
      const next = { x, y, text: cell.getChars() || ' ', color, background, font };
      const last = found.at(-1);
      if (last && continues(last, next)) last.text += next.text;
      else found.push(next);
    }
  }
  return found;
}

/** Each word is placed by itself, so that a font of another width cannot shift the columns. */
function continues(run: Run, next: Run): boolean {
  const sameLook =
    run.color === next.color && run.font === next.font && run.background === next.background;
  const sameKind =
    SHAPES[next.text] || next.text === ' '
      ? run.text.endsWith(next.text)
      : /^[!-~]+$/.test(run.text + next.text);
  return run.y === next.y && sameLook && sameKind;
}

function draw(run: Run): string[] {
  const { x, y, text, color, background, font } = run;
  const shape = SHAPES[text.charAt(0)];
  const corner = CORNERS[text.charAt(0)];
  if (shape) return [box(run, shape)];
  if (corner) {
    const outline = `M${left(x + corner[0])} ${top(y + 0.5)}Q${left(x + 0.5)} ${top(y + 0.5)} ${left(x + 0.5)} ${top(y + corner[1])}`;
    return [`<path d="${outline}" fill="none" stroke="${color}"/>`];
  }
  const escaped = text.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  return [
    ...(background ? [box({ ...run, color: background }, [0, 0, 1, 1])] : []),
    ...(text.trim()
      ? [`<text x="${left(x)}" y="${top(y + 0.76)}" fill="${color}"${font}>${escaped}</text>`]
      : []),
  ];
}

function box({ x, y, text, color }: Run, [dx, dy, width, height, opacity = 1]: Shape): string {
  const [right, bottom] = [left(x + dx + text.length - 1 + width), top(y + dy + height)];
  const outline = `M${left(x + dx)} ${top(y + dy)}H${right}V${bottom}H${left(x + dx)}z`;
  return `<path d="${outline}" fill="${color}" opacity="${opacity}" shape-rendering="crispEdges"/>`;
}

function left(column: number): number {
  return Number((MARGIN + column * CELL.width).toFixed(1));
}

function top(row: number): number {
  return Number((MARGIN + row * CELL.height).toFixed(1));
}

/** The colour cube and the greys of the 256-colour palette, which are all that the dashboard's text uses. */
function paletteColor(index: number): string {
  const level = (step: number) => (step === 0 ? 0 : 55 + 40 * step);
  const cube = [36, 6, 1].map((unit) => level(Math.floor((index - 16) / unit) % 6));
  return `rgb(${index >= 232 ? cube.fill(8 + 10 * (index - 232)) : cube})`;
}
