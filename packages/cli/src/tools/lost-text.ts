// The ways in which a model's write loses text, and what it is told of each. Every refusal names a
// way to do the same on purpose.
import { REDACTED } from '../base/credentials.js';
import { plural } from '../base/format.js';
import { oneLine } from '../base/printable.js';
import type { Target } from '../workspace/file-change.js';
import { splitLines } from '../workspace/text-file.js';
import type { Workspace } from '../workspace/workspace.js';
import { isElision } from './elision.js';

/** What the tools and compaction put in the place of text that they leave out. */
const CLIP_MARK =
  /… \[[\d,]+ more characters?\]|\[… [\d,]+ characters clipped[^\]\n]*\]|\[Middle left out\. The whole \(\d[^\]\n]*\]|\[Output set aside: recall id \d[^\]\n]*\]|\[Lines \d+ to \d+, without their numbers[^\]\n]*\]|\[Lines \d+-\d+ of \d+\. Go on with offset \d+\.\]| \[(?<=\S.{202})\.\.\. (?:omitted end of long line|\d+ more match(?:es)?)\]/g;

/** An edit that drops fewer lines than this has not summed them up in a comment. */
const MIN_ELIDED_LINES = 3;
/** Of a file that was never read, this much can be handed back in the result. */
const MAX_QUOTED_LINES = 20;
const MAX_QUOTED_CHARACTERS = 1000;

/** Throws if `written` holds one of those marks, and `old` does not. */
export function assertNotClipped(written: string, old = ''): void {
  const mark = written.match(CLIP_MARK)?.find((it) => !old.includes(it));
  if (!mark) return;
  throw new Error(
    `"${oneLine(mark, 80)}" stands for text that was clipped, and would take its place. Leave ` +
      'that text where it is by using edit_file, or get it whole first. If the mark itself is ' +
      'meant, write half of it, then add the rest.',
  );
}

/** Throws if `written` holds a mark or line numbers that the model was shown and `old` lacks. */
export function assertNotEchoed(workspace: Workspace, written: string, old = ''): void {
  assertNotClipped(written, old);
  if (isNumberedCopy(workspace, written, old)) {
    throw new Error(
      "the new text has read_file's line numbers in it. Send it without them. If they are " +
        'meant, add them with bash (nl).',
    );
  }
}

/** A table may well count its rows. What gives a copy away is that its lines are known without. */
function isNumberedCopy({ seen }: Workspace, written: string, old: string): boolean {
  // A model may retype the tab after a number as spaces, a colon or a bar.
  const withTab = (line: string, index: number) =>
    line.replace(/^ *(\d+)[ :|]/, (start, number) =>
      +number === index + 1 ? `${number}\t` : start,
    );
  const lines = splitLines(written)
    .map(withTab)
    .filter((line) => line.trim());
  const numbered = lines.filter((line) => /^ *\d+[\t→]/.test(line));
  if (numbered.length === 0 || numbered.length < lines.length / 2) return false;
  const own = new Set(splitLines(old).map((line) => line.trim()));
  if ([...own].filter((line) => /^\d+[\t→]/.test(line)).length > own.size / 2) return false;
  const shown = seen.lines();
  const copied = numbered.filter((line) => {
    const bare = line.replace(/^ *\d+[\t→]/, '').trim();
    return own.has(bare) || (shown.has(line.trim()) && shown.has(bare));
  });
  return copied.length >= numbered.length / 2;
}

/** Throws if a new comment such as "... rest unchanged ..." stands where lines have gone. */
export function assertNotElided(before: string, after: string): void {
  const [old, next] = [trimmedLines(before), trimmedLines(after)];
  const [had, has] = [new Set(old), new Set(next)];
  const comment = next.find((line) => !had.has(line) && isElision(line));
  const gone = Math.max(old.filter((line) => !has.has(line)).length, old.length - next.length);
  if (!comment || gone < MIN_ELIDED_LINES) return;
  throw new Error(
    `"${oneLine(comment, 80)}" would replace ${plural(gone, 'line')}, not keep them. Change only ` +
      'what differs with edit_file, or write all of the text. If they are to go, remove them ' +
      'in one call and add the comment in the next.',
  );
}

const trimmedLines = (text: string) => splitLines(text).flatMap((line) => line.trim() || []);

/** Throws if the model has given the mark that it was shown for a key which is in `old`. */
export function assertNoHiddenKey({ redact }: Workspace, given: string, old: string): void {
  if (!given.includes(REDACTED) || redact(old) === old) return;
  throw new Error(
    `it holds a key that is hidden from you as ${REDACTED}. Use edit_file on the text around it.`,
  );
}

/** Throws if the file has changed since the model last looked at it. */
export function assertNotStale({ seen, redact }: Workspace, { path, old }: Target): void {
  if (!old || seen.of(path, old.bytes) !== 'stale') return;
  const text = splitLines(redact(old.text)).join('\n').trim();
  if (!text || (text.includes('\n') && seen.hasText(text))) return;
  throw new Error(
    'it has changed since you read it, and that change would be lost. Read it again and write ' +
      'in a later reply, or use edit_file.',
  );
}

/**
 * Throws if replacing the whole file would drop text that the model has not seen. A few lines of a
 * file that it never looked at do not stop it: they are returned, as a note to go with the result.
 */
export function checkOverwrite(workspace: Workspace, target: Target, content: string) {
  const { seen, redact } = workspace;
  const { path, old } = target;
  if (!old || splitLines(old.text).join('\n') === splitLines(content).join('\n')) return undefined;
  const lines = splitLines(old.text);
  assertNoHiddenKey(workspace, content, old.text);
  assertNotStale(workspace, target);
  const known = seen.of(path, old.bytes);
  if (known === 'whole') return undefined;

  const [shown, kept] = [seen.lines(), new Set(trimmedLines(content))];
  const isLost = (line: string) => line && !kept.has(line) && !shown.has(redact(line));
  const lost = lines.filter((line) => isLost(line.trim().toWellFormed()));
  if (lost.length === 0) return undefined;
  const quote = lost.join('\n');
  const isShort = lost.length <= MAX_QUOTED_LINES && quote.length <= MAX_QUOTED_CHARACTERS;
  // If a command has shown a part of it, the model takes that part for the whole.
  const printed = seen.lines('result');
  const isUnopened =
    known === 'never' && !lines.some((line) => /[\p{L}\d]/u.test(line) && printed.has(line.trim()));
  if (isUnopened && isShort && workspace.mayRead(path)) {
    return `You had not read it. These lines of it are gone:\n${quote}`;
  }
  throw new Error(
    `${plural(lost.length, 'line')} that you have not seen whole would be lost, from line ` +
      `${lines.indexOf(lost[0] ?? '') + 1}. Read them and write in a later reply, or use ` +
      'edit_file. To replace the file unseen, delete it first.',
  );
}
