import { usage, type SlashCommand } from '../input/slash-commands.js';
import { fill, type Hint } from '../text/layout.js';
import { fit, gap, hang, indent, muted, span, truncate, type Line } from '../text/line.js';
import { theme } from '../text/theme.js';
import { wrap } from '../text/wrap.js';

const PREFIXES: Hint[] = [
  ['@file', 'Attach a file or an image'],
  ['!command', 'Run a shell command, and tell the model'],
  ['!!command', 'Run a shell command, and do not tell the model'],
];

const KEYS: Record<string, Hint[]> = {
  Control: [
    ['Enter', 'Send; during a run, queue for the next step'],
    ['↑', 'Take a queued message back'],
    ['Esc', 'Interrupt the run'],
    ['Ctrl+P', 'Pause after the running tool, or resume'],
    ['Ctrl+C', 'Clear the input; twice, quit'],
    ['Ctrl+Z', 'Suspend to the shell'],
  ],
  Reading: [
    ['Tab', 'Next tab'],
    ['Ctrl+F', 'Search the log, when the input is empty'],
    ['PgUp PgDn, wheel', 'Scroll'],
    ['Home End', 'First and last line, when the input is empty'],
    ['Shift+↑ Shift+↓', 'Mark a tool call'],
    ['Ctrl+O, click', 'Expand the marked call, or everything'],
    ['Drag', 'Select and copy'],
    ['Ctrl+L', 'Draw the screen again'],
  ],
  Editing: [
    ['Ctrl+J, Alt+Enter', 'New line'],
    ['↑ ↓', 'Move by line, then through history'],
    ['Ctrl+R', 'Search the history'],
    ['Tab', 'Complete a path'],
    ['Ctrl+G', 'Write in your own editor'],
    ['Ctrl+A Ctrl+E', 'Start and end of the line'],
    ['Alt+B Alt+F', 'Back and forward by word'],
    ['Ctrl+W Alt+D', 'Cut the word before or after'],
    ['Ctrl+U Ctrl+K', 'Cut to the start or end of the line'],
    ['Ctrl+Y Ctrl+_', 'Put the cut text back; undo'],
  ],
};
const KEY_WIDTH = 19;
const COLUMN_WIDTH = 72;

/** Every key and command, in two columns where there is room. */
export function helpPage(commands: readonly SlashCommand[], width: number): Line[] {
  const listed = commands.map((command): Hint => [usage(command), command.about]);
  const sections = Object.entries({ Commands: [...listed, ...PREFIXES], ...KEYS });
  if (width < 2 * COLUMN_WIDTH) return column(sections, width);
  const left = column(sections.slice(0, 1), COLUMN_WIDTH);
  const right = column(sections.slice(1), COLUMN_WIDTH);
  return fill(left, Math.max(left.length, right.length)).map((row, y) => [
    ...fit(row, COLUMN_WIDTH),
    ...(right[y] ?? []),
  ]);
}

function column(sections: [string, Hint[]][], width: number): Line[] {
  const text = (action: string) => wrap([span(action)], width - KEY_WIDTH - 2);
  const item = ([key, action]: Hint) =>
    key.length < KEY_WIDTH
      ? hang(span(key.padEnd(KEY_WIDTH), theme.accent), text(action))
      : [truncate([span(key, theme.accent)], width - 2), ...indent(gap(KEY_WIDTH), text(action))];
  return sections
    .flatMap(([title, hints]): Line[] => [
      [],
      [span(title, theme.strong)],
      ...hints.flatMap(item).map((row) => [gap(2), ...row]),
    ])
    .slice(1);
}

const FIRST_HINTS: Hint[] = [
  ['/', 'commands'],
  ['@', 'attach a file'],
  ['!', 'a shell command'],
  ['Tab', 'the context, the changes and the keys'],
];

/** What an empty log shows. The hints wait until there is a session to use them in. */
export function welcomePage(hasSession: boolean): Line[] {
  const hints = FIRST_HINTS.map(([key, action]) => [
    span(key.padEnd(5), theme.accent),
    muted(action),
  ]);
  return [
    [span('Longhaul', theme.title)],
    [muted('A coding agent that can be left alone for hours.')],
    ...(hasSession ? [[], ...hints] : []),
  ].map((row) => [gap(2), ...row]);
}
