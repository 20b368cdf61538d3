/** Reads how a call ended from its result. It says nothing rather than quote a line that is no verdict. */
import { oneLine } from '../history/text.js';

export interface Verdict {
  /** Such as `exit 1: Tests: 24 failed, 3 passed`. Empty if the result does not say. */
  text: string;
  /** Set if the result gives one. */
  exitCode?: number;
  /** True if the result opens with an error or a refusal. */
  isError: boolean;
}

const EXIT =
  /(?:\bexit(?:ed with)?[ _]?(?:code|status)|\breturn[ _]?code|\[exit)\W{1,3}?(-?\d{1,3})\b/i;
const CUT_SHORT = /^\W*(?:command )?(?:timed out|interrupted|killed|stopped after)\b/i;
const OPENS_WITH_ERROR =
  /^\W{0,3}(?:\w*error|failed|failure|denied|refused|skipped|cannot|could not|not run|no such file|(?:the )?user (?:doesn't want|rejected|denied))\b/i;

/** The lines in which test runners, compilers and linters sum up. */
const TALLY = new RegExp(
  [
    String.raw`^\W*(?:[\w ]{1,24}[:.]? +(?:\w+\. )?)?\d+ (?:tests? |examples?, \d+ )?(?:passed|failed|passing|failing|failures?|errors?|problems?|issues?|pass|fail)(?:$|[,.;:]| [(|i\d])`,
    String.raw`^(?:Passed|Failed)! +- Failed: +\d|^Tests: \d+, Assertions: |^\d+ (?:runs|tests completed), \d`,
    String.raw`^[#ℹ] (?:pass|fail) \d+$`,
    String.raw`^(?:\[\w+\] )?Tests run: \d+|^Ran \d+ tests?\b|^(?:OK|FAILED)(?: \(.*\))?$`,
    String.raw`^(?:ok|FAIL)\s+\S+\s+(?:[\d.]+s|\(cached\)|\[.*\])`,
  ].join('|'),
);
const FAILING = /\bFAIL|\b[1-9]\d* (?:fail|error)|\bfail [1-9]/;
const COMPLAINT =
  /\b(?:\w*error|\w*exception|fatal|panic)\b[^:\n]{0,12}:|not found|no such|denied/i;

/** A longer result is read at its two ends. */
const MAX_SCANNED = 200_000;

/** `isQuote` says that the result shows files, so that what looks like a verdict in it is not one. */
export function verdictOf(output: string, isQuote: boolean): Verdict {
  const code = [output.slice(-120), output.slice(0, 120)]
    .map((end) => EXIT.exec(end)?.[1])
    .find(Boolean);
  const exitCode = code === undefined ? undefined : Number(code);
  const lines = linesOf(output);
  if (exitCode === undefined && OPENS_WITH_ERROR.test(output)) {
    return { text: oneLine(lines[0] ?? '', 100), isError: true };
  }
  const words = [
    isQuote ? undefined : tallyOf(lines),
    exitCode ? lines.findLast((line) => COMPLAINT.test(line)) : undefined,
    exitCode !== 0 && lines.length === 1 ? lines[0] : undefined,
  ].find(Boolean);
  const cut = CUT_SHORT.test(lines.at(-1) ?? '') ? lines.at(-1) : undefined;
  const parts = [code && `exit ${code}`, oneLine(cut ?? words ?? '', 120)];
  return { text: parts.filter(Boolean).join(': '), exitCode, isError: false };
}

/** The lines that say something, without colours, wrapping tags and the exit code. */
function linesOf(output: string): string[] {
  const half = MAX_SCANNED / 2;
  const text =
    output.length > MAX_SCANNED ? `${output.slice(0, half)}\n${output.slice(-half)}` : output;
  return text
    .replace(/\p{Cc}\[[\d;]*m|<\/?(?:output|\w*error|stdout|stderr)>/gu, '')
    .split(text.startsWith('{"') ? /\\n/ : /[\r\n]/)
    .map((line) => line.trim())
    .filter((line) => /[\p{L}\p{N}]/u.test(line) && !(line.length < 60 && EXIT.test(line)));
}

/** Some runners count passes and failures on two lines, and some sum up each package by itself. */
function tallyOf(lines: string[]): string {
  const tallies = lines.filter((line) => line.length < 200 && TALLY.test(line));
  const last = tallies.slice(-2);
  const failure = tallies.findLast((line) => FAILING.test(line));
  const shown = failure && !last.includes(failure) ? [failure, ...last.slice(1)] : last;
  return shown.map((line) => line.replace(/^[=\s]+|[=\s]+$/g, '')).join('; ');
}
