import type { AgentCommand } from '@longhaul/core';

/** What the dashboard does by itself. */
export type LocalAction = 'help' | 'context' | 'copy' | 'mouse' | 'quit';

export type Submission = AgentCommand | LocalAction;

export interface SlashCommand {
  name: string;
  argument?: string;
  about: string;
  run(argument?: string): Submission;
}

export const SLASH_COMMANDS: readonly SlashCommand[] = [
  { name: 'help', about: 'Show the keys and commands', run: () => 'help' },
  {
    name: 'compact',
    argument: '[focus]',
    about: 'Shrink the context now, keeping the focus',
    run: (focus) => ({ type: 'context.compact', ...(focus && { focus }) }),
  },
  { name: 'context', about: 'Show what fills the window', run: () => 'context' },
  {
    name: 'model',
    argument: '[name]',
    about: 'Switch to another model',
    run: (model) => ({ type: 'model.set', ...(model && { model }) }),
  },
  { name: 'new', about: 'Start an empty session', run: () => ({ type: 'session.new' }) },
  {
    name: 'resume',
    argument: '[id]',
    about: 'Go back to an earlier session',
    run: (id) => ({ type: 'session.resume', ...(id && { id }) }),
  },
  {
    name: 'restart',
    about: 'Go on with the task in a fresh context',
    run: () => ({ type: 'session.restart' }),
  },
  {
    name: 'permissions',
    about: 'Review the rules and remembered answers',
    run: () => ({ type: 'permissions.review' }),
  },
  { name: 'undo', about: "Restore the last turn's files", run: () => ({ type: 'files.undo' }) },
  { name: 'copy', about: 'Copy the last reply', run: () => 'copy' },
  { name: 'mouse', about: 'Give the mouse to the terminal, or take it back', run: () => 'mouse' },
  { name: 'quit', about: 'Leave the dashboard', run: () => 'quit' },
];

export const usage = ({ name, argument }: SlashCommand): string =>
  argument ? `/${name} ${argument}` : `/${name}`;

/** What a typed text asks for. A path, such as `/etc/hosts`, begins an ordinary message. */
export function interpret(text: string): Submission | { type: 'mistake'; message: string } {
  if (text.startsWith('!')) {
    const command = text.slice(1).trim();
    if (command) return { type: 'shell.run', command };
    return { type: 'mistake', message: 'Type a shell command after the !' };
  }
  const [, name, rest = ''] = /^\/([a-z]*)(\s[^]*)?$/i.exec(text) ?? [];
  if (name === undefined) return { type: 'message.send', text };

  const command = SLASH_COMMANDS.find((known) => known.name === (name === 'exit' ? 'quit' : name));
  if (!command) {
    return {
      type: 'mistake',
      message: `No command /${name}. To send it as text, put a space first.`,
    };
  }
  if (rest.trim() && !command.argument) {
    return { type: 'mistake', message: `/${name} takes nothing after it` };
  }
  return command.run(rest.trim());
}
