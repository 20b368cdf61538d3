import { parseDuration } from '../../base/duration.js';
import { fieldsOf, isFields, itemsOf, parseJson, textOf, type Fields } from '../../base/json.js';

export interface ServerError {
  message: string;
  /** Its `code`, `type` and `status`, which say the same thing in different dialects. */
  codes: string[];
  /** Google's list of typed details. */
  details: Fields[];
}

/** The reason comes first. Some servers go on to quote the whole prompt, which is slow to search. */
const MAX_MESSAGE = 2000;

/** Reads an error body of any known shape: nested, flat, a bare string, or in an array. */
export function readErrorBody(body: unknown): ServerError {
  const outer: unknown = Array.isArray(body) ? body[0] : body;
  const error = fieldsOf(outer).error ?? outer;
  const { code, type, status, status_code, details, metadata } = fieldsOf(error);
  const upstream = textOf(fieldsOf(metadata).raw);
  const own = wordsOf(error) || wordsOf(outer);
  const message = upstream ? `${own}: ${wordsOf(parseJson(upstream)) || upstream}` : own;
  return {
    message: message.slice(0, MAX_MESSAGE),
    codes: [code, type, status, status_code].filter(isCode).map(String),
    details: itemsOf(details),
  };
}

function isCode(value: unknown): value is string | number {
  return typeof value === 'string' || typeof value === 'number';
}

/** Only the server's own words: some errors also quote the input, which could say anything. */
function wordsOf(value: unknown): string {
  if (typeof value === 'string') return withoutMarkup(value);
  if (Array.isArray(value)) return value.map(wordsOf).join('; ');
  if (!isFields(value)) return '';
  const words = wordsOf(value.message ?? value.detail ?? value.msg ?? value.error ?? value.errors);
  return Array.isArray(value.loc) ? `${value.loc.join('.')}: ${words}` : words;
}

/** A gateway's error page says it all in its title. */
function withoutMarkup(text: string): string {
  if (!text.trimStart().startsWith('<')) return text;
  return /<title>([^<]*)/i.exec(text)?.[1] ?? text.replace(/<[^<>]*>/g, ' ');
}

/** The wait that a server asks for: in a header, in Google's details, or in so many words. */
export function retryAfterMs(
  { message, details }: ServerError,
  headers?: Headers,
): number | undefined {
  const header = headers?.get('retry-after') ?? '';
  const inWords = /(?:try again|retry) (?:in|after) ((?:[\d.]+ ?(?:ms|[hms]))+)/i.exec(
    message,
  )?.[1];
  const durations = [
    `${headers?.get('retry-after-ms')}ms`,
    `${header}s`,
    ...details.map(({ retryDelay }) => textOf(retryDelay)),
    inWords ?? '',
  ];
  const untilDate = /[a-z]/i.test(header) ? Math.max(0, Date.parse(header) - Date.now()) : NaN;
  return [...durations.map(parseDuration), untilDate].find(Number.isFinite);
}
