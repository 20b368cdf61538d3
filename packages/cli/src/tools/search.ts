import { stat } from 'node:fs/promises';
import { basename, isAbsolute, relative } from 'node:path';
import * as z from 'zod';
import { plural } from '../base/format.js';
import { assertRegular, attempt } from '../workspace/file-errors.js';
import { MAX_SEARCH_SECONDS } from '../workspace/limits.js';
import { lookOf } from '../workspace/lookalike.js';
import { ripgrep, walkFiles, type SearchEnd } from '../workspace/ripgrep.js';
import type { Workspace } from '../workspace/workspace.js';
import { count, defineTool, plainText } from './define.js';
import { Page } from './page.js';
import type { Tool, ToolOutcome } from './tool.js';

const IGNORED_HINT = 'Ignored folders are searched only when given as path.';
const MAX_FILES = 500;
const NOTHING = `No files match. Folders never do: use list_files, or FOLDER/**. ${IGNORED_HINT}`;

const ELSEWHERE = 'No files match. To search outside this folder, give that one as path.';

const limit = count.min(1).optional();

export function globTool(workspace: Workspace): Tool {
  return defineTool({
    name: 'glob',
    description: 'Find files by name, such as *.ts or src/**/*.{js,css}. Honours .gitignore.',
    schema: z.object({ pattern: plainText.min(1), path: plainText.optional(), limit }),
    unlisted: ['limit'],
    access: 'read',
    async run({ pattern, path = '.', limit = MAX_FILES }, { signal }) {
      const { root } = await searchRoot(workspace, path);
      const isWanted = await globFilter(workspace, root, pattern);
      const isElsewhere = /^(\.\.|~)?\//.test(pattern) && !pattern.startsWith(root);
      const page = new Page(workspace.outputLimit());
      const end = await walkFiles(
        workspace,
        { root, signal },
        (file) =>
          !isWanted(file) ||
          (page.length < Math.min(limit, MAX_FILES) && page.add(workspace.nameOf(file))),
      );
      return {
        output: page.text(noteOn(end)) || (isElsewhere ? ELSEWHERE : NOTHING),
        summary: plural(page.length, 'file') + (end === 'enough' ? ' and more' : ''),
      };
    },
  });
}

const MAX_MATCHES = 200;

/** Lines of `PATH NUL NUMBER : TEXT`, with `-` for `:` on a line of context. */
const FORMAT = [
  '--with-filename',
  '--line-number',
  '--no-context-separator',
  '--max-columns=400',
  '--max-columns-preview',
  '--crlf',
  '--engine=auto',
];

const schema = z.object({
  pattern: plainText.min(1),
  path: plainText.optional(),
  glob: plainText.optional().describe('Only files like this, such as *.py'),
  ignore_case: z.boolean().optional(),
  context: count.optional().describe('Lines around each match'),
  literal: z.boolean().optional(),
  files_only: z.boolean().optional(),
  /** One of ripgrep's, such as `py`. */
  type: plainText.optional(),
  limit,
});

export function grepTool(workspace: Workspace): Tool {
  return defineTool({
    name: 'grep',
    description: 'Search file contents for a regular expression (ripgrep). Honours .gitignore.',
    schema,
    unlisted: ['literal', 'files_only', 'type', 'limit'],
    access: 'read',
    run: (args, { signal }) => grep(workspace, args, signal),
  });
}

