const UNIT = String.raw`(?:[nµum]?s|secs?|(?:milli)?seconds?|m|mins?|minutes?)\b`;
const IS = String.raw`[ \t:=#"']{1,12}`;
/** "Passed in 3s" is noise; "finishing in 3s" is a countdown. */
const TIME_LABEL = String.raw`\b(?:(?<!(?:ing|expires|starts|ends|due) )in|took|time|duration|elapsed|real|user|sys)${IS}`;
/** As test runners print them: `ok (12 ms)`, and `(transform 31ms, setup 0ms)`. */
const TIME_IN_BRACKETS = String.raw`\((?:[a-z]{1,12} )?|\d ?m?s, [a-z]{1,12} `;
/** A shell that stays open counts all the lines that it has read: `sh: 212: x: not found`. */
const SHELL_LINE = String.raw`(?<![\w.])(?:ba|da|z)?sh:(?: line)? ?`;
const NUMBER_LABEL = String.raw`\b(?:p?pid|process|seed|timestamp|(?:duration|elapsed|latency|(?:execution|response|wall)_?time)(?:_?(?:ms|seconds))?)${IS}|\(node:|/proc/|${SHELL_LINE}`;
/** Before a Unix time, in seconds or milliseconds. */
const EPOCH_LABEL = String.raw`(?:\b(?:ts|time|date|created)|(?:ed|_)at)${IS}`;
const CLOCK = String.raw`:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?`;

/**
 * Numbers that differ on every run, known by their shape or their label. Bare digits are data.
 * A match starts at a digit and looks back for its label, which is several times faster than
 * trying every label at every word.
 */
const NOISY_NUMBER = new RegExp(
  String.raw`\d(?<![\w.]\d)(?:${[
    String.raw`\d?${CLOCK}`,
    String.raw`\d{3}[-/]\d\d[-/]\d\d[T ]\d\d${CLOCK}`,
    String.raw`\d{3}-\d\d-\d\dT\d\d[-_]\d\d[-_]\d\d(?:[-_.]\d{1,9})?`,
    String.raw`\d{9}(?<=${EPOCH_LABEL}1\d{9})(?:\d{3}|\.\d{1,9})?\b`,
    String.raw`(?<=(?:${TIME_IN_BRACKETS}|${TIME_LABEL})\d)(?:\d{0,3}m ?\d)?[\d.]{0,20} ?${UNIT}`,
    String.raw`(?<=(?:${NUMBER_LABEL})\d)[\d.]{0,20}`,
    String.raw`x[\da-f]{9,16}\b`,
  ].join('|')})`,
  'gi',
);

const ID_LABEL = String.raw`\b(?:request|req|trace|span|correlation|chunk)[-_ ]?id`;

/** Rarer noise, each kind behind a quick test for a part of it. */
const NOISY_NAMES: [hint: RegExp, noise: RegExp][] = [
  [/-[\da-f]{4}-[\da-f]{4}-/i, /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi],
  [/tmp/, /\btmp[._]?(?=[a-z_]{0,9}\d)\w{6,10}\b/gi],
  [
    new RegExp(String.raw`id[ \t:=#"'](?<=${ID_LABEL}.)`, 'i'),
    new RegExp(String.raw`${ID_LABEL}${IS}[\w-]{4,64}`, 'gi'),
  ],
];

// eslint-disable-next-line no-control-regex
const COLOUR = /\x1b\[[\d;?]{0,32}[a-z]/gi;
/** What `date` and `mktemp` print around their noise. */
const SURROUND = /^\/tmp\/|\b(?:mon|tue|wed|thu|fri|sat|sun),? [\w ]{5,12} [A-Z ]{2,8}(?:\d{4})?/i;

const ESCAPE = /\\(?:[nrt\\]|u001b)/g;
const ESCAPED: Record<string, string> = { '\\n': '\n', '\\r': '', '\\t': '\t', '\\u001b': '\x1b' };

/** Output inside JSON has its lines and colours escaped, which would hide its labels and errors. */
export const withoutEscapes = (text: string): string =>
  /^[[{]/.test(text) ? text.replace(ESCAPE, (escape) => ESCAPED[escape] ?? escape) : text;

export const withoutColour = (text: string): string =>
  text.includes('\x1b') ? text.replace(COLOUR, '') : text;

export function withoutNoise(text: string): string {
  let quiet = text;
  for (const [hint, noise] of NOISY_NAMES) if (hint.test(quiet)) quiet = quiet.replace(noise, '');
  return quiet.replace(NOISY_NUMBER, '');
}

/** An address, or the random name of a container, a job or a file. It has both digits and letters. */
const HEX_NAME = /(?<![a-z\d])(?:0x[\da-f]{6,}|(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{6,64})(?![a-z\d])/gi;
/** A longer failure is a report, and its hashes may be what it is about. */
const MAX_FAILURE = 1500;

/** For failures alone: in an answer, a hex name is a commit or a cursor, and so is news. */
export const withoutHexNames = (error: string): string =>
  error.length > MAX_FAILURE ? error : error.replace(HEX_NAME, '');

/** Whether text says anything beyond its noise. For `date` or `uuidgen`, the noise is the answer. */
export const hasContent = (quiet: string): boolean =>
  quiet.length > 80 || /[\p{L}\p{N}]/u.test(quiet.replace(SURROUND, ''));
