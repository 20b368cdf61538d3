import type { AgentCommand, CustomCommand } from '@longhaul/core';

/** What the dashboard does by itself. */
export type LocalAction =
  | { type: 'help' | 'context' | 'changes' }
  | { type: 'copy' }
  | { type: 'mouse' }
  | { type: 'quit' }
  | { type: 'search'; query: string };

export type Submission = AgentCommand | LocalAction;

export interface SlashCommand {
  name: string;
  argument?: string;
  about: string;
  /** The values that the argument can have, if they are few. */
  values?: readonly string[];
  run(argument: string): Submission | Mistake;
}

/** `usage` is the name, and what may follow it. */
function command(
  usage: string,
  about: string,
  action: Submission | SlashCommand['run'],
): SlashCommand {
  const [name = '', argument] = usage.split(' ');
  return { name, argument, about, run: typeof action === 'function' ? action : () => action };
}

/** A command whose argument is one of a few values. Without one, the agent offers them. */
function choice<Value extends string>(
  usage: string,
  about: string,
  values: readonly Value[],
  run: (value?: Value) => Submission,
): SlashCommand {
  const find = (typed: string) => run(values.find((value) => value === typed));
  return { ...command(usage, about, find), values };
}

const BUILT_IN: readonly SlashCommand[] = [
  command('help', 'Show the keys and commands', { type: 'help' }),
  command('model [name]', 'Switch to another model', (model) => ({
    type: 'model.set',
    ...(model && { model }),
  })),
  choice(
    'mode [mode]',
    'Ask first, only read, or work unasked in a sandbox',
    ['ask', 'read-only', 'auto'],
    (mode) => ({ type: 'mode.set', ...(mode && { mode }) }),
  ),
  choice(
    'effort [level]',
    'Set how hard the model thinks',
    ['off', 'low', 'medium', 'high', 'max'],
    (effort) => ({ type: 'effort.set', ...(effort && { effort }) }),
  ),
  command('provider', 'Switch to another provider, or add one', { type: 'provider.choose' }),
  command('diff', "Show the session's changes", { type: 'changes' }),
  command('undo [step]', "Take back the last turn's changes, or all after a step", (step) =>
    /\D/.test(step)
      ? mistake('/undo takes the number of a step, or 0 for the start')
      : { type: 'files.undo', ...(step && { to: Number(step) }) },
  ),
  command('redo', 'Bring back what /undo took', { type: 'files.redo' }),
  command('rewind', 'Go back to an earlier message', { type: 'session.rewind' }),
  command('until [command]', 'Keep working until a command passes', (command) => ({
    type: 'goal.set',
    ...(command && { command }),
  })),
  command('compact [focus]', 'Shrink the context now, keeping the focus', (focus) => ({
    type: 'context.compact',
    ...(focus && { focus }),
  })),
  command('context', 'Show what fills the window', { type: 'context' }),
  command('search [text]', 'Find a text in the log', (query) => ({ type: 'search', query })),
  command('name [name]', 'Give the session a name', (name) => ({
    type: 'session.rename',
    ...(name && { name }),
  })),
  command('new', 'Start an empty session', { type: 'session.new' }),
  command('clear', 'The same as /new', { type: 'session.new' }),
  command('resume [id]', 'Go back to an earlier session', (id) => ({
    type: 'session.resume',
    ...(id && { id }),
  })),
  command('restart', 'Go on with the task in a fresh context', { type: 'session.restart' }),
  command('report', 'Show what the session has done', { type: 'session.report' }),
  command('permissions', 'Review the rules and remembered answers', { type: 'permissions.review' }),
  command('stop', 'Interrupt the run', { type: 'run.interrupt' }),
  command('copy', 'Copy the last reply', { type: 'copy' }),
  command('mouse', 'Give the mouse to the terminal, or take it back', { type: 'mouse' }),
  command('quit', 'Leave the dashboard', { type: 'quit' }),
];

/** The dashboard's commands and then the user's own, which cannot take the name of one. */
export function allCommands(custom: readonly CustomCommand[]): SlashCommand[] {
  const own = custom
    .filter(({ name }) => !BUILT_IN.some((known) => known.name === name))
    .map(({ name, description, argumentHint = '[text]' }): SlashCommand => ({
      name,
      argument: argumentHint,
      about: description,
      run: (text) => ({ type: 'command.run', name, arguments: text }),
    }));
  return [...BUILT_IN, ...own];
}

export const usage = ({ name, argument }: SlashCommand): string =>
  argument ? `/${name} ${argument}` : `/${name}`;

export interface Mistake {
  type: 'mistake';
  message: string;
}

const mistake = (message: string): Mistake => ({ type: 'mistake', message });

/** What a typed text asks for. A path, such as `/etc/hosts`, begins an ordinary message. */
export function interpret(text: string, commands: readonly SlashCommand[]): Submission | Mistake {
  const [, bangs, line = ''] = /^(!!?)([^]*)/.exec(text) ?? [];
  if (bangs && !line.trim()) return mistake(`Type a shell command after the ${bangs}`);
  if (bangs)
    return { type: 'shell.run', command: line.trim(), ...(bangs === '!!' && { private: true }) };

  const [, name, rest = ''] = /^\/([^\s/]*)(\s[^]*)?$/.exec(text) ?? [];
  if (name === undefined) return { type: 'message.send', text };
  const found = commands.find((known) => known.name === (name === 'exit' ? 'quit' : name));
  const argument = rest.trim();
  if (!found && /[^\w:-]/.test(name)) return { type: 'message.send', text };
  if (!found) return mistake(`No command /${name}. To send it as text, put a space first.`);
  if (argument && !found.argument) return mistake(`/${name} takes nothing after it`);
  if (argument && found.values && !found.values.includes(argument)) {
    return mistake(`/${name} takes one of ${found.values.join(', ')}`);
  }
  return found.run(argument);
}
