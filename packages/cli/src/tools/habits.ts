// The one table of what models send from habit, having been trained on other agents' tools.
// Names are compared without case and separators, so `oldText` and `Bash` need no entry.
import { isAbsolute, join } from 'node:path';
import { parseDuration } from '../base/duration.js';
import { shellWord } from '../base/format.js';
import { isFields, parseIfJson, textOf, type Fields } from '../base/json.js';
import { withPatchPaths } from '../workspace/editing/patch.js';

export interface Call {
  name: string;
  args: Fields;
}

const words = (list: string) => list.split(' ');

/** Our tools, and what else they are called. */
export const TOOL_NAMES: Record<string, string[]> = {
  read_file: words('read view view_file open_file cat read_text_file'),
  write_file: words('write create create_file write_to_file save_file'),
  edit_file: words('edit multi_edit str_replace replace search_replace replace_string_in_file'),
  apply_patch: words('patch'),
  list_files: words('ls list list_dir list_directory'),
  glob: words('find find_files file_search glob_file_search'),
  grep: words('rg ripgrep search grep_search grep_files search_files search_file_content'),
  bash: words(
    'sh shell local_shell shell_command run_shell_command run_command run_terminal_cmd terminal ' +
      'run_in_terminal exec container.exec exec_command execute_bash execute_command',
  ),
  update_plan: words('todo_write write_todos'),
};

/** Each of our names, and then others for the same thing. An MCP tool may use any of them. */
export const ARGUMENT_NAMES = [
  'path file_path file filename absolute_path relative_path target_file dir dir_path directory folder target_directory',
  'content contents text file_text file_content data',
  'old_text old_string old_str old_content old search find',
  'new_text new_string new_str new_content new replace replacement',
  'replace_all allow_multiple all',
  'input patch patch_text diff',
  'command cmd script',
  'cwd workdir working_dir working_directory dir dir_path directory',
  'timeout_seconds timeout_secs timeout_sec timeout_s',
  'background run_in_background is_background',
  'pattern query regex glob_pattern until wait_for',
  'glob include includes include_pattern file_pattern',
  'ignore_case case_insensitive -i',
  'literal fixed_strings',
  'context context_lines -C',
  'offset start_line line_offset',
  'limit head_limit max_results max_lines n_lines',
  'id process_id bash_id shell_id task_id session_id',
  'text input chars data stdin',
  'plan todos steps',
  'step content title',
].map(words);

/** The same, for the values of a choice. */
export const VALUE_NAMES = [
  'output read poll log logs status',
  'input write send',
  'stop kill terminate',
  'completed complete done',
].map(words);

/** Remarks for a person, and settings with no bearing on what a call does. */
export const REMARKS = words(
  'description explanation reason thought justification instruction security_risk task_progress ' +
    'requires_approval login -n yield_time_ms max_output_tokens',
);

/** Arguments that can go when they ask for just what would happen anyway. */
export const DEFAULTS: Fields = {
  append: false,
  dry_run: false,
  recursive: false,
  multiline: false,
  tty: false,
  is_input: false,
  restart: false,
  shell: 'bash',
  should_read_entire_file: true,
  ignore: [],
  exclude: [],
  with_escalated_permissions: false,
  dangerously_disable_sandbox: false,
  sandbox_permissions: 'use_default',
  expected_replacements: 1,
  overwrite: true,
  create_dirs: true,
  output_mode: 'content',
  encoding: 'utf-8',
};

const EDITOR_COMMANDS = new Map<unknown, string>([
  ['view', 'read_file'],
  ['create', 'write_file'],
  ['str_replace', 'edit_file'],
]);
const editor = ({ command, ...args }: Fields) => {
  const name = EDITOR_COMMANDS.get(command);
  return name === undefined ? undefined : { name, args };
};
const processAction = (action: string) => (args: Fields) => ({
  name: 'process',
  args: { action, ...args },
});

/** Tools of other agents that are one of ours with an argument or two moved. */
export const OTHER_TOOLS: Record<string, (args: Fields) => Call | undefined> = {
  str_replace_editor: editor,
  str_replace_based_edit_tool: editor,
  bash_output: processAction('output'),
  kill_shell: processAction('stop'),
  kill_bash: processAction('stop'),
  write_stdin: (args) => processAction(args.chars ? 'input' : 'output')(args),
};

/** What takes more than a new name. Each gets a call that already has our names where it can. */
export const SHAPES: Record<string, (args: Fields) => Call> = {
  read_file: (args) => ({ name: 'read_file', args: withLineRange(args) }),
  edit_file: (args) => ({ name: 'edit_file', args: withOnePath(args) }),
  grep: (args) => ({ name: 'grep', args: withGrepFlags(args) }),
  process: (args) => ({ name: 'process', args: withSeconds(args) }),
  update_plan: (args) => ({ name: 'update_plan', args: withBareSteps(args) }),
  bash(given) {
    const args = withSeconds(given);
    const input = patchIn(args);
    if (input !== undefined) return { name: 'apply_patch', args: { input } };
    const command = isWords(args.command) ? scriptOf(args.command) : undefined;
    return { name: 'bash', args: command === undefined ? args : { ...args, command } };
  },
};

