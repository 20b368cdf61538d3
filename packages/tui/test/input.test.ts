import { describe, expect, test } from '@jest/globals';
import { KEYS, waitFor } from '@longhaul/testkit';
import { clipboard, find, mouse, open } from './support/dashboard.js';
import * as e from './support/events.js';

const { enter, left, up, down, tab, escape, backspace, ctrl, paste } = KEYS;
const alt = (key) => `\x1b${key}`;

async function send(...keys) {
  const { screen, sent } = open();
  screen.type(...keys, enter);
  return waitFor(() => sent.at(-1));
}

describe('the editor', () => {
  test.each([
    ['arrows', ['ac', left, 'b'], 'abc'],
    ['Ctrl+A and Ctrl+E', ['b', ctrl('a'), 'a', ctrl('e'), 'c'], 'abc'],
    ['Ctrl+W', ['one src/two ', ctrl('w')], 'one '],
    ['Alt+Backspace', ['one src/two', alt(backspace)], 'one src/'],
    ['Alt+B and Alt+D', ['one two three', alt('b'), alt('b'), alt('d')], 'one  three'],
    ['Ctrl+U and Ctrl+Y', ['end', ctrl('u'), 'the ', ctrl('y')], 'the end'],
    ['Ctrl+K', ['keep drop', alt('b'), ctrl('k')], 'keep '],
    ['Ctrl+D', ['xa', ctrl('a'), ctrl('d')], 'a'],
    ['Ctrl+T', ['teh', ctrl('t')], 'the'],
    ['undo after Ctrl+C', ['precious', ctrl('c'), ctrl('_')], 'precious'],
    [
      'each key for a new line',
      ['a', ctrl('j'), 'b', alt(enter), 'c\x1b[13;2u', 'd\\', enter, 'e'],
      'a\nb\nc\nd\ne',
    ],
    ['moving between lines', ['ab', ctrl('j'), 'c', up, '-', down, '+'], 'a-b\nc+'],
    ['whole glyphs', ['語👩‍👩‍👧🇯🇵é', backspace, backspace, backspace], '語'],
  ])('knows %s', async (_, keys, text) => {
    expect(await send(...keys)).toEqual({ type: 'message.send', text });
  });

  test('keeps the cursor with the text, through wide glyphs and wrapping', async () => {
    const { screen } = open();
    screen.type(`${'word '.repeat(15)}wrapped 日本`);
    await screen.shows('wrapped 日本');
    const { cursorX, cursorY } = screen.xterm.buffer.active;
    expect(find(screen, 'wrapped')).toMatchObject({ x: cursorX - 12, y: cursorY });
    expect(cursorX).toBe(15);
  });

  test('recalls what was sent, also in a replayed session, and keeps the draft', async () => {
    const { screen, publish } = open();
    publish(e.message('from the log'));
    screen.type('/new', enter, 'draft', up);
    await screen.shows('❯ /new');
    screen.type(up);
    await screen.shows('❯ from the log');
    screen.type(down, down);
    await screen.shows('❯ draft');
  });

  test('begins with the history that it is given, and adds what is typed', async () => {
    const added = [];
    const history = { texts: ['older', 'newer'], add: (text) => added.push(text) };
    const { screen, publish } = open({ options: { history } });
    publish(e.message('older'));
    screen.type(up, ' still', enter, up, up, up);
    await screen.shows('❯ older');
    expect(added).toEqual(['newer still']);
  });

  test('searches the history with Ctrl+R', async () => {
    const { screen, sent, publish } = open();
    publish(e.message('run the tests'), e.message('write the docs'));
    screen.type(ctrl('r'), 'test', enter, ' again', enter);
    await waitFor(() => sent.length);
    expect(sent).toEqual([{ type: 'message.send', text: 'run the tests again' }]);
  });

  test('folds a large paste to one line, and sends it intact', async () => {
    const { screen, sent } = open();
    const text = '\tline 語 \x1b[31m {a,b}\n'.repeat(5000);
    const bytes = Buffer.from(paste(text));
    screen.type('see ');
    for (let at = 0; at < bytes.length; at += 1001)
      screen.input.write(bytes.subarray(at, at + 1001));
    await screen.shows('❯ see [pasted 5000 lines]');
    screen.type(enter, up);
    expect(await waitFor(() => sent[0])).toEqual({ type: 'message.send', text: `see ${text}` });
  });

  test('does not send at a pasted newline, or run a folded paste', async () => {
    expect(await send(paste('a\nb'))).toEqual({ type: 'message.send', text: 'a\nb' });
    const text = '![logo](a.png)\n'.repeat(20);
    expect(await send(paste(text))).toEqual({ type: 'message.send', text });
  });
});

