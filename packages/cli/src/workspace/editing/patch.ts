import { oneLine } from '../../base/printable.js';
import { splitLines } from '../text-file.js';

export interface Hunk {
  /** The text after each `@@`: lines that come before the hunk, such as its class and method. */
  anchors: string[];
  lines: { sign: ' ' | '-' | '+'; text: string }[];
  isAtEnd: boolean;
}

export type FilePatch =
  | { action: 'Add'; path: string; content: string }
  | { action: 'Delete'; path: string }
  | { action: 'Update'; path: string; moveTo?: string; hunks: Hunk[] };

/** No wider than what the permissions take for a header, or a path could pass them unseen. */
const HEADER = /^(\*\*\* (?:(Add|Update|Delete) File|Move to): )([^\t\r\n]+)$/;
const FORMAT =
  'A patch is "*** Begin Patch", then for each file "*** Add File: PATH", "*** Delete File: PATH" ' +
  'or "*** Update File: PATH", and last "*** End Patch". An update has "@@" before each hunk, ' +
  'whose lines start with a space, "-" or "+".';

/** The paths that a patch names, even one that is otherwise wrong. */
export function pathsInPatch(patch: string): string[] {
  return splitLines(patch).flatMap((line) => HEADER.exec(line)?.[3]?.trim() ?? []);
}

export function withPatchPaths(patch: string, map: (path: string) => string): string {
  const mapHeader = (_: string, start: string, __: string, path: string) =>
    start + map(path.trim());
  return splitLines(patch)
    .map((line) => line.replace(HEADER, mapHeader))
    .join('\n');
}

/** Reads the `*** Begin Patch` format. A fence or a here-document around it is passed over. */
export function parsePatch(patch: string): FilePatch[] {
  const lines = splitLines(patch);
  const start = lines.findIndex((line) => line.trim() === '*** Begin Patch');
  const end = lines.findLastIndex((line) => line.trim() === '*** End Patch');
  if (start < 0) throw new Error(`The patch has no "*** Begin Patch". ${FORMAT}`);
  if (end < start)
    throw new Error('The patch has no "*** End Patch" line, so it may be cut short.');
  const stray = [...lines.slice(0, start), ...lines.slice(end)].find((line) => HEADER.test(line));
  if (stray) throw new Error(`"${stray}" is outside the patch. ${FORMAT}`);

  const files: FilePatch[] = [];
  for (let index = start + 1; index < end; index++) {
    const [line = '', next] = lines.slice(index, index + 2);
    // A blank line before a header or the end is spacing, and not a line of the file.
    if (!line && /^(\*\*\* |@@)/.test(next || (lines.slice(index).find(Boolean) ?? ''))) continue;
    if (/^\*\*\* (Begin|End) Patch\s*$/.test(line) || readLine(files, line)) continue;
    throw new Error(`Line ${index + 1} of the patch is wrong: "${oneLine(line, 80)}". ${FORMAT}`);
  }
  if (files.length === 0) throw new Error(`The patch names no file. ${FORMAT}`);
  return files;
}

/** False if the line cannot stand where it does. */
function readLine(files: FilePatch[], line: string): boolean {
  const file = files.at(-1);
  const [, header, action, rawPath = ''] = HEADER.exec(line) ?? [];
  const path = rawPath.trim();
  if (action === 'Add') files.push({ action, path, content: '' });
  else if (action === 'Delete') files.push({ action, path });
  else if (action === 'Update') files.push({ action, path, hunks: [] });
  else if (file?.action === 'Add' && /^(\+|$)/.test(line)) file.content += `${line.slice(1)}\n`;
  else if (file?.action !== 'Update') return line.trim() === '*** End of File';
  else if (header) file.moveTo = path;
  else return readHunkLine(file.hunks, line);
  return true;
}

function readHunkLine(hunks: Hunk[], line: string): boolean {
  const isAnchor = line.startsWith('@@');
  let hunk = hunks.at(-1);
  if (!hunk || (isAnchor && hunk.lines.length > 0)) {
    hunks.push((hunk = { anchors: [], lines: [], isAtEnd: false }));
  }
  const sign = line[0] ?? ' ';
  if (isAnchor) {
    // The line numbers of a unified diff say nothing here.
    const anchor = line.replace(/^@@( -[\d,]+ \+[\d,]+ @@)?| @@\s*$/g, '').trim();
    if (anchor) hunk.anchors.push(anchor);
  } else if (sign === ' ' || sign === '-' || sign === '+') {
    hunk.lines.push({ sign, text: line.slice(1) });
  } else if (line.trim() === '*** End of File') hunk.isAtEnd = true;
  else return line.startsWith('\\ No newline');
  return true;
}
