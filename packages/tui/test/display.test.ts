import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { EventBus } from '@longhaul/core';
import { KEYS, StreamTerminal, waitFor } from '@longhaul/testkit';
import { PassThrough } from 'node:stream';
import { openDashboard } from '../src/index.js';
import { theme } from '../src/text/theme.js';
import { find, open } from './support/dashboard.js';
import * as e from './support/events.js';

const environment = { ...process.env };
beforeEach(() => void (process.env = { PATH: environment.PATH }));
afterEach(() => void (process.env = environment));

const cellsOf = (screen, y) =>
  Array.from({ length: screen.xterm.cols }, (_, x) =>
    screen.xterm.buffer.active.getLine(y).getCell(x),
  );

/** Puts the same text everywhere that an event can. */
const everywhere = (text) => [
  { ...e.SESSION, model: text, cwd: text },
  e.message(text),
  e.reply(`${text}\n\n\`\`\`js\n${text}\n\`\`\`\n[${text}](${text})`, text),
  e.call(text, { [text]: text }, { summary: text, output: text }),
  e.call('edit_file', { path: text }, { diff: `@@ -1 +1 @@\n+${text}` }),
  e.compacted({ reason: text, summary: text }),
  e.pressure(1, 9000),
  e.notice(text),
  e.queued(text),
  e.ended('error', text),
  e.request({
    tool: text,
    reason: text,
    patterns: [text],
    evidence: [text],
    args: { command: text },
  }),
];

test('text from outside stays text', async () => {
  const { screen, publish } = open({ columns: 200, rows: 70 });
  publish(everywhere('\x1b]0;title\x07\x1b[?1049l\x9b31m\u202e{bold}import {a,b}'));
  screen.type(KEYS.ctrl('o'));
  const text = await screen.shows('a  Allow once');
  expect(text).toContain('┃ ␛]0;title␇␛[?1049l<U+009B>31m<U+202E>{bold}import {a,b}');
  // The dashboard's own title, notification and question about the background hold only text.
  const drawn = screen.raw.replace(/\p{Cc}{1,2}\](2;|9;Longhaul: |11;)\P{C}*\cG/gu, '');
  for (const code of ['\x1b]', '\x07', '\x1b[?1049l', '\x9b', '\u202e']) {
    expect(drawn).not.toContain(code);
  }
  expect(screen.xterm.buffer.active.type).toBe('alternate');
});

test('borders stay in line around CJK and emoji, whatever the terminal makes of them', async () => {
  const { screen, publish } = open();
  const reason = '日本語のテキスト 🚀 👩‍👩‍👧 ❤️ 🇯🇵 é 한글 नमस्ते '.repeat(5);
  publish(e.request({ reason }));
  await screen.shows('a  Allow once');
  const [top, bottom] = [find(screen, '╭').y, find(screen, '╰').y];
  for (let y = top + 1; y < bottom; y++) expect(cellsOf(screen, y)[78].getChars()).toBe('│');
});

test('a row that changes around wide glyphs ends up as if drawn afresh', async () => {
  const [changed, fresh] = [open(), open()];
  for (const text of ['日本語 abc 語', 'a日本語 🚀bc', '中本文 abd 語', 'plain text', '中文 x']) {
    changed.screen.type(KEYS.ctrl('u'), `${text}.`);
    fresh.screen.type(KEYS.ctrl('u'), `${text}.`, KEYS.ctrl('l'));
    const ending = `${text.at(-1)}.`;
    await Promise.all([changed, fresh].map(({ screen }) => screen.shows(ending)));
    expect(changed.screen.text).toBe(fresh.screen.text);
  }
});

test('after any resize, the screen is as if it had always had that size', async () => {
  const scene = [
    e.message('語 long words '.repeat(30)),
    e.call('bash', { command: 'ls' }),
    e.counters(),
  ];
  const { screen, publish } = open();
  publish(scene);
  for (const [columns, rows] of [
    [200, 60],
    [40, 14],
    [10, 5],
    [80, 24],
  ]) {
    const fresh = open({ columns, rows });
    fresh.publish(scene);
    const expected = await fresh.screen.shows(columns > 10 ? 'Idle' : 'small');
    screen.resize(columns, rows);
    await waitFor(() => screen.text === expected);
    expect(screen.xterm.cols).toBe(columns);
  }
});

