import * as z from 'zod';
import { UTF8 } from '../base/decode.js';
import { codeOf } from '../base/errors.js';
import { plural } from '../base/format.js';
import { attempt, causeOf } from '../workspace/file-errors.js';
import { MAX_LINE_CHARACTERS } from '../workspace/limits.js';
import { suggestionFor } from '../workspace/lookalike.js';
import {
  asTextFile,
  numberLine,
  readBytes,
  splitLines,
  type TextFile,
} from '../workspace/text-file.js';
import type { Workspace } from '../workspace/workspace.js';
import { count, defineTool, failure, filePath } from './define.js';
import { describeImage, imageIn } from './image.js';
import { Page } from './page.js';
import type { Tool, ToolOutcome } from './tool.js';

const DEFAULT_LINES = 2000;

const schema = z.object({
  path: filePath,
  offset: z.number().int().optional().describe('First line; -N for the last N'),
  limit: count.optional(),
});

export function readFileTool(workspace: Workspace): Tool {
  return defineTool({
    name: 'read_file',
    description: 'Read a text file or an image. Each line comes after its number and a tab.',
    schema,
    access: 'read',
    files: ({ path }) => [path],
    run: (args) => readLines(workspace, args),
  });
}

async function readLines(
  workspace: Workspace,
  { path, offset = 1, limit }: z.infer<typeof schema>,
): Promise<ToolOutcome> {
  const name = workspace.nameOf(path);
  const { real, file } = await attempt(`read ${name}`, () => open(workspace, path));
  if ('mediaType' in file) {
    return { output: `[${describeImage(file)}]`, summary: describeImage(file), images: [file] };
  }
  const lines = splitLines(file.text);
  const total = plural(lines.length, 'line');
  const first = Math.max(1, offset < 0 ? lines.length + 1 + offset : offset);
  if (first > lines.length) {
    if (lines.length > 0) return failure(`No line ${first}: ${name} has ${total}.`);
    workspace.seen.noteRead(real, file.bytes, true);
    return { output: '(empty file)', summary: 'empty file' };
  }

  const page = new Page(workspace.outputLimit());
  const width = Math.min(MAX_LINE_CHARACTERS, Math.floor(workspace.outputLimit() / 2));
  lines
    .slice(first - 1, first - 1 + (limit || DEFAULT_LINES))
    .every((line, index) => page.add(numberLine(first + index, workspace.redact(line), width)));

  const hasAll = page.length === lines.length;
  workspace.seen.noteRead(real, file.bytes, hasAll && lines.every((it) => it.length <= width));
  const last = first + page.length - 1;
  const range = `${first}-${last} of ${lines.length}`;
  const goOn = last < lines.length && `Lines ${range}. Go on with offset ${last + 1}.`;
  return {
    output: page.text(encodingNote(file), goOn),
    summary: hasAll ? total : `lines ${range}`,
  };
}

async function open(workspace: Workspace, path: string) {
  const real = await workspace.locate(path, 'read');
  try {
    const bytes = await readBytes(real);
    return { real, file: imageIn(bytes) ?? asTextFile(bytes) };
  } catch (error) {
    const suggestion = codeOf(error) === 'ENOENT' && suggestionFor(real);
    throw suggestion ? new Error(`${causeOf(error)}; ${suggestion}`) : error;
  }
}

function encodingNote({ encoding, text }: TextFile): string | undefined {
  if (!encoding.startsWith('UTF')) {
    return `Not UTF-8: read as ${encoding}. If that looks wrong, find its encoding with iconv.`;
  }
  const hasStrays = encoding === UTF8 && !text.isWellFormed();
  return hasStrays ? '\ufffd stands for a byte that is not UTF-8. Edits keep it.' : undefined;
}
