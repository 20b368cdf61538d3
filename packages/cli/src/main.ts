import { Command, CommanderError } from 'commander';
import {
  addAgentFlags,
  addRunFlags,
  addSettingFlags,
  CWD,
  EXAMPLES,
  type Flags,
} from './commands/flags.js';
import { watchOutput } from './frontends/streams.js';
import { messageOf, UsageError } from './base/errors.js';
import { printable } from './base/printable.js';
import { likelySpelling } from './base/spelling.js';
import type * as api from './runtime/api.js';

declare const LONGHAUL_VERSION: string;

/** A command gets its words and flags, and resolves to the exit code. */
type Handler = (words: string[], flags: Flags) => number | Promise<number>;

/** Runs the `longhaul` command with these arguments, and resolves to its exit code. */
export async function main(args: string[]): Promise<number> {
  const finishOutput = watchOutput();
  const code = await dispatch(args);
  return (await finishOutput()) ? code : 1;
}

/** Loaded only when it is called, like each command. Tests reach the built agent through it. */
export const loadAgent = () => import('./runtime/create-agent.js');

export const createAgent: typeof api.createAgent = async (options) =>
  (await loadAgent()).createAgent(options as api.AgentOptions);

async function dispatch(args: string[]): Promise<number> {
  // No flag's name has a space, so "- fix this" is text. A space in front tells the parser so.
  const words = args.map((arg) => (/^-[^=]*\s/.test(arg) ? ` ${arg}` : arg));
  let code = 0;
  try {
    await program((exitCode) => (code = exitCode)).parseAsync(words, { from: 'user' });
    return code;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    process.stderr.write(`${printable(messageOf(error))}\n`);
    return error instanceof UsageError ? 2 : 1;
  }
}

function program(onExit: (code: number) => void): Command {
  /** Each command is loaded only when it is called, which keeps start-up short. */
  const run = (load: () => Promise<Handler>) =>
    async function (this: Command) {
      onExit(await (await load())(this.args, this.optsWithGlobals<Flags>()));
    };

  const root = new Command('longhaul')
    .description('A coding agent that can be left alone for hours. Alone, it opens the dashboard.')
    .version(LONGHAUL_VERSION)
    .argument('[task...]', 'start on this at once')
    .enablePositionalOptions()
    .exitOverride()
    .helpCommand(true)
    .addHelpText('after', EXAMPLES);
  addAgentFlags(root).action(
    run(async () => {
      refuseTypo(root);
      return (await import('./commands/dashboard.js')).dashboard;
    }),
  );

  addRunFlags(root.command('run [task...]'))
    .description('work on a task with no dashboard; "-", or no task, reads standard input')
    .option('--json', 'print one event a line')
    .action(run(async () => (await import('./commands/run.js')).run));
  root
    .command('demo')
    .description('watch the agent fix a scratch project, with a built-in scripted model')
    .option('--json', 'print one event a line')
    .action(run(async () => (await import('./commands/demo.js')).demo));

  const sessions = root
    .command('sessions')
    .description('list sessions, live ones first; export or delete them')
    .option('--all', 'not only the latest twenty')
    .option('--json', 'print JSON')
    .option('--cwd <folder>', "only this project's")
    .action(run(async () => (await import('./commands/sessions.js')).list));
  sessions
    .command('export <id>')
    .description('print a whole conversation as OpenAI messages')
    .action(run(async () => (await import('./commands/sessions.js')).exportSession));
  sessions
    .command('delete [id...]')
    .description('delete sessions with their saved outputs and checkpoints')
    .option('--older-than <time>', 'all that were last written before then, such as 30d')
    .action(run(async () => (await import('./commands/sessions.js')).deleteSessions));

  root
    .command('watch [id]')
    .description('open the dashboard on a live or finished run; closing it leaves the run alone')
    .option('--all', 'list the live runs of every project')
    .option(...CWD)
    .action(run(async () => (await import('./commands/watch.js')).watch));
  root
    .command('send [id] [text...]')
    .description('give a run a message at its next step')
    .option('--all', 'to every live run of this project; takes no id')
    .option(...CWD)
    .action(run(async () => (await import('./commands/send.js')).send));
  root
    .command('pause [id]')
    .description('hold a run before its next model call')
    .option(...CWD)
    .action(run(async () => (await import('./commands/pause.js')).pause));
  root
    .command('unpause [id]')
    .description('let a paused run go on')
    .option(...CWD)
    .action(run(async () => (await import('./commands/pause.js')).unpause));
  const ofSession = (command: string) =>
    root
      .command(`${command} [id]`)
      .option(...CWD)
      .option('--worktree <name>', 'with no id, the latest session of this worktree');
  const FORCE = ['--force', 'overwrite what you have changed since'] as const;
  ofSession('report')
    .description('say what a session did and what needs you, as Markdown; needs no key')
    .option('--html <file>', 'write a page instead, with the diffs, charts and transcript too')
    .action(run(async () => (await import('./commands/report.js')).report));
  ofSession('diff')
    .description("show a session's changes as a patch; with no id, the project's latest")
    .option('--stat', 'list the files, with counts of lines')
    .option('--steps', 'list the checkpoints, with their steps and files')
    .option('--from <step>', 'begin with the folder as this step left it')
    .option('--to <step>', 'end with the folder as this step left it')
    .option('--task <number>', 'the work of one task of a list, even if it was rolled back')
    .option('--binary', 'include binary files, for git apply')
    .action(run(async () => (await import('./commands/diff.js')).diff));
  ofSession('undo')
    .description("take back the changes of a session's last turn")
    .option('--to <step>', 'return to the folder as this step left it; 0 takes back everything')
    .option(...FORCE)
    .action(run(async () => (await import('./commands/undo.js')).undo));
  ofSession('redo')
    .description('take back the latest undo')
    .option(...FORCE)
    .action(run(async () => (await import('./commands/undo.js')).redo));

  root
    .command('inspect [file|id]')
    .description("analyse any agent's transcript, or a session; needs no key")
    .option('--context-window <tokens>', 'the window to try compaction at')
    .option('--model <name>', 'whose tokeniser to count with')
    .option('--json', 'print JSON')
    .action(run(async () => (await import('./commands/inspect.js')).inspect));

  addSettingFlags(root.command('config'))
    .description('show each setting and where it came from')
    .option('--json', 'print JSON')
    .action(run(async () => (await import('./commands/config.js')).show))
    .command('trust')
    .description("trust this project's .longhaul.toml, exactly as it is now")
    .option(...CWD)
    .action(run(async () => (await import('./commands/config.js')).trustProject));
  return root;
}

/** `longhaul sesions` and `longhaul rnu "a task"` must not set a model to work. */
function refuseTypo({ args: [word = '', ...rest], commands }: Command): void {
  if (!/^[\w-]+$/.test(word)) return;
  const names = commands.map((command) => command.name());
  const guess = likelySpelling(word, names);
  if (rest.length > 0 && !(guess && rest.some((arg) => /\s/.test(arg)))) return;
  throw new UsageError(
    `Unknown command "${word}".${guess ? ` Did you mean "${guess}"?` : ''}\n` +
      'See `longhaul --help`. A task is more than one word: longhaul "fix the failing test"',
  );
}
