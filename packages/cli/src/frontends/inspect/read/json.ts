import {
  createScanner,
  findNodeAtLocation,
  parseTree,
  printParseErrorCode,
  visit,
  type JSONPath,
} from 'jsonc-parser';
import { oneLine } from '../../../base/printable.js';
import { parseJson } from '../../../base/json.js';
import { LIMITS, Unreadable } from '../transcript.js';

/** One of the JSON values that follow each other in a file. */
export interface JsonDocument {
  text: string;
  line: number;
  /** Undefined if the text is not JSON. */
  value?: unknown;
}

const EXPECTED: Record<string, string> = {
  PropertyNameExpected: 'a key in double quotes',
  ColonExpected: 'a colon',
  CommaExpected: 'a comma',
  CloseBraceExpected: 'a comma or }',
  CloseBracketExpected: 'a comma or ]',
};
const BAD_ESCAPE = 'a string has a backslash that starts no escape. Write it as \\\\.';
const IN_STRING: Record<string, string> = {
  UnexpectedEndOfString:
    'a string is not closed. The line is cut short, or a line break should be \\n.',
  InvalidCharacter: 'a string holds a tab or a control character that is not escaped.',
  InvalidEscapeCharacter: BAD_ESCAPE,
  InvalidUnicode: BAD_ESCAPE,
};
const HINTS: [RegExp, string][] = [
  [/^('|None|True|False)/, 'This looks like Python; save it with json.dump.'],
  [/^[“”‘’]/, 'JSON needs straight quotes.'],
  [/^(\/[/*]|#)/, 'JSON has no comments.'],
  [/^```/, 'Remove the Markdown fence.'],
  [/^[\]}]/, 'JSON allows no comma before a closing bracket.'],
];
/** Joining files leaves byte order marks, and a web page no-break spaces. Strings keep theirs. */
const STRAY_SPACE = /("[^"\\\n]*(?:\\.[^"\\\n]*)*")|[\ufeff\u00a0]/g;

/** Splits one document, JSON Lines or the output of `jq` into its values, within the limits. */
export function documentsIn(saved: string): JsonDocument[] {
  const text = /[\ufeff\u00a0]/.test(saved)
    ? saved.replace(STRAY_SPACE, (_, string?: string) => string ?? ' ')
    : saved;
  const scanner = createScanner(text, true);
  const starts: { offset: number; line: number }[] = [];
  let [depth, values, line] = [0, 0, 0];
  /** In JSON Lines a value ends with its line, so one that was cut short spoils no other. */
  let isLines = false;

  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const [offset, lineBefore] = [scanner.getTokenOffset(), line];
    const token = text.charAt(offset);
    line = scanner.getTokenStartLine() + 1;
    if (isLines && line > lineBefore) depth = 0;
    if (depth <= 0 && (line > lineBefore || '[{'.includes(token))) {
      if (starts.length === 1) isLines = starts[0]?.line === lineBefore;
      starts.push({ offset, line });
    }
    if ('[{'.includes(token)) depth++;
    if (']}'.includes(token)) depth--;
    if (depth > LIMITS.depth) {
      throw new Unreadable(
        `it is nested more than ${LIMITS.depth} deep, which is the limit.`,
        line,
      );
    }
    if ('[{,'.includes(token) && ++values + starts.length > LIMITS.values) {
      const limit = LIMITS.values.toLocaleString('en');
      throw new Unreadable(`it holds more than ${limit} values, which is the limit.`, line);
    }
  }
  return starts.map(({ offset, line }, index) => {
    const own = text.slice(offset, starts[index + 1]?.offset).trimEnd();
    return { text: own, line, value: parseJson(own) };
  });
}

/** `JSON.parse` is fast, but does not say where most mistakes are. */
export function mistakeIn({ text, line }: JsonDocument): Unreadable {
  let first: Unreadable | undefined;
  visit(
    text,
    {
      onError(code, offset, _length, lineWithin) {
        first ??= new Unreadable(
          explain(printParseErrorCode(code), text.slice(offset, offset + 100)),
          line + lineWithin,
        );
      },
    },
    { disallowComments: true },
  );
  return first ?? new Unreadable('it is not JSON.', line);
}

function explain(error: string, rest: string): string {
  const expected = `expected ${EXPECTED[error] ?? 'a JSON value'}`;
  if (rest === '') return `${expected}, but the text ends here. Was it cut short?`;
  const hint = HINTS.find(([pattern]) => pattern.test(rest))?.[1] ?? '';
  const found = oneLine(rest.split('\n', 1).join(), 30);
  return IN_STRING[error] ?? `${expected}, but found ‹${found}›. ${hint}`.trimEnd();
}

/** The line on which a part of a document begins. It parses the text again, so it is for errors. */
export function lineAt({ text, line }: JsonDocument, path: JSONPath): number {
  const tree = parseTree(text);
  const offset = (tree && findNodeAtLocation(tree, path))?.offset ?? 0;
  return line + text.slice(0, offset).split('\n').length - 1;
}
