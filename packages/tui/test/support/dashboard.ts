import { EventBus } from '@longhaul/core';
import { afterTest, StreamTerminal } from '@longhaul/testkit';
import { openDashboard } from '../../src/index.js';
import { SESSION } from './events.js';

/** A dashboard on an emulated terminal, with a session begun and its commands kept in `sent`. */
export function open({ session = SESSION, options = {}, ...size } = {}) {
  const screen = new StreamTerminal(size);
  const failures = [];
  const events = new EventBus({ onError: (error) => failures.push(error) });
  const sent = [];
  const { input, output } = screen;
  const dashboard = openDashboard({
    events,
    send: (command) => sent.push(command),
    input,
    output,
    ...options,
  });
  afterTest(() => dashboard.close());

  const publish = (...drafts) => {
    for (const draft of drafts.flat()) events.publish(draft);
    if (failures.length > 0) throw failures[0];
  };
  if (session) publish(session);
  return { screen, sent, publish, dashboard };
}

/** Where a text is on the screen, and how its first character is drawn. */
export function find(screen, text) {
  const y = screen.lines.findIndex((line) => line.includes(text));
  if (y < 0) throw new Error(`No "${text}" on the screen:\n${screen.text}`);
  const x = screen.lines[y].indexOf(text);
  const cell = screen.xterm.buffer.active.getLine(y).getCell(x);
  const color = cell.isFgDefault() ? undefined : cell.getFgColor();
  const background = cell.isBgDefault() ? undefined : cell.getBgColor();
  const lines = { underline: !!cell.isUnderline(), strike: !!cell.isStrikethrough() };
  return { x, y, color, background, ...lines, bold: !!cell.isBold(), inverse: !!cell.isInverse() };
}

export const mouse = {
  press: ({ x, y }) => `\x1b[<0;${x + 1};${y + 1}M`,
  drag: ({ x, y }) => `\x1b[<32;${x + 1};${y + 1}M`,
  release: ({ x, y }) => `\x1b[<0;${x + 1};${y + 1}m`,
  wheelUp: '\x1b[<64;5;5M',
  wheelDown: '\x1b[<65;5;5M',
};

export function click(screen, text) {
  const place = find(screen, text);
  screen.type(mouse.press(place), mouse.release(place));
}

/** What the dashboard last asked the terminal to put on the clipboard. */
export function clipboard(screen) {
  const [, base64 = ''] = [...screen.raw.matchAll(/\]52;c;([\w+/=]*)/g)].at(-1) ?? [];
  return Buffer.from(base64, 'base64').toString();
}
