import { expect, test } from '@jest/globals';
import { afterTest, KEYS, PseudoTerminal, waitFor } from '@longhaul/testkit';
import { constants } from 'node:os';
import { fileURLToPath } from 'node:url';
import { theme } from '../src/text/theme.js';
import { find } from './support/dashboard.js';

const HOST = fileURLToPath(new URL('support/host.mjs', import.meta.url));
const { enter, ctrl } = KEYS;

function spawn(command, args, env = {}) {
  const terminal = new PseudoTerminal(command, args, { env: { PATH: process.env.PATH, ...env } });
  afterTest(() => terminal.kill());
  return terminal;
}

async function host(args = [], env = {}) {
  const terminal = spawn(process.execPath, [HOST, ...args], env);
  await terminal.shows('is ready');
  return terminal;
}

test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])(
  '%s restores the terminal, and still ends a host that has no handler',
  async (signal) => {
    const terminal = await host();
    expect(await terminal.kill(signal)).toMatchObject({ signal: constants.signals[signal] });
    expect(terminal.isRestored).toBe(true);
  },
);

test('a signal that the host handles is left to the host', async () => {
  const terminal = await host(['handles']);
  process.kill(terminal.pid, 'SIGTERM');
  await terminal.shows('shutting down');
  terminal.type('close', enter);
  expect(await terminal.exited).toEqual({ code: 0, signal: 0 });
  expect([terminal.isRestored, terminal.text.trim()]).toEqual([true, 'closed']);
});

test.each([
  ['throw', 1, 'a crash'],
  ['reject', 1, 'a crash'],
  ['exit', 7, ''],
])(
  'after a sudden %s the terminal is restored, with the error on it',
  async (order, code, text) => {
    const terminal = await host();
    terminal.type(order, enter);
    expect(await terminal.exited).toMatchObject({ code });
    expect(terminal.isRestored).toBe(true);
    expect(terminal.text).toContain(text);
  },
);

test('Ctrl+Z gives the shell a working terminal, and fg draws again at the new size', async () => {
  const shell = spawn('bash', ['--norc', '--noediting', '-i'], { PS1: 'shell> ', HISTFILE: '' });
  shell.type(`"${process.execPath}" "${HOST}"`, enter);
  await shell.shows('is ready');
  shell.type('a draft', ctrl('z'));
  await shell.shows(/Stopped[^]*shell>/);
  expect(shell.isRestored).toBe(true);

  shell.resize(120, 30);
  shell.type('fg', enter);
  await shell.shows(/❯ a draft\n ─{118}\n/);
  shell.type(ctrl('c'), ctrl('c'));
  await shell.shows('closed');
  await waitFor(() => shell.isRestored);
});

test('Ctrl+G lends the terminal to $EDITOR, and takes back what was saved', async () => {
  const EDITOR = `sh -c 'echo "was: $(cat "$0")"; read line; printf "$line\\r\\ntwo\\r\\n" >"$0"'`;
  const terminal = await host([], { EDITOR });
  terminal.type('a draft', ctrl('g'));
  await terminal.shows('was: a draft');
  expect(terminal.isRestored).toBe(true);
  terminal.type('one', enter);
  await terminal.shows(/❯ one\n +two\n ─/);
});

test.each([
  [{}, 'Set EDITOR'],
  [{ EDITOR: 'no-such-editor' }, 'no editor named no-such-editor'],
  [{ VISUAL: 'false', EDITOR: 'true' }, 'false failed'],
])('with %j, Ctrl+G says why and keeps the text', async (env, reason) => {
  const terminal = await host([], env);
  terminal.type('a draft', ctrl('g'));
  expect(await terminal.shows(reason)).toContain('❯ a draft');
});

test('an idle dashboard has no timer', async () => {
  const terminal = await host();
  terminal.type('timers', enter);
  expect(await terminal.shows(/active: .*\./)).not.toMatch(/Timeout|Immediate/);
});

test.each(['xterm', 'tmux-256color', 'screen', 'xterm-ghostty'])(
  'under TERM=%s and LANG=C it has its colours and lines, and no complaint',
  async (TERM) => {
    const terminal = await host([], { TERM, LANG: 'C' });
    expect(find(terminal, '❯').color).toBe(theme.accent.color);
    expect(terminal.text).toContain('─ ● Idle ───');
    terminal.type(ctrl('d'));
    await terminal.exited;
    expect(terminal.text.trim()).toBe('closed');
  },
);
