import { hang, muted, span, type Line } from './line.js';
import { theme, type Style } from './theme.js';
import { wrapCode } from './wrap.js';

export interface DiffLine {
  /** `@` stands between hunks, and for whatever else is not a line of the file. */
  sign: '+' | '-' | ' ' | '@';
  text: string;
  number?: number;
}

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;
const FILE_HEADER = /^(--- |\+\+\+ |diff |index |Index: |=+$)/;
const STYLES: Record<DiffLine['sign'], Style> = {
  '+': theme.good,
  '-': theme.danger,
  ' ': theme.muted,
  '@': theme.muted,
};

/** Reads a unified diff of one file. */
export function parseDiff(diff: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let next: { old: number; new: number } | undefined;
  for (const line of diff.replace(/\r?\n$/, '').split(/\r?\n/)) {
    const hunk = HUNK.exec(line);
    const [sign, text] = [line.charAt(0), line.slice(1)];
    if (hunk) {
      if (next) lines.push({ sign: '@', text: '⋮' });
      next = { old: Number(hunk[1]), new: Number(hunk[2]) };
    } else if (!next && FILE_HEADER.test(line)) {
      continue;
    } else if (sign === '+' || sign === '-' || sign === ' ') {
      lines.push({ sign, text, number: sign === '-' ? next?.old : next?.new });
      if (next && sign !== '+') next.old++;
      if (next && sign !== '-') next.new++;
    } else if (line) {
      lines.push({ sign: '@', text: line });
    }
  }
  return lines;
}

export function diffRows(lines: readonly DiffLine[], width: number): Line[] {
  const digits = String(lines.reduce((most, { number = 0 }) => Math.max(most, number), 0)).length;
  return lines.flatMap(({ sign, text, number = '' }) => {
    const style = STYLES[sign];
    const rows = wrapCode([span(text, style)], width - digits - 3);
    const signed = hang(span(sign === '@' ? '  ' : `${sign} `, style), rows);
    return hang(muted(`${String(number).padStart(digits)} `), signed);
  });
}

/** `+3 -1`. */
export function diffStat(lines: readonly DiffLine[]): Line {
  return (['+', '-'] as const).flatMap((sign) => {
    const count = lines.filter((line) => line.sign === sign).length;
    return count > 0 ? [span(` ${sign}${count}`, STYLES[sign])] : [];
  });
}
