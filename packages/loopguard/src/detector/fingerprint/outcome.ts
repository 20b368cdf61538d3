import { commandOf, type Fields } from './arguments.js';

/** `empty` is a question that found nothing. A command that succeeds in silence is `ok`. */
export type Outcome = 'ok' | 'error' | 'empty';

const EXIT = String.raw`\b(?:exit(?:ed)?(?: with)?|return)[ _]?(?:code|status)\W{0,4}`;
const EXIT_CODE = new RegExp(String.raw`${EXIT}\d*`, 'gi');
const BAD_EXIT = new RegExp(`${EXIT}[1-9]`, 'i');
const OPENS_WITH_ERROR = /^\W{0,3}(?:\w*error|fatal|traceback)\b(?!\W{0,4}(?:null|false|none))/i;

/** How programs and people commonly say that something went wrong. */
const TROUBLE = new RegExp(
  [
    String.raw`(?<!\b(?:0|no|without|new|raise|except) )\b(?:\w{0,40}(?:error|exception)|fail(?:ed|ure)?|fatal|traceback)\b(?![.(/]\S|\W{0,4}(?:null|false|none|0)\b)`,
    String.raw`\b(?:invalid|illegal|unknown|unrecogni[sz]ed|unexpected|denied|refused|rejected|forbidden|unauthori[sz]ed|timed out)\b`,
    String.raw`\b(?:cannot|can't|could not|couldn't|unable to|no such|not found|not allowed|does(?: not|n't) exist)\b`,
  ].join('|'),
  'i',
);
const NOTHING_FOUND =
  /^\W{0,3}(?:no|0|found 0) (?:\w+ )?(?:match|result|file|line|row|record|item|hit|entr)|^(?:\[\]|null|none|empty set)$/i;
const SEARCH = /grep|glob|search|find|query|lookup|\brg\b/i;
const SUCCESS = /\b(?:success\w*|succeeded|passed|ok|done|complete[d]?|finished|built|compiled)\b/i;

/** An error is announced at the start or the end. What lies between is often quoted code. */
const EDGE = 200;
const edges = (text: string) =>
  text.length <= 2 * EDGE ? text : `${text.slice(0, EDGE)}\n${text.slice(-EDGE)}`;

/** Short output, less the exit code and the markup that a harness puts round every result. */
export function withoutWrapping(text: string): string {
  if (text.length > EDGE) return text;
  return text
    .replace(EXIT_CODE, '')
    .replace(/<\/?\w*>|\bno output\b|"(?:stdout|stderr|output)"/gi, '')
    .trim();
}

export function outcomeOf(tool: string, fields: Fields, text: string, isError?: boolean): Outcome {
  const body = withoutWrapping(text);
  if (body.length <= EDGE) {
    if (NOTHING_FOUND.test(body)) return 'empty';
    const program = /^\S*/.exec(commandOf(fields).replace(/^cd \S+ && |^git /, ''))?.[0];
    if (!/[\p{L}\p{N}]/u.test(body) && SEARCH.test(`${tool} ${program}`)) return 'empty';
  }
  if (isError) return 'error';
  const outer = edges(text);
  // Many callers set the flag only when a tool throws, so plain signs count even against it.
  if (BAD_EXIT.test(outer) || OPENS_WITH_ERROR.test(outer)) return 'error';
  return isError === undefined && TROUBLE.test(outer) ? 'error' : 'ok';
}

/** Whether output reports that all is well, as a green build does after every change. */
export const reportsSuccess = (text: string): boolean => SUCCESS.test(edges(text));
