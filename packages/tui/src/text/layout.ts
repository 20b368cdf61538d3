import { fit, gap, join, lineWidth, muted, span, truncate, type Frame, type Line } from './line.js';
import { bold, theme, type Style } from './theme.js';
import { wrap } from './wrap.js';

export type Hint = readonly [key: string, action: string];

/** Puts parts one under another. The cursor is that of the last part that has one. */
export function stack(...parts: (Frame | readonly Line[])[]): Frame {
  return parts.reduce<Frame>(
    (above, part) => {
      const { rows, cursor }: Frame = 'rows' in part ? part : { rows: part };
      return {
        rows: above.rows.concat(rows),
        cursor: cursor ? { x: cursor.x, y: cursor.y + above.rows.length } : above.cursor,
      };
    },
    { rows: [] },
  );
}

/** Draws something at the start and the end of each row. */
export function withSides(
  { rows, cursor }: Frame,
  left: Line,
  width: number,
  right: Line = [],
): Frame {
  return {
    rows: rows.map((row) => [...left, ...fit(row, width), ...right]),
    cursor: cursor && { x: cursor.x + lineWidth(left), y: cursor.y },
  };
}

/** The end of a frame that is too tall, which is where the keys go. */
export function lastRows({ rows, cursor }: Frame, height: number): Frame {
  const cut = Math.max(0, rows.length - height);
  const inSight = cursor && cursor.y >= cut;
  return {
    rows: rows.slice(cut),
    cursor: inSight ? { x: cursor.x, y: cursor.y - cut } : undefined,
  };
}

/** Exactly `height` rows. */
export function fill(rows: readonly Line[], height: number): Line[] {
  return Array.from({ length: Math.max(0, height) }, (_, y) => rows[y] ?? []);
}

/** A horizontal line with a label near each end. */
export function rule(left: Line, right: Line, width: number, style: Style = theme.muted): Line {
  const label = (text: Line, room: number) =>
    text.length > 0 && room > 4 ? [gap(1), ...truncate(text, room - 2), gap(1)] : [];
  const start = label(left, width - 2);
  const end = label(right, width - 3 - lineWidth(start));
  const dashes = (count: number) => span('─'.repeat(Math.max(0, count)), style);
  return [
    dashes(1),
    ...start,
    dashes(width - 2 - lineWidth(start) - lineWidth(end)),
    ...end,
    dashes(1),
  ];
}

/** What a box takes of the room around its content. */
export const BOX = { width: 4, height: 2 };

export function box(title: string, content: Frame, width: number, style: Style): Frame {
  const edge = (left: string, label: Line, right: string) => [
    [span(left, style), ...rule(label, [], width - 2, style), span(right, style)],
  ];
  return stack(
    edge('╭', title ? [span(title, bold(style))] : [], '╮'),
    withSides(content, [span('│ ', style)], width - BOX.width, [span(' │', style)]),
    edge('╰', [], '╯'),
  );
}

/** As many hints as fit, from the first. */
export function hintLine(hints: readonly Hint[], width: number): Line {
  const line = join(
    hints.map(([key, action]) => [span(key), muted(` ${action}`)]),
    gap(2),
  );
  return lineWidth(line) <= width || hints.length === 0
    ? line
    : hintLine(hints.slice(0, -1), width);
}

/** Stands in for what could not be drawn. A malformed event must not end a run of hours. */
export function faultRows(what: string, error: unknown, width: number): Line[] {
  return wrap([span(`Cannot draw ${what}: ${String(error)}`, theme.danger)], width);
}
