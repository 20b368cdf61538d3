import type { ToolCall } from '../call.js';
import { type Args, commandIn, patchedPaths, pathsIn, readArgs } from './arguments.js';
import { expandHome, from } from './disk.js';
import { expandBraces } from './glob.js';
import { type Need, unknown } from './need.js';
import { splitGlob } from './rules/path-pattern.js';
import { shellNeeds } from './shell/script.js';
import { type PermissionAction, quote } from './verdict.js';

export interface ToolPermission {
  /** What happens when no rule applies. Unset, reads are allowed and the rest asks. */
  default?: PermissionAction;
  /**
   * What the tool does. `read`, `write` and `delete` bring its paths under the path rules, and
   * `execute` its `command` under the shell rules. A `network` tool is judged by its name.
   */
  access?: 'read' | 'write' | 'execute' | 'delete' | 'network';
}

const KNOWN_TOOLS: [RegExp, ToolPermission['access']][] = [
  [/^(read|read_file|list_files|list_directory|ls|glob|grep)$/i, 'read'],
  [/^(write|write_file|edit|edit_file|multi_?edit|multi_edit_file|apply_patch)$/i, 'write'],
  [/^(bash|shell|execute_bash|run_shell_command)$/i, 'execute'],
  [/^web_?(search|fetch)$/i, 'network'],
];

const READS_ONE_FILE = /^(read|read_file)$/i;

export const knownAccess = (tool: string): ToolPermission['access'] =>
  KNOWN_TOOLS.find(([names]) => names.test(tool))?.[1];

/** Breaks a call into what it would do. */
export function needsOf(call: ToolCall, access: ToolPermission['access'], root: string): Need[] {
  const args = readArgs(call.args);
  const named = /patch/i.test(call.tool)
    ? [...pathsIn(args), ...patchedPaths(args)]
    : pathsIn(args);
  if (READS_ONE_FILE.test(call.tool) && typeof args.input === 'string') named.push(args.input);
  const paths = named.map((path) => from(root, expandHome(path)));
  // A tool that we know needs a path or a command, so if none is found, it has been missed.
  const missed = (what: string) =>
    knownAccess(call.tool) === access && Object.keys(args).length > 0
      ? [unknown(`Which argument of ${quote(call.tool)} is the ${what} cannot be known.`)]
      : [];
  switch (access) {
    case 'read':
      if (paths.length === 0 && READS_ONE_FILE.test(call.tool)) {
        return [...readNeeds(call.tool, args, [root]), ...missed('path')];
      }
      return readNeeds(call.tool, args, paths.length > 0 ? paths : [root]);
    case 'write':
    case 'delete':
      if (paths.length === 0) return [{ kind: 'tool' }, ...missed('path')];
      return paths.flatMap((path): Need[] => [
        { kind: 'edit', path, tree: access === 'delete' ? {} : undefined },
        // To replace part of a file is also to learn what is in it.
        ...(/edit|patch|replace/i.test(call.tool) ? [guess('read', path)] : []),
      ]);
    case 'execute':
      return commandNeeds(args, root, args.input) ?? [{ kind: 'tool' }, ...missed('command')];
    case 'network':
      return [{ kind: 'tool' }];
    case undefined:
      return [{ kind: 'tool' }, ...guessNeeds(call.tool, args, paths, root)];
  }
}

function readNeeds(tool: string, args: Args, paths: string[]): Need[] {
  const needs: Need[] = paths.map((path) => ({ kind: 'read', path }));
  const pattern = /glob|list/i.test(tool) ? (args.pattern ?? args.glob) : undefined;
  if (typeof pattern !== 'string') return needs;

  // A glob can leave the folder that it starts in.
  const globs = expandBraces(pattern)?.map(splitGlob);
  if (!globs || globs.some(({ rest }) => rest.includes('..'))) {
    return [...needs, unknown(`Where ${quote(pattern)} leads cannot be known.`, ['read'])];
  }
  const folders = globs.flatMap(({ folder }) => paths.map((top) => from(top, expandHome(folder))));
  return [...needs, ...folders.map((path): Need => ({ kind: 'read', path, namesOnly: true }))];
}

function commandNeeds(args: Args, root: string, bare?: unknown): Need[] | undefined {
  const source = commandIn(args, bare);
  if (source === undefined) return undefined;
  const folder = args.cwd ?? args.workdir ?? args.directory ?? args.dir_path;
  if (typeof folder !== 'string') return shellNeeds(source, root);
  const path = from(root, expandHome(folder));
  return [{ kind: 'read', path, namesOnly: true, implied: true }, ...shellNeeds(source, path)];
}

/** Nobody said what this tool does. Its arguments can still make the verdict stricter. */
function guessNeeds(tool: string, args: Args, paths: string[], root: string): Need[] {
  const writes = /write|edit|patch|replace|create|delete|remove|move/i.test(tool);
  const commands = (commandNeeds(args, root) ?? []).filter((need) => need.kind === 'run');
  return [
    ...paths.map((path) => guess(writes ? 'edit' : 'read', path)),
    ...commands.map((need) => ({ ...need, implied: true })),
  ];
}

const guess = (kind: 'read' | 'edit', path: string): Need => ({
  kind,
  path,
  implied: true,
  guessed: true,
});
