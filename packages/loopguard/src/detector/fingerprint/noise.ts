const CLOCK = String.raw`\d\d?:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?`;
const UNIT = String.raw`(?:[nµum]?s|secs?|(?:milli)?seconds?|m|mins?|minutes?)`;
const NUMBER = String.raw`\d{1,20}(?:\.\d{1,20})?`;
const DURATION = String.raw`(?:\d{1,4}m ?)?${NUMBER} ?${UNIT}\b`;
const IS = String.raw`["']?[ \t:=#]{1,12}["']?`;

/** Values that differ on every run, known by their shape or their label. Bare digits are data. */
const NOISE = new RegExp(
  String.raw`\b(?:${[
    String.raw`(?:\d{4}[-/]\d\d[-/]\d\d[T ])?${CLOCK}`,
    String.raw`[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}`,
    String.raw`0x[\da-f]{9,16}\b`,
    String.raw`(?:in|took|time|duration|elapsed|real|user|sys)${IS}${DURATION}`,
    String.raw`(?:p?pid|process|seed|timestamp|(?:duration|elapsed)(?:_?(?:ms|seconds))?)${IS}${NUMBER}`,
    String.raw`(?:request|req|trace|span|correlation|chunk)[-_ ]?id${IS}[\w-]{4,64}`,
    String.raw`tmp[._]?(?=[a-z_]{0,9}\d)\w{6,10}\b`,
    // As test runners print them: `ok (12 ms)`, `(transform 31ms, setup 0ms)`, and `(node:4021)`.
    String.raw`(?<=\((?:[a-z]{1,12} )?)${DURATION}(?:, [a-z]{1,12} ${DURATION}){0,8}(?=\))`,
    String.raw`node:\d{1,8}(?=\))`,
  ].join('|')})`,
  'gi',
);

// eslint-disable-next-line no-control-regex
const COLOUR = /\x1b\[[\d;?]{0,32}[a-z]/gi;
/** What `date` prints around the clock. */
const CALENDAR = /\b(?:mon|tue|wed|thu|fri|sat|sun),? [\w ]{5,12} [A-Z ]{2,8}(?:\d{4})?/i;

export const withoutColour = (text: string): string => text.replace(COLOUR, '');

export const withoutNoise = (text: string): string => text.replace(NOISE, '');

/** Whether text says anything beyond its noise. For `date` or `uuidgen`, the noise is the answer. */
export const hasContent = (quiet: string): boolean =>
  quiet.length > 80 || /[\p{L}\p{N}]/u.test(quiet.replace(CALENDAR, ''));