test.each([
  [30, 12],
  [45, 16],
])('a question can be answered at %i by %i', async (columns, rows) => {
  const { screen, publish } = open({ columns, rows });
  publish(e.request());
  expect(await screen.shows('a  Allow')).toMatch(/╭[^]*s {2}Stop[^]*╰/);
});

test('a malformed event is reported on the screen, and ends nothing', async () => {
  const { screen, publish } = open();
  publish({ type: 'loop.detected' }, e.notice('life goes on'));
  expect(await screen.shows('life goes on')).toContain('Cannot draw this loop.detected: TypeError');
  publish(e.phase('dreaming'));
  await screen.shows('Cannot draw the screen');
  publish(e.phase('idle'));
  await screen.shows('life goes on');
});

test('NO_COLOR leaves no colour', async () => {
  process.env.NO_COLOR = '1';
  const { screen, publish } = open({ rows: 60 });
  publish(everywhere('const a = 1'));
  await screen.shows('a  Allow once');
  const cells = screen.lines.flatMap((_, y) => cellsOf(screen, y));
  expect(cells.filter((cell) => !cell.isFgDefault() || !cell.isBgDefault())).toEqual([]);
  expect(find(screen, 'Activity').inverse).toBe(true);
});

test('under NO_COLOR, a line under them marks the changed words', async () => {
  process.env.NO_COLOR = '1';
  const { screen, publish } = open();
  publish(e.call('edit_file', { path: 'cart.ts' }, { diff: e.DIFF }));
  await screen.shows('round(');
  expect(['return round', 'round('].map((text) => find(screen, text).underline)).toEqual([
    false,
    true,
  ]);
});

test("tints follow the terminal's background, which is asked for only when one is drawn", async () => {
  process.env.COLORTERM = 'truecolor';
  const { screen, publish } = open();
  await screen.shows('Idle');
  expect(screen.raw).not.toContain(']11;?');
  publish(e.call('edit_file', { path: 'cart.ts' }, { diff: e.DIFF }));
  await screen.shows('round(');
  const red = () => find(screen, 'return round').background >> 16;
  expect([red() < 64, screen.raw.includes(']11;?')]).toEqual([true, true]);
  screen.type('\x1b]11;rgb:ffff/ffff/ffff\x07');
  await waitFor(() => red() > 192);
  expect(screen.text).toContain('❯ Describe a task');
});

test('a tint leaves nothing behind when its row scrolls on', async () => {
  const { screen, publish } = open();
  publish(e.call('edit_file', { path: 'cart.ts' }, { diff: e.DIFF }));
  await screen.shows('round(');
  publish(Array.from({ length: 20 }, () => e.notice('plain')));
  await screen.hides('round(');
  const cells = screen.lines.flatMap((_, y) => cellsOf(screen, y));
  expect(cells.filter((cell) => !cell.isBgDefault())).toEqual([]);
});

test('every colour has a contrast of 3 to 1 on light and on dark backgrounds', () => {
  const linear = (value) => ((value / 255 + 0.055) / 1.055) ** 2.4;
  const luminance = (rgb) =>
    0.05 + [0.2126, 0.7152, 0.0722].reduce((sum, weight, i) => sum + weight * linear(rgb[i]), 0);
  const cube = (index) =>
    [36, 6, 1].map((unit) => [0, 95, 135, 175, 215, 255][Math.floor((index - 16) / unit) % 6]);
  const rgb = (index) => (index >= 232 ? Array(3).fill(8 + 10 * (index - 232)) : cube(index));
  for (const { color } of Object.values(theme).filter((style) => style.color)) {
    expect(luminance([255, 255, 255]) / luminance(rgb(color))).toBeGreaterThanOrEqual(3);
    expect(luminance(rgb(color)) / luminance([40, 44, 52])).toBeGreaterThanOrEqual(3);
  }
});

test.each(['input', 'output'])(
  'it refuses an %s that is no terminal, and touches nothing',
  (side) => {
    const screen = new StreamTerminal({});
    const streams = { input: screen.input, output: screen.output, [side]: new PassThrough() };
    expect(() => openDashboard({ events: new EventBus(), send() {}, ...streams })).toThrow(
      `needs a terminal, and its ${side} is not one`,
    );
    expect([screen.raw, screen.input.isRaw]).toEqual(['', false]);
  },
);
