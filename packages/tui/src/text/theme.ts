export interface Style {
  /** One of the terminal's 256 colours. Without it, the terminal's own text colour. */
  readonly color?: number;
  readonly bold?: boolean;
  readonly underline?: boolean;
  readonly inverse?: boolean;
  readonly strike?: boolean;
  /** The background of a line in a diff, which is deeper where the text has `changed`. */
  readonly tint?: 'added' | 'removed';
  readonly changed?: boolean;
  /** What a click on this text means, such as `tab Help`. */
  readonly target?: string;
}

/**
 * Mid-tones on the terminal's own background, so one palette reads on light and dark themes.
 * Colour never carries a meaning alone: a mark or a word goes with it.
 */
export const theme = {
  plain: {},
  strong: { bold: true },
  muted: { color: 244 },
  accent: { color: 32 },
  title: { color: 32, bold: true },
  selected: { color: 32, bold: true, inverse: true },
  found: { color: 136, bold: true, inverse: true },
  good: { color: 64 },
  warning: { color: 136 },
  danger: { color: 167 },
  violet: { color: 134 },
  teal: { color: 30 },
  orange: { color: 166 },
} as const satisfies Record<string, Style>;

export const bold = (style: Style): Style => ({ ...style, bold: true });
