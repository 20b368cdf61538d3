const UNITS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const PART = /(\d+(?:\.\d+)?)\s*(ms|[dhms])\s*/g;

/** Milliseconds in `45s`, `90m`, `2h` or `1h30m`; NaN for anything else, a bare number too. */
export function parseDuration(text: string): number {
  let total = 0;
  const rest = text.trim().replace(PART, (_, amount: string, unit: keyof typeof UNITS) => {
    total += Number(amount) * UNITS[unit];
    return '';
  });
  return rest === '' && total > 0 ? total : NaN;
}
