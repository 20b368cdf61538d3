import * as z from 'zod';
import { plural } from '../base/format.js';
import { attempt } from '../workspace/file-errors.js';
import { MAX_LINE_CHARACTERS } from '../workspace/limits.js';
import { numberLine, readTextFile, splitLines } from '../workspace/text-file.js';
import type { Workspace } from '../workspace/workspace.js';
import { count, filePath } from './arguments.js';
import { defineTool, failure } from './define.js';
import { Page } from './page.js';
import type { Tool } from './tool.js';

const DEFAULT_LINES = 2000;

export function readFileTool(workspace: Workspace): Tool {
  return defineTool({
    name: 'read_file',
    description: 'Read a text file. Each line comes after its number and a tab.',
    schema: z.object({
      path: filePath,
      offset: count.optional().describe('First line, from 1'),
      limit: count.optional().describe('Number of lines'),
    }),
    access: 'read',
    files: ({ path }) => [path],
    async run({ path, offset, limit }) {
      const name = workspace.nameOf(path);
      const file = await attempt(`read ${name}`, () =>
        workspace.locate(path, 'read').then(readTextFile),
      );
      const lines = splitLines(file.text);
      const total = plural(lines.length, 'line');
      const first = offset || 1;
      if (lines.length === 0) return { output: '(empty file)', summary: 'empty file' };
      if (first > lines.length) return failure(`No line ${first}: ${name} has ${total}.`);

      const page = new Page(workspace.outputLimit());
      const width = Math.min(MAX_LINE_CHARACTERS, Math.floor(workspace.outputLimit() / 2));
      lines
        .slice(first - 1, first - 1 + (limit || DEFAULT_LINES))
        .every((line, index) => page.add(numberLine(first + index, workspace.redact(line), width)));

      const last = first + page.length - 1;
      const range = `${first}-${last} of ${lines.length}`;
      return {
        output: page.text(last < lines.length && `Lines ${range}. Go on with offset ${last + 1}.`),
        summary: page.length === lines.length ? total : `lines ${range}`,
      };
    },
  });
}
