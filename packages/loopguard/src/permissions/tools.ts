import type { ToolCall } from '../call.js';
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
  [/^(write|write_file|edit|edit_file|multi_?edit|multi_edit_file)$/i, 'write'],
  [/^(bash|shell|execute_bash|run_shell_command)$/i, 'execute'],
  [/^web_?(search|fetch)$/i, 'network'],
];

export const knownAccess = (tool: string): ToolPermission['access'] =>
  KNOWN_TOOLS.find(([names]) => names.test(tool))?.[1];

const PATH_KEY =
  /^((file|dir|absolute|relative|notebook|target|source|old|new)_?)?(paths?|files?|filename|dir|directory)$|^(source|destination)$/i;

type Args = Record<string, unknown>;

/** Breaks a call into what it would do. */
export function needsOf(call: ToolCall, access: ToolPermission['access'], root: string): Need[] {
  const args = readArgs(call.args);
  const paths = pathsIn(args).map((path) => from(root, expandHome(path)));
  switch (access) {
    case 'read':
      return readNeeds(call.tool, args, paths.length > 0 ? paths : [root]);
    case 'write':
    case 'delete':
      if (paths.length === 0) return [{ kind: 'tool' }];
      return paths.flatMap((path): Need[] => [
        { kind: 'edit', path, tree: access === 'delete' ? {} : undefined },
        // To replace part of a file is also to learn what is in it.
        ...(/edit|patch|replace/i.test(call.tool) ? [guess('read', path)] : []),
      ]);
    case 'execute':
      return commandNeeds(args, root) ?? [{ kind: 'tool' }];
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
    return [...needs, unknown(`Where ${quote(pattern)} leads cannot be known.`)];
  }
  const folders = globs.flatMap(({ folder }) => paths.map((top) => from(top, expandHome(folder))));
  return [...needs, ...folders.map((path): Need => ({ kind: 'read', path, namesOnly: true }))];
}

function commandNeeds(args: Args, root: string): Need[] | undefined {
  const command = args.command ?? args.cmd ?? args.script;
  const source = Array.isArray(command) ? command.map(shellQuote).join(' ') : command;
  if (typeof source !== 'string') return undefined;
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

const shellQuote = (word: unknown) => `'${String(word).replaceAll("'", `'\\''`)}'`;

/** Paths at the top of the arguments, and in lists of edits. */
function pathsIn(args: Args, nested = false): string[] {
  return Object.entries(args).flatMap(([key, value]) =>
    (Array.isArray(value) ? (value as unknown[]) : [value]).flatMap((item) => {
      if (typeof item === 'string') return PATH_KEY.test(key) ? [item] : [];
      return isObject(item) && !nested ? pathsIn(item, true) : [];
    }),
  );
}

/** Some frameworks hand on the arguments as the JSON text that the model wrote. */
function readArgs(args: unknown): Args {
  try {
    const value: unknown = typeof args === 'string' ? JSON.parse(args) : args;
    return isObject(value) ? value : {};
  } catch {
    return {};
  }
}

const isObject = (value: unknown): value is Args => typeof value === 'object' && value !== null;