describe('commands', () => {
  test.each([
    ['/compact', { type: 'context.compact' }],
    ['/compact the failing test', { type: 'context.compact', focus: 'the failing test' }],
    ['/model', { type: 'model.set' }],
    ['/model big-1', { type: 'model.set', model: 'big-1' }],
    ['/new', { type: 'session.new' }],
    ['/resume', { type: 'session.resume' }],
    ['/resume ab12', { type: 'session.resume', id: 'ab12' }],
    ['/restart', { type: 'session.restart' }],
    ['/permissions', { type: 'permissions.review' }],
    ['/undo', { type: 'files.undo' }],
    ['/undo 0', { type: 'files.undo', to: 0 }],
    ['/un', { type: 'files.undo' }],
    ['/redo', { type: 'files.redo' }],
    ['/rewind', { type: 'session.rewind' }],
    ['/name The cart', { type: 'session.rename', name: 'The cart' }],
    ['/clear', { type: 'session.new' }],
    ['/report', { type: 'session.report' }],
    ['/provider', { type: 'provider.choose' }],
    ['!!git status', { type: 'shell.run', command: 'git status', private: true }],
    ['!git status', { type: 'shell.run', command: 'git status' }],
    ['/etc/hosts is wrong', { type: 'message.send', text: '/etc/hosts is wrong' }],
    [' /tmp is full', { type: 'message.send', text: ' /tmp is full' }],
  ])('%s', async (typed, command) => {
    expect(await send(typed)).toEqual(command);
  });

  test.each([
    ['/compcat', 'No command /compcat'],
    ['/redo all', '/redo takes nothing after it'],
    ['/undo all', '/undo takes the number of a step'],
    ['!', 'Type a shell command'],
  ])('%s is refused, and stays in the editor', async (typed, reason) => {
    const { screen, sent } = open();
    screen.type(typed, enter);
    expect(await screen.shows(reason)).toContain(`❯ ${typed}`);
    expect(sent).toEqual([]);
  });

  test('/help lists keys and commands, and Esc goes back without interrupting', async () => {
    const { screen, sent, publish } = open({ columns: 200, rows: 60 });
    publish(e.phase('thinking'), e.message('the task'));
    screen.type('/help', enter);
    expect(await screen.shows('Pause after the running tool')).toContain('/compact [focus]');
    screen.type(escape);
    await screen.shows('┃ the task');
    expect(sent).toEqual([]);
  });

  test("the user's own command shows its output unasked", async () => {
    const { screen, sent, publish } = open();
    screen.type('!ls', enter);
    await waitFor(() => sent.length);
    publish(e.call('bash', { command: 'ls' }, { output: 'cart.ts' }));
    expect(await screen.shows('✓ bash ls')).toContain('│ cart.ts');
  });
});

