import { clamp } from '../text/format.js';
import type { Style } from '../text/theme.js';

export type Rgb = [red: number, green: number, blue: number];

/** What a tint leans towards, and the nearest of the 256 colours for a line and for a word. */
const TINTS = {
  added: { rgb: [46, 160, 67], dark: [22, 28], light: [194, 157] },
  removed: { rgb: [248, 81, 73], dark: [52, 88], light: [224, 217] },
} as const;
const TINT_SHARES = [0.16, 0.36] as const;
const ASSUMED_BACKGROUND: Rgb = [24, 24, 28];
const [WHITE, BLACK] = [254, 235];

/** Fits styles to this terminal. Only tints depend on its background, which is asked for them. */
export class Palette {
  background: Rgb | undefined;
  /** True once a tint has been drawn on a guess. */
  needsBackground = false;
  readonly #hasColor = !process.env.NO_COLOR;
  readonly #hasTrueColor = /^(truecolor|24bit)$/.test(process.env.COLORTERM ?? '');

  /** One of the 256 colours, or none for the terminal's own. */
  foreground({ color, tint }: Style): number | undefined {
    if (!this.#hasColor) return undefined;
    if (!tint) return color;
    // On a guessed background, the terminal's own text colour might not read.
    if (color === undefined) return this.#isLight ? BLACK : WHITE;
    return this.#isLight ? shade(color, -1) : shade(color, 2);
  }

  /** The escape codes for what blessed has no attribute for. */
  extras({ strike, tint, changed }: Style): string {
    return (
      (strike ? '\x1b[9m' : '') + (tint && this.#hasColor ? this.#tint(tint, changed ? 1 : 0) : '')
    );
  }

  /** Without colour, a line under a changed word is all that can mark it. */
  isUnderlined({ underline, changed }: Style): boolean {
    return !!underline || (!!changed && !this.#hasColor);
  }

  get #isLight(): boolean {
    const [red, green, blue] = this.background ?? ASSUMED_BACKGROUND;
    return 0.3 * red + 0.59 * green + 0.11 * blue > 128;
  }

  #tint(name: keyof typeof TINTS, depth: 0 | 1): string {
    this.needsBackground = true;
    const { rgb, light, dark } = TINTS[name];
    if (!this.#hasTrueColor) return `\x1b[48;5;${(this.#isLight ? light : dark)[depth]}m`;
    const blend = (this.background ?? ASSUMED_BACKGROUND).map((level, channel) =>
      Math.round(level + ((rgb[channel] ?? 0) - level) * TINT_SHARES[depth]),
    );
    return `\x1b[48;2;${blend.join(';')}m`;
  }
}

/** A lighter or a darker colour from the 256, which are a cube of 6 by 6 by 6 and then greys. */
function shade(color: number, steps: number): number {
  if (color >= 232) return clamp(color + 3 * steps, 232, 255);
  const level = (unit: number) => clamp((Math.floor((color - 16) / unit) % 6) + steps, 0, 5);
  return 16 + 36 * level(36) + 6 * level(6) + level(1);
}
