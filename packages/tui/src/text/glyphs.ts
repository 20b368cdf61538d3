import stringWidth from 'string-width';
import { Memo } from './memo.js';

const ASCII = /^[ -~]*$/;

/**
 * A flag, or a character with its marks and joined emoji. `Intl.Segmenter` would know a few more
 * cases, but on Node 20 it takes quadratic time on a long line.
 */
const GLYPH =
  /\p{RI}{2}|[^](?:\u200d\p{Extended_Pictographic}|[\p{Grapheme_Extend}\p{Emoji_Modifier}\u1160-\u11ff]|\u200d){0,16}/gu;

const widths = new Memo<number>(20_000);

/** Splits text into what a reader takes for single characters. */
export function glyphs(text: string): string[] {
  return ASCII.test(text) ? text.split('') : (text.match(GLYPH) ?? []);
}

/** The cells that a glyph takes: 0, 1 or 2. */
export function glyphWidth(glyph: string): number {
  if (glyph.length === 1 && glyph >= ' ' && glyph <= '~') return 1;
  return widths.get(glyph, () => Math.min(2, stringWidth(glyph)));
}

export function textWidth(text: string): number {
  if (ASCII.test(text)) return text.length;
  return glyphs(text).reduce((sum, glyph) => sum + glyphWidth(glyph), 0);
}