function withLineRange(args: Fields): Fields {
  const { view_range, end_line, endLine, head, tail, ...rest } = args;
  const forms = [view_range, end_line ?? endLine, head, tail].filter((form) => form !== undefined);
  const hasOwnStart = 'offset' in rest && (view_range ?? head ?? tail) !== undefined;
  if (forms.length !== 1 || 'limit' in rest || hasOwnStart) return args;
  if (tail !== undefined) return { ...rest, offset: -Number(tail) };
  const pair = parseIfJson(view_range);
  const range = Array.isArray(pair) ? pair : [rest.offset ?? 1, forms[0]];
  const [first = NaN, last = NaN] = range.map(Number);
  if (last === -1) return { ...rest, offset: first };
  return last >= first ? { ...rest, offset: first, limit: last - Math.max(1, first) + 1 } : args;
}

/** Each edit may name its file, so long as all name the same. */
function withOnePath(args: Fields): Fields {
  const { edits } = args;
  if (!Array.isArray(edits) || !edits.every(isFields)) return args;
  const named = [args.path, ...edits.flatMap(({ path, file_path }) => [path, file_path])];
  const [path, ...others] = new Set(named.filter((it) => it !== undefined));
  if (path === undefined || others.length > 0) return args;
  return { ...args, path, edits: edits.map(({ path, file_path, ...edit }) => edit) };
}

function withGrepFlags(args: Fields): Fields {
  const { '-A': after = 0, '-B': before = 0, case_sensitive, isRegexp, ...rest } = args;
  const context = Math.max(Number(after), Number(before), Number(rest.context ?? 0));
  if (rest.output_mode === 'files_with_matches') {
    delete rest.output_mode;
    rest.files_only = true;
  }
  if (String(isRegexp) === 'false') rest.literal = true;
  if (isWords(rest.glob)) rest.glob = rest.glob.length > 1 ? `{${rest.glob.join()}}` : rest.glob[0];
  const isCaseless = String(case_sensitive) === 'false';
  return { ...rest, ...(context > 0 && { context }), ...(isCaseless && { ignore_case: true }) };
}

function withBareSteps(args: Fields): Fields {
  if (!Array.isArray(args.plan)) return args;
  const bare = ({ id, priority, activeForm, ...step }: Fields) => step;
  return { ...args, plan: args.plan.map((step: unknown) => (isFields(step) ? bare(step) : step)) };
}

/** A bare `timeout` is in milliseconds for some agents, and in seconds for others. */
function withSeconds(args: Fields): Fields {
  const { timeout, timeout_ms, timeoutMs, ...rest } = args;
  const amount = Number(timeout_ms ?? timeoutMs ?? timeout) || parseDuration(textOf(timeout));
  if (!(amount > 0) || 'timeout_seconds' in rest) return args;
  const isInSeconds = amount === Number(timeout) && amount <= 86_400 && amount % 1000 !== 0;
  return { ...rest, timeout_seconds: isInSeconds ? amount : amount / 1000 };
}

const isWords = (value: unknown): value is string[] =>
  Array.isArray(value) && value.length > 0 && value.every((word) => typeof word === 'string');

/** A program and its arguments, as a script. A list of whole commands is too unclear to run. */
function scriptOf(argv: string[]): string | undefined {
  const [program = '', flag = '', script] = argv;
  if (argv.length === 1) return program;
  if (argv.length === 3 && /(^|\/)(ba|z)?sh$/.test(program) && /^-l?c$/.test(flag)) return script;
  return /\s/.test(program) ? undefined : argv.map(shellWord).join(' ');
}

const PATCH_COMMAND =
  /^\s*(?:cd\s+(?:'([^'\n]+)'|"([^"$`\\\n]+)"|([\w./~-]+))\s*&&\s*)?apply_?patch\s*<<-?\s*(['"]?)(\w+)\4[ \t]*\r?\n([^]*?)\r?\n\s*\5\s*$/;

/** The patch, if applying it is all that a command does. Its paths are from the working folder. */
function patchIn({ command, cwd = '' }: Fields): string | undefined {
  const isArgv =
    isWords(command) && command.length === 2 && /^apply_?patch$/.test(command[0] ?? '');
  const script = isWords(command) ? scriptOf(command) : command;
  const match = typeof script === 'string' ? PATCH_COMMAND.exec(script) : null;
  const [, single, double, bare, , delimiter = '', body] = match ?? [];
  const patch = isArgv ? command[1] : body;
  if (!patch || typeof cwd !== 'string') return undefined;
  // An earlier line that ends the here-document means that other commands follow it.
  if (!isArgv && patch.split(/\r?\n/).includes(delimiter)) return undefined;
  const from = (folder: string, path: string) =>
    isAbsolute(path) || path.startsWith('~') || !folder ? path : join(folder, path);
  return withPatchPaths(patch, (path) => from(cwd, from(single ?? double ?? bare ?? '', path)));
}