describe('completion', () => {
  test('offers commands', async () => {
    const { screen } = open();
    screen.type('/res');
    expect(await screen.shows('/resume [id]')).not.toContain('/undo');
    screen.type(down, tab);
    await screen.shows('❯ /restart');
  });

  test("offers the user's own commands, which cannot replace the dashboard's", async () => {
    const { screen, sent, publish } = open();
    const commands = ['git:fix-issue', 'undo', 're'].map((name) => ({ name, description: 'Mine' }));
    publish({ type: 'commands.listed', commands });
    screen.type('/git');
    await screen.shows(/git:fix-issue \[text\] +Mine/);
    screen.type(enter, '12 now', enter, '/undo', enter, '/re', enter);
    await waitFor(() => sent.length === 3);
    expect(sent).toEqual([
      { type: 'command.run', name: 'git:fix-issue', arguments: '12 now' },
      { type: 'files.undo' },
      { type: 'command.run', name: 're', arguments: '' },
    ]);
  });

  test('Tab completes a path part by part, and with none to complete it is the next tab', async () => {
    const { screen, sent, publish } = open();
    const complete = async (typed) => {
      screen.type(typed, tab);
      await waitFor(() => sent.pop());
      publish({ type: 'session.updated', files: ['src/cart.ts', 'src/carton.ts', 'test/a.ts'] });
    };
    await complete('see s');
    await screen.shows(/❯ see src\/\n/);
    await complete('c');
    await screen.shows(/▸ src\/cart.ts\s+src\/carton.ts[^]*❯ see src\/cart\n/);
    screen.type(down, tab);
    await complete('soon');
    expect(await screen.shows('The context is measured')).toContain('❯ see src/carton.ts soon');
  });

  test('asks for the files once, and offers the best matches first', async () => {
    const { screen, sent, publish } = open();
    screen.type('fix @', 'c', 'art');
    await screen.shows('fix @cart');
    expect(sent).toEqual([{ type: 'files.list' }]);

    const filler = Array.from({ length: 20_000 }, (_, n) => `lib/${n}.js`);
    publish({
      type: 'session.updated',
      files: [...filler, 'c/a/r/t', 'my cart.md', 'src/cart.ts'],
    });
    await screen.shows(/▸ src\/cart.ts\s+my cart.md\s+c\/a\/r\/t/);
    screen.type(enter, '@my', tab, enter);
    await waitFor(() => sent.at(-1).text);
    expect(sent.at(-1).text).toBe('fix @src/cart.ts @"my cart.md" ');
  });
});

describe('a queued message', () => {
  test('is shown until the agent takes it', async () => {
    const { screen, publish } = open();
    publish(e.phase('thinking'), e.queued('use tabs'));
    await screen.shows('queued use tabs');
    publish(e.message('use tabs'));
    expect(await screen.shows('┃ use tabs')).not.toContain('queued');
  });

  test('that an interrupt left standing is sent by Enter', async () => {
    const { screen, sent, publish } = open();
    publish(e.queued('first'), e.queued('second'), e.ended('interrupted'));
    await screen.shows('enter send what is queued');
    screen.type(enter);
    await waitFor(() => sent.length);
    publish(e.queued('second', { withdrawn: true }));
    expect(sent).toEqual([
      { type: 'message.withdraw', id: 'second' },
      { type: 'message.send', text: 'second' },
    ]);
  });

  test('can be taken back into the editor', async () => {
    const { screen, sent, publish } = open();
    publish(e.queued('use tabs'), e.queued('from afar', { source: 'swarm' }));
    screen.type(up);
    expect(await waitFor(() => sent[0])).toEqual({ type: 'message.withdraw', id: 'use tabs' });
    publish(e.queued('use tabs', { withdrawn: true }));
    expect(await screen.shows('❯ use tabs')).not.toContain('queued use tabs');
  });
});

describe('copying', () => {
  test('a drag copies what it covers, though the log moves on', async () => {
    const { screen, publish } = open();
    publish(e.reply('```\nif (a) {\n  run("語");\n}\n```'));
    await screen.shows('run(');
    const [from, to] = [find(screen, 'if (a)'), find(screen, '}')];
    screen.type(mouse.press(from), mouse.drag(to));
    await waitFor(() => find(screen, 'run(').inverse);
    publish(Array.from({ length: 40 }, () => e.notice('noise')));
    screen.type(mouse.release(to));
    await screen.shows('Copied');
    expect(clipboard(screen)).toBe('if (a) {\n  run("語");\n}');
  });

  test('/copy copies the last reply as it was written', async () => {
    const { screen, publish } = open();
    publish(e.reply('It is **done**.'), e.ended());
    screen.type('/copy', enter);
    await screen.shows('Copied');
    expect(clipboard(screen)).toBe('It is **done**.');
  });

  test('/mouse leaves selecting to the terminal, and takes it back', async () => {
    const { screen } = open();
    screen.type('/mouse', enter);
    await screen.shows('The terminal has the mouse');
    expect(screen.xterm.modes.mouseTrackingMode).toBe('none');
    screen.type('/mouse', enter);
    await screen.shows('The dashboard has the mouse');
    expect(screen.xterm.modes.mouseTrackingMode).toBe('drag');
  });
});
