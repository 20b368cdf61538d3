import type { Command } from 'commander';
import { UsageError } from '../base/errors.js';
import type { SettingFlags } from '../config/overrides.js';
import { APIS, EFFORTS, PROVIDER_NAMES } from '../model/providers.js';

/** Every flag of every command. The parser refuses those that a command does not take. */
export interface Flags extends SettingFlags {
  cwd?: string;
  yes?: boolean;
  auto?: boolean;
  json?: boolean;
  continue?: boolean;
  session?: string;
  until?: string;
  tasks?: string;
  commit?: boolean;
  protect?: string[];
  task?: string;
  swarm?: boolean;
  worktree?: string;
  from?: string;
  to?: string;
  stat?: boolean;
  steps?: boolean;
  binary?: boolean;
  html?: string;
  force?: boolean;
  all?: boolean;
  olderThan?: string;
}

export const CWD = ['--cwd <folder>', 'the folder to work in'] as const;

export function stepFlag(name: string, value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  if (/^\d+$/.test(value)) return Number(value);
  throw new UsageError(`${name} must be the number of a step, or 0 for the start of the session.`);
}

export const EXAMPLES = `
Examples:
  longhaul demo
  longhaul --provider ollama --model qwen3-coder
  longhaul run "fix the failing test" --yes
  longhaul run "port the parser" --auto --until "npm test" --max-time 2h
  longhaul run --tasks PLAN.md --auto --worktree night --until "npm test" --commit
  longhaul run --continue --yes
  longhaul watch
  longhaul diff --stat
  longhaul report --html night.html

Exit codes:
  0 done, 1 error, 2 bad usage or configuration, 3 loop, 4 limit, 5 idle, 6 blocked,
  130 or 143 interrupted`;

export function addSettingFlags(command: Command): Command {
  return command
    .option('--provider <name>', PROVIDER_NAMES.join(', '))
    .option('--base-url <url>', 'any OpenAI-compatible endpoint')
    .option('--api <protocol>', APIS.join(', '))
    .option('--model <name>', 'the model, as the endpoint names it')
    .option('--effort <level>', `how hard the model thinks: ${EFFORTS.join(', ')}`)
    .option('--context-window <tokens>', "the model's window, if the server does not tell it")
    .option(...CWD)
    .option('--max-steps <count>', 'stop after this many model replies (default 500)')
    .option('--token-budget <tokens>', 'stop after this many tokens, in and out')
    .option('--max-cost <dollars>', 'stop after spending this much')
    .option('--max-time <time>', 'stop after this long, such as 90m or 2h')
    .option(
      '--restarts <count>',
      'when stuck, restart with a fresh context this often (default 0)',
    );
}

export function addAgentFlags(command: Command): Command {
  return addSettingFlags(command)
    .option('--auto', 'work without asking, inside a sandbox')
    .option('-y, --yes', 'answer yes to permission questions; deny rules still hold')
    .option('-c, --continue', "resume this project's latest session")
    .option('--session <id>', 'resume this session')
    .option('--worktree <name>', 'work on the branch longhaul/NAME, in a folder of its own')
    .option('--until <command>', 'go on until this command passes')
    .option(
      '--protect <glob>',
      'files that must not change; can be repeated',
      (glob, globs: string[] = []) => [...globs, glob],
    )
    .option('--swarm', "exchange broadcasts with this project's other --swarm runs");
}

export function addRunFlags(command: Command): Command {
  return addAgentFlags(command)
    .option('--tasks <file>', 'work through a Markdown checklist, each task in a fresh context')
    .option('--commit', 'commit the work of each task that is done');
}
