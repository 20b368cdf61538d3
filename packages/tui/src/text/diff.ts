export interface DiffLine {
  /** `@` stands between hunks, and for whatever else is not a line of the file. */
  sign: '+' | '-' | ' ' | '@';
  text: string;
  number?: number;
  /** True if the text is the path of the file that follows, in a diff of several. */
  isPath?: true;
}

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?/;
const FILE_HEADER = /^(--- |\+\+\+ |diff |index |Index: |=+$|(new|deleted) file mode )/;
const HEADER_PATH = /^(?:--- (?:a\/)?|\+\+\+ (?:b\/)?)(?!\/dev\/null)([^\t]+)/;

/** Reads a unified diff. */
export function parseDiff(diff: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let path: string | undefined;
  let [old, next, oldEnd, nextEnd] = [0, 0, 0, 0];
  for (const line of diff.replace(/\r?\n$/, '').split(/\r?\n/)) {
    const hunk = HUNK.exec(line);
    const [sign, text] = [line.charAt(0), line.slice(1)];
    if (hunk) {
      if (path) lines.push({ sign: '@', text: path, isPath: true });
      else if (oldEnd + nextEnd > 0) lines.push({ sign: '@', text: '⋮' });
      path = undefined;
      [old, next] = [Number(hunk[1]), Number(hunk[3])];
      [oldEnd, nextEnd] = [old + Number(hunk[2] ?? 1), next + Number(hunk[4] ?? 1)];
    } else if (old >= oldEnd && next >= nextEnd && FILE_HEADER.test(line)) {
      path = HEADER_PATH.exec(line)?.[1] ?? path;
    } else if (sign === '+' || sign === '-' || sign === ' ') {
      lines.push({
        sign,
        text,
        number: oldEnd + nextEnd > 0 ? (sign === '-' ? old : next) : undefined,
      });
      if (sign !== '+') old++;
      if (sign !== '-') next++;
    } else if (line) {
      lines.push({ sign: '@', text: line });
    }
  }
  const isOneFile = lines.filter(({ isPath }) => isPath).length === 1;
  return isOneFile ? lines.filter(({ isPath }) => !isPath) : lines;
}

export function countChanges(lines: readonly DiffLine[]): { added: number; removed: number } {
  const count = (wanted: string) => lines.filter(({ sign }) => sign === wanted).length;
  return { added: count('+'), removed: count('-') };
}