async function grep(
  workspace: Workspace,
  { pattern, path = '.', glob, limit = MAX_MATCHES, ...options }: z.infer<typeof schema>,
  signal: AbortSignal,
): Promise<ToolOutcome> {
  const { root, isFile } = await searchRoot(workspace, path);
  const isWanted = glob && !isFile ? await globFilter(workspace, root, glob) : () => true;
  const { ignore_case, literal, files_only, type, context = 0 } = options;
  const extent = files_only ? '--max-count=1' : `--context=${context}`;
  const flags = [extent, ignore_case && '-i', literal && '-F', type && `--type=${type}`].flatMap(
    (flag) => flag || [],
  );
  const args = [...FORMAT, ...flags, '-e', pattern];

  const page = new Page(workspace.outputLimit());
  const withheld = new Set<string>();
  const shown = new Set<string>();
  let matches = 0;
  let unwanted: string | undefined;

  function mayShow(file: string): boolean {
    if (isFile || shown.has(file)) return true;
    // A name with a line end in it arrives in pieces, which cannot be judged.
    if (withheld.has(file) || !file.startsWith(root)) return false;
    if (!isWanted(file)) {
      if (!unwanted && workspace.mayRead(file)) unwanted = workspace.nameOf(file);
      return false;
    }
    (workspace.mayRead(file) ? shown : withheld).add(file);
    return shown.has(file);
  }

  function visit(record: string): boolean {
    const [file = '', line] = record.trimEnd().split('\0', 2);
    if (line === undefined) return !isFile || page.add('The file is binary, and it matches.');
    if (!mayShow(file)) return true;
    const isMatch = /^\d+:/.test(line);
    if (isMatch && matches === Math.min(limit, MAX_MATCHES)) return false;
    const detail = files_only ? '' : `${isMatch ? ':' : '-'}${line}`;
    if (!page.add(workspace.nameOf(file) + detail)) return false;
    if (isMatch) matches++;
    return true;
  }

  const end = await ripgrep(workspace, { root, args, separator: '\n', signal }, visit);
  const leftOut = `Left out: matches in ${plural(withheld.size, 'protected file')}.`;
  const nothing = unwanted
    ? `No matches in files that fit the glob. Others have some, such as ${unwanted}.`
    : ['No matches.', !literal && slipIn(pattern), !isFile && IGNORED_HINT]
        .filter(Boolean)
        .join(' ');
  return {
    output: page.text(noteOn(end), withheld.size > 0 && leftOut) || nothing,
    summary: plural(matches, 'matching line') + (end === 'enough' ? ' and more' : ''),
  };
}

/** Some patterns are valid and yet cannot find what was meant, which would pass for its absence. */
function slipIn(pattern: string): string | undefined {
  if (pattern.includes('\\|')) return 'For "or", write | with no backslash.';
  if (/\P{ASCII}/u.test(pattern)) return 'In a file that is not UTF-8, only ASCII can match.';
  return /\n|\\n/.test(pattern) ? 'A match cannot span lines.' : undefined;
}

/** Where `glob` or `grep` starts: a folder or a regular file. */
function searchRoot(workspace: Workspace, path: string) {
  const root = workspace.resolve(path);
  return attempt(`search ${workspace.nameOf(path)}`, async () => {
    const stats = await stat(await workspace.locate(path, 'read'));
    if (!stats.isDirectory()) assertRegular(stats);
    return { root, isFile: stats.isFile() };
  });
}

/**
 * Tests absolute paths against a glob: one with no slash by the file's name, any other from the
 * root or from the working folder. Ripgrep's own globs will not do, as they override .gitignore.
 */
async function globFilter(workspace: Workspace, root: string, glob: string) {
  const { default: picomatch } = await import('picomatch');
  const isNegated = /^!(?!\()/.test(glob);
  const pattern = lookOf(isNegated ? glob.slice(1) : glob);
  // Brackets may be part of a name, as in app/[slug]/(auth): in the folders alone, or throughout.
  const literally = (brackets: RegExp) => pattern.replace(brackets, '\\$&');
  const readings = [pattern, literally(/(?<!\\)[[\]()](?=.*\/)/g), literally(/(?<!\\)[[\]()]/g)];
  const listed = pattern.includes('{') ? [] : pattern.split(/, ?/).filter(Boolean);
  const matches = picomatch([...new Set([...readings, ...listed])], { dot: true, posix: true });
  const formsOf = (path: string) => {
    if (!glob.includes('/')) return [basename(path)];
    return isAbsolute(glob) ? [path] : [relative(root, path), workspace.nameOf(path)];
  };
  return (path: string) => formsOf(path).some((form) => matches(lookOf(form))) !== isNegated;
}

function noteOn(end: SearchEnd): string | undefined {
  if (end === 'enough') return 'There are more. Narrow the pattern or the path.';
  if (end === 'timeout') return `Stopped after ${MAX_SEARCH_SECONDS}s. Narrow the path.`;
  return undefined;
}
