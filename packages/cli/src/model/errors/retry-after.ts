import { textOf } from '../json.js';
import type { ServerError } from './error-body.js';

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** The wait that a server asks for: in a header, in Google's details, or in so many words. */
export function retryAfterMs(
  { message, details }: ServerError,
  headers?: Headers,
): number | undefined {
  const header = headers?.get('retry-after') ?? '';
  const waits = [
    numberIn(headers?.get('retry-after-ms') ?? ''),
    numberIn(header) * 1000,
    /[a-z]/i.test(header) ? Math.max(0, Date.parse(header) - Date.now()) : NaN,
    ...details.map(({ retryDelay }) => durationIn(textOf(retryDelay))),
    durationIn(
      /(?:try again|retry) (?:in|after) (\d[\d.hms]*(?: [hms])?)/i.exec(message)?.[1] ?? '',
    ),
  ];
  return waits.find(Number.isFinite);
}

function numberIn(text: string): number {
  return /^\d+(\.\d+)?$/.test(text) ? Number(text) : NaN;
}

/** `350ms`, `1m7.5s`, or `20 s` as the start of "20 seconds". */
function durationIn(text: string): number {
  const parts = [...text.matchAll(/(\d+(?:\.\d+)?) ?(ms|[hms])/g)];
  if (parts.length === 0) return NaN;
  return parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0);
}
