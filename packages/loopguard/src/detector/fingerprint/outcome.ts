import type { Question } from './question.js';

/** `empty` is a question that found nothing. A command that succeeds in silence is `ok`. */
export type Outcome = 'ok' | 'error' | 'empty';

const EXIT = String.raw`\b(?:(?:command|process) )?(?:exit(?:ed)?(?: with)?|return)[ _]?(?:code|status)\W{0,4}`;
const BAD_EXIT = new RegExp(`${EXIT}[1-9]`, 'i');
/** An exit code of 0, or a tally of tests. A pipe hides an exit code, so failures are counted too. */
const ALL_WELL = new RegExp(String.raw`${EXIT}0\b|\b[1-9]\d* pass(?:ed|ing)\b`, 'i');
/** Not after a tick, where it is part of the name of a test. */
const FAILURES =
  /(?:\b[1-9]\d* (?:\w+ )?(?:fail|error)|(?:[Ff]ail\w*|[Ee]rrors)[:=] *[1-9]|\bFAIL)(?<![✓✔].*)/;
/** How a JSON result says that the call failed. */
const BAD_FIELD =
  /"(?:(?:ok|success)": ?false|is_?error": ?true|(?:status|status_?code|http_?status)": ?[45]\d\d\b)/i;
const WRAPPING = new RegExp(
  [
    String.raw`<?${EXIT}\d*|<\/?\w*>`,
    String.raw`"(?:stdout|stderr|output|metadata)"|"duration\w*":[ \d.]*`,
    String.raw`^(?:(?:stdout|stderr|output|observation):|(?:chunk id|wall time|\w+ token count):.*)`,
    String.raw`^.{0,50}\b(?:no|not produce any) output\b`,
  ].join('|'),
  'gim',
);

const NOT_NEGATED = String.raw`\b(?![.(/]\S|\W{0,4}(?:null|false|none|0)\b)`;
const OPENS_WITH_ERROR = new RegExp(
  String.raw`^[^\w✓✔]{0,3}(?:\w*error|fatal|traceback)${NOT_NEGATED}`,
  'i',
);
/** How programs commonly say that something went wrong. */
const TROUBLE = new RegExp(
  [
    String.raw`(?:error|exception|\bfail(?:ed|ing|ure)?|\bfatal|\btraceback)(?<!\b(?:0|no|without|new|raise|except) \w+)${NOT_NEGATED}`,
    String.raw`\b(?:invalid|illegal|unknown|unrecogni[sz]ed|unexpected|denied|refused|rejected|forbidden|unauthori[sz]ed|unavailable|insufficient|timed out|too many requests|limit exceeded)\b`,
    String.raw`\b(?:cannot|can't|could not|couldn't|unable to|no such|not (?:found|allowed|permitted|available|supported)|does(?: not|n't) (?:exist|match))\b`,
  ].join('|'),
  'gi',
);
const NOTHING_FOUND =
  /^\W{0,3}(?:(?:found )?(?:no|0) (?:\w+ )?(?:match|result|file|line|row|record|item|hit|entr|occurrence|reference)|(?:found )?nothing\b)|^(?:null|none|empty set|\[\])$/i;
/** The same, in a sentence that begins by naming the search. It is no failure of a search. */
const ENDS_EMPTY =
  /^.*\b(?:(?:no|0) (?:matches|results|hits)|found nothing|did not match any)\b.*$/i;
/** An empty list, and beside it only counts and flags: `{"rows":[],"total":0}`. */
const NO_ITEMS = /^\{(?=.*\[\])(?:\s*"\w+": ?(?:\[\]|\{\}|""|[\d.]+|null|true|false),?)+\s*\}$/s;
const SUCCESS =
  /\b(?:success\w*|succeeded|passed|passing|ok|done|completed?|finished|built|compiled)\b/i;

const PAST_TENSE = /\b(?:[a-z]{3,20}ed|written|wrote|sent|set|true)\b/i;

/** An error is announced at the start or the end. What lies between is often quoted code. */
const EDGE = 200;
const edges = (text: string) =>
  text.length <= 2 * EDGE ? text : `${text.slice(0, EDGE)}\n${text.slice(-EDGE)}`;

/** Short output, less the exit code and the markup that a harness puts round every result. */
export const withoutWrapping = (text: string): string =>
  text.length > EDGE ? text : text.replace(WRAPPING, '').trim();

export const isSilent = (text: string): boolean =>
  text.length <= EDGE && !/[\p{L}\p{N}]/u.test(withoutWrapping(text));

function findsNothing(text: string): boolean {
  if (text.length > 2 * EDGE) return false;
  const said = withoutWrapping(text);
  return NO_ITEMS.test(text) || NOTHING_FOUND.test(said) || ENDS_EMPTY.test(said);
}

export const mentionsTrouble = (text: string): boolean => edges(text).search(TROUBLE) >= 0;

interface Signs {
  isError: boolean | undefined;
  question: Question | undefined;
  /** The arguments. "Added: fix the error" reports no error if the call supplied those words. */
  asked: string;
}

export function outcomeOf(text: string, { isError, question, asked }: Signs): Outcome {
  if (question === 'search' && isSilent(text)) return 'empty';
  if (question && findsNothing(text)) return 'empty';
  if (isError) return 'error';
  const outer = edges(text);
  if (BAD_EXIT.test(outer) || (text.startsWith('{') && BAD_FIELD.test(outer))) return 'error';
  return signsOfFailure(outer, isError)?.some((sign) => !asked.includes(sign)) ? 'error' : 'ok';
}

/** Many callers set the flag only when a tool throws, so the plainest signs count even against it. */
function signsOfFailure(text: string, isError: boolean | undefined): string[] | null {
  if (isError === false) return text.match(OPENS_WITH_ERROR);
  if (!ALL_WELL.test(text)) return text.match(TROUBLE);
  return text.match(FAILURES) ?? withoutWrapping(text).match(OPENS_WITH_ERROR);
}

/** Whether output reports that all is well, as a green build does after every change. */
export const reportsSuccess = (text: string): boolean => SUCCESS.test(edges(text));

/** Whether output only says that the call was carried out. */
export const isAcknowledgement = (text: string): boolean =>
  isSilent(text) || reportsSuccess(text) || PAST_TENSE.test(edges(text));
