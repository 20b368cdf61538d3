import { describe, expect, test } from '@jest/globals';
import { KEYS, waitFor } from '@longhaul/testkit';
import { theme } from '../src/text/theme.js';
import { find, mouse, open } from './support/dashboard.js';
import * as e from './support/events.js';

const numbered = (count, word) => Array.from({ length: count }, (_, n) => `${word} ${n + 1}.`);

describe('replies', () => {
  test('stream in, and the finished reply replaces its deltas', async () => {
    const { screen, publish } = open();
    publish(e.delta('Weighing it up', 'reasoning'), e.delta('Hello, '), e.delta('wor'));
    await screen.shows('Hello, wor');
    expect(find(screen, 'Weighing').color).toBe(theme.muted.color);

    publish(e.reply('Hello, world.', 'Weighing it up'));
    const text = await screen.shows('Hello, world.');
    expect(text.match(/Hello|Weighing/g)).toEqual(['Weighing', 'Hello']);
  });

  test('are drawn as Markdown, with highlighted code', async () => {
    const { screen, publish } = open();
    publish(e.reply('# Plan\n\nA **bold** step\n\n```js\nconst a = "x" < b;\n```'));
    const text = await screen.shows('const a = "x" < b;');
    expect(text).not.toMatch(/[#*`]/);
    expect(find(screen, 'bold').bold).toBe(true);
    expect(find(screen, 'const').color).toBe(theme.violet.color);
    expect(find(screen, '"x"').color).toBe(theme.good.color);
  });

  test('have their code framed and labelled, and struck text struck', async () => {
    const { screen, publish } = open();
    publish(e.reply('~~old~~ new, in ~5s or ~/a~\n```py\nx = 1\n```'));
    expect(await screen.shows('old new, in ~5s or ~/a~')).toMatch(
      /╭─ py ─+╮\n +│ x = 1 +│\n +╰─+╯/,
    );
    expect(['old', 'new', '5s'].map((text) => find(screen, text).strike)).toEqual([
      true,
      false,
      false,
    ]);
  });

  test('of a failed attempt give way to the retry', async () => {
    const { screen, publish } = open();
    publish(e.delta('half a thou'));
    await screen.shows('half a thou');
    publish({ type: 'request.retried', step: 1, attempt: 2, delayMs: 2000, reason: 'HTTP 529' });
    publish(e.delta('a whole thought'));
    const text = await screen.shows(/Retrying in 2.0s · attempt 2 · HTTP 529\s+a whole thought/);
    expect(text).not.toContain('half');
  });

  test('fold long reasoning to its end', async () => {
    const { screen, publish } = open({ rows: 50 });
    publish(e.reply('', numbered(30, 'idea').join('\n')));
    expect(await screen.shows('idea 30.')).not.toContain('idea 1.');
    screen.type(KEYS.ctrl('o'));
    await screen.shows('idea 1.');
  });
});

describe('a tool call', () => {
  test('shows live output, and ends with its state, its duration and its last lines', async () => {
    const { screen, publish } = open();
    publish(e.started('bash', { command: 'npm test' }), e.printed('\x1b[32mPASS\x1b[m\n10%\r90%'));
    expect(await screen.shows(/│ PASS\n +│ 90%/)).not.toContain('10%');

    publish(e.completed({ summary: 'exit 0', output: 'PASS\na\nb\nc\nall green' }));
    expect(await screen.shows(/✓ bash npm test {2}exit 0 +1\.2s/)).not.toContain('PASS');
    expect(screen.text).toMatch(/1\.2s\n +│ b\n +│ c\n +│ all green/);
    screen.type(KEYS.ctrl('o'));
    await screen.shows('PASS');
  });

  test('keeps more lines of a command that failed', async () => {
    const { screen, publish } = open();
    const output = [...numbered(17, 'line'), '[Exit code 1]'].join('\n');
    publish(
      e.call('bash', { command: 'npm test' }, { type: 'tool.failed', reason: 'error', output }),
    );
    const text = await screen.shows(/earlier lines.*\n +│ line 8\.[^]*line 17\./);
    expect(text).not.toContain('[Exit code');
  });

  test('shows while its arguments stream, wherever they are cut, and then only once', async () => {
    const { screen, publish } = open();
    const args = { path: 'src/größe.ts', content: 'one\ntwo "2"\nC:\\new\nfour' };
    const pieces = [...JSON.stringify(args).replace('ö', '\\u00f6').slice(0, -4)];
    publish(
      e.phase('thinking'),
      pieces.map((text) => e.arriving('write_file', text)),
    );
    const text = await screen.shows(/write_file src\/größe.ts +writing · \d+ chars/);
    expect(text).toMatch(/│ two "2"\n +│ C:\\new\n +│ fo\n[^]*Writing a call/);

    publish(e.reply(''), e.call('write_file', args));
    expect((await screen.shows('✓ write_file')).match(/write_file/g)).toHaveLength(1);
  });

  test.each([
    { type: 'request.retried', step: 1, attempt: 2, delayMs: 0, reason: 'cut off' },
    e.ended('interrupted'),
  ])('that never came whole is gone after $type', async (event) => {
    const { screen, publish } = open();
    publish(e.arriving('bash', '{"command":"rm'), e.delta('Some text'));
    await screen.shows('bash rm');
    publish(event);
    await screen.hides('bash rm');
  });

  test('can be expanded alone, by key or by click', async () => {
    const { screen, publish } = open();
    publish(e.call('read_file', { path: 'a.ts' }, { output: 'in a' }));
    publish(e.call('read_file', { path: 'b.ts' }, { output: 'in b' }));
    await screen.shows('b.ts');
    screen.type('\x1b[1;2A', '\x1b[1;2A', KEYS.ctrl('o'));
    expect(await screen.shows('in a')).not.toContain('in b');
    expect(find(screen, 'a.ts').inverse).toBe(true);

    const second = find(screen, 'b.ts');
    screen.type(mouse.press(second), mouse.release(second));
    await screen.shows(/in a[^]*in b/);
  });

  test('shows an edit as a coloured diff with line numbers', async () => {
    const { screen, publish } = open();
    publish(e.call('edit_file', { path: 'cart.ts' }, { diff: e.DIFF }));
    await screen.shows('edit_file cart.ts  +1 -1');
    expect(screen.text).toMatch(/10 - {3}return sum.*\n.*10 \+ {3}return round/);
    expect(find(screen, 'function').color).toBe(theme.violet.color);
    expect(find(screen, 'return sum').color).not.toBe(find(screen, 'sum(items);').color);
    const backgrounds = ['function', 'return sum', 'return round', 'round('].map(
      (text) => find(screen, text).background,
    );
    expect(backgrounds[0]).toBeUndefined();
    expect(new Set(backgrounds).size).toBe(4);
    expect(find(screen, 'sum(items))').background).toBe(backgrounds[2]);
  });

  test('folds a long diff, and a minified line in it', async () => {
    const { screen, publish } = open();
    const diff = `@@ -0,0 +1,31 @@\n+${'x'.repeat(9000)}\n+${numbered(30, 'row').join('\n+')}`;
    publish(e.call('write_file', { path: 'a.js' }, { diff }));
    expect(await screen.shows('… 19 more lines')).toContain('write_file a.js  +31');
  });

  test.each([
    ['error', /✗ bash ls {2}why/],
    ['skipped', /○ bash ls {2}why +skipped/],
    ['interrupted', /○ bash ls {2}why +interrupted/],
  ])('says that it ended as %s', async (reason, line) => {
    const { screen, publish } = open();
    publish(e.call('bash', { command: 'ls' }, { type: 'tool.failed', reason, summary: 'why' }));
    expect(await screen.shows('why')).toMatch(line);
  });

  test('does not outlive its run', async () => {
    const { screen, publish } = open();
    publish(e.started('bash', { command: 'sleep 9' }), e.ended('interrupted'));
    expect(await screen.shows('Interrupted')).toMatch(/sleep 9 +interrupted/);
  });

  test('is no longer shown as running once the agent is idle, but takes a late result', async () => {
    const { screen, publish } = open();
    publish(e.started('bash', { command: 'make' }), e.phase('idle'));
    await screen.shows(/○ bash make +interrupted/);
    publish(e.completed());
    expect(await screen.shows('✓ bash make')).not.toContain('interrupted');
  });

  test.each([
    [{ owner: 'me', page: 2 }, 'owner=me page=2'],
    [{ pattern: 'TODO', path: 'src' }, 'TODO in src'],
    ['{"broken', '{"broken'],
    [[1, 2], '[1,2]'],
    [null, ''],
  ])('takes %j as its arguments', async (args, subject) => {
    const { screen, publish } = open();
    publish(e.call('mcp__hub__list', args));
    expect(await screen.shows('1.2s')).toContain(`✓ mcp__hub__list ${subject}`);
  });
});

test('compactions, loops, errors, restarts and endings have lines of their own', async () => {
  const { screen, publish } = open({ rows: 30 });
  const loop = {
    status: 'likely',
    kind: 'repeat',
    count: 3,
    evidence: ['ls gave the same', 'ls gave the same'],
  };
  publish(
    e.compacted(),
    { type: 'loop.detected', step: 1, message: 'Try something else.', ...loop },
    { type: 'session.restarted', session: 2, reason: 'loop' },
    { type: 'error.occurred', message: 'The key was refused.' },
    e.ended('error', 'The key was refused.'),
  );
  const text = await screen.shows('Failed · 1m 02s · 12 steps · 14 calls · 1 compaction · $0.42');
  expect(text).toContain('Compacted 41k → 12k');
  expect(text).toMatch(/Loop likely · repeat ×3\s+Try something else.\s+│ 2× ls gave the same\n\n/);
  expect(text).toContain('Restarted as session 2 · to leave a loop');
  expect(text.match(/The key was refused/g)).toHaveLength(1);
  expect(text).toContain('Changed cart.ts');
});

test("messages from elsewhere do not look like the user's own", async () => {
  const { screen, publish } = open();
  publish(
    ['direct', 'nudge', 'swarm', 'commander'].map((source) => e.message(`by ${source}`, source)),
  );
  const text = await screen.shows('┃ by direct');
  expect(text).toMatch(/┆ Nudge\n ┆ by nudge/);
  expect(text).toMatch(/┆ From another agent\n ┆ by swarm/);
  expect(text).toMatch(/┆ To every run\n ┆ by commander/);
});

test('a new session starts from nothing', async () => {
  const { screen, publish } = open();
  publish(e.message('old task'), e.queued('old wish'), e.counters(), e.request());
  await screen.shows('Allow bash?');
  publish({ ...e.SESSION, model: 'other-model' });
  expect(await screen.shows('other-model')).not.toMatch(/old (task|wish)|Allow|14 calls/);
});

describe('scrolling', () => {
  const withLongLog = async () => {
    const opened = open();
    opened.publish(numbered(100, 'note').map((text) => e.notice(text)));
    await opened.screen.shows('note 100.');
    return opened;
  };

  test('holds still when away from the end, and follows again once there', async () => {
    const { screen, publish } = await withLongLog();
    screen.type(KEYS.pageUp);
    await screen.shows('more below');
    const before = screen.lines.slice(0, 18);
    publish(e.notice('the latest'), e.counters());
    await screen.shows('14 calls');
    expect(screen.lines.slice(0, 18)).toEqual(before);

    screen.type(KEYS.pageDown, KEYS.pageDown);
    await screen.shows('the latest');
    publish(e.notice('and another'));
    expect(await screen.shows('and another')).not.toContain('more below');
  });

  test('goes by wheel, and to either end', async () => {
    const { screen } = await withLongLog();
    screen.type(mouse.wheelUp);
    expect(await screen.hides('note 100.')).toContain('note 98.');
    screen.type(mouse.wheelDown);
    await screen.shows('note 100.');
    screen.type(KEYS.home);
    await screen.shows('note 1.');
    screen.type(KEYS.end);
    await screen.shows('note 100.');
  });

  test('keeps its place through a resize', async () => {
    const { screen } = await withLongLog();
    screen.type(KEYS.home, KEYS.pageDown);
    const [first] = (await screen.shows('note 10.')).match(/note \d+/);
    screen.resize(200, 60);
    expect((await screen.shows('note 30.')).match(/note \d+/)[0]).toBe(first);
  });
});

describe('searching', () => {
  test('goes back from the end, into what is folded, and stays where it led', async () => {
    const { screen, sent, publish } = open();
    publish(e.phase('thinking'), e.call('read_file', { path: 'a.ts' }, { output: 'a Needle (1)' }));
    publish(
      e.notice('a needle (2)'),
      numbered(100, 'note').map((text) => e.notice(text)),
    );
    screen.type(KEYS.ctrl('f'), 'needle (');
    await screen.shows('needle (2)');
    expect(find(screen, 'needle (2)').inverse).toBe(true);
    screen.type(KEYS.enter, KEYS.enter);
    expect(await screen.shows('No earlier match')).toContain('│ a Needle (1)');

    screen.type(KEYS.escape);
    await screen.hides('Search');
    expect(find(screen, 'Needle').inverse).toBe(false);
    expect(sent).toEqual([]);
  });

  test('steps through the rows of one entry, and minds a capital', async () => {
    const { screen, publish } = open();
    publish(e.reply(numbered(60, 'row').join('\n\n')));
    screen.type('/search 1.', KEYS.enter, KEYS.up, KEYS.up, KEYS.down);
    await waitFor(() => screen.text.includes('row 41.') && find(screen, '1.').bold);
    screen.type(KEYS.ctrl('u'), 'Row');
    await screen.shows('No match');
  });
});

test('a replay of 100,000 events is drawn once', async () => {
  const { screen, publish } = open();
  const before = screen.raw.length;
  publish(numbered(100_000, 'note').map((text) => ({ ...e.notice(text), timestamp: 1 })));
  await screen.shows('note 100000.');
  expect(screen.raw.slice(before).split('?2026h')).toHaveLength(2);
});
