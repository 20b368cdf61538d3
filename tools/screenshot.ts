// Makes docs/demo.svg from the last screen of a real run of the built `longhaul demo`.
import { PseudoTerminal, scratchDir, type Screen } from '@longhaul/testkit';
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { BIN } from './command.js';

const PICTURE = fileURLToPath(new URL('../docs/demo.svg', import.meta.url));

const SIZE = { columns: 100, rows: 45 };
const CELL = { width: 8.4, height: 18 };
const MARGIN = 14;
const [BACKGROUND, FOREGROUND] = ['#16181d', '#d8dce3'];
const FONTS = "ui-monospace,'SF Mono',Menlo,'DejaVu Sans Mono',Consolas,monospace";

type Shape = [x: number, y: number, width: number, height: number, opacity?: number];

/** Fonts leave gaps between these, so they are drawn as boxes, in shares of a cell. */
const SHAPES: Record<string, Shape> = {
  '█': [0, 0.1, 1, 0.8],
  '░': [0, 0.1, 1, 0.8, 0.25],
  '─': [0, 0.47, 1, 0.06],
  '│': [0.44, 0, 0.12, 1],
  '┃': [0.35, 0, 0.3, 1],
};

/** Cells that are drawn as one: a word, a row of one shape, or a symbol. */
interface Run {
  x: number;
  y: number;
  text: string;
  color: string;
  bold: boolean;
  inverse: boolean;
}

const env = { PATH: process.env.PATH, HOME: scratchDir() };
const demo = new PseudoTerminal(process.execPath, [BIN, 'demo'], { ...SIZE, env });
try {
  await demo.shows(/■ Done[^]*● Idle/);
  writeFileSync(PICTURE, toSvg(demo));
  console.log(`Wrote ${PICTURE}`);
} finally {
  await demo.kill('SIGTERM');
}

function toSvg(screen: Screen): string {
  const [width, height] = [left(SIZE.columns) + MARGIN, top(SIZE.rows) + MARGIN];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">`,
    '<title>The dashboard after longhaul demo: a loop is caught, the context compacted, a bug fixed</title>',
    `<rect width="100%" height="100%" rx="8" fill="${BACKGROUND}"/>`,
    `<g font-family="${FONTS}" font-size="14">`,
    ...runs(screen).flatMap(draw),
    '</g>',
    '</svg>\n',
  ].join('\n');
}

function runs({ xterm }: Screen): Run[] {
  const found: Run[] = [];
  for (let y = 0; y < xterm.rows; y++) {
    for (let x = 0; x < xterm.cols; x++) {
      const cell = xterm.buffer.active.getLine(y)?.getCell(x);
      if (!cell) continue;
      const color = cell.isFgDefault() ? FOREGROUND : paletteColor(cell.getFgColor());
      const look = { color, bold: !!cell.isBold(), inverse: !!cell.isInverse() };
      const next = { x, y, text: cell.getChars() || ' ', ...look };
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
    run.color === next.color && run.bold === next.bold && run.inverse === next.inverse;
  const sameKind = SHAPES[next.text]
    ? run.text.endsWith(next.text)
    : /^[!-~]+$/.test(run.text + next.text);
  return run.y === next.y && sameLook && sameKind;
}

function draw(run: Run): string[] {
  const { x, y, text, color, bold, inverse } = run;
  const shape = SHAPES[text.charAt(0)];
  if (shape) return [box(run, shape)];
  const style = `fill="${inverse ? BACKGROUND : color}"${bold ? ' font-weight="bold"' : ''}`;
  const escaped = text.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  return [
    ...(inverse ? [box(run, [0, 0, 1, 1])] : []),
    ...(text.trim()
      ? [`<text x="${left(x)}" y="${top(y + 0.76)}" ${style}>${escaped}</text>`]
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

/** The colour cube and the greys of the 256-colour palette, which are all that the dashboard uses. */
function paletteColor(index: number): string {
  const level = (step: number) => (step === 0 ? 0 : 55 + 40 * step);
  const cube = [36, 6, 1].map((unit) => level(Math.floor((index - 16) / unit) % 6));
  return `rgb(${index >= 232 ? cube.fill(8 + 10 * (index - 232)) : cube})`;
}
