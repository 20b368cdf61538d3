import { describe, expect, test } from '@jest/globals';
import { KEYS } from '@longhaul/testkit';
import { SizeHistory } from '../src/context/size-history.js';
import { theme } from '../src/text/theme.js';
import { click, find, open } from './support/dashboard.js';
import * as e from './support/events.js';

describe('the status bar', () => {
  test.each([
    [80, 24],
    [200, 60],
  ])('has it all at %i by %i', async (columns, rows) => {
    const { screen, publish } = open({ columns, rows });
    publish(
      { ...e.phase('executing'), timestamp: Date.now() - 3_900_000 },
      e.started('bash', {}),
      { type: 'progress.updated', current: 12, max: 500 },
      e.counters(),
      e.pressure(12, 31_000),
    );
    await screen.shows('Executing bash · 1h 05m');
    const bar = screen.lines.slice(-5).join('\n');
    for (const fact of [
      'step 12/500',
      '62% of 50k',
      '↑412k ↓2.1k · 87% cached · $0.42',
      'test-model',
      'session 2 · turn 3 · 14 calls',
      'esc interrupt  ^P pause',
    ]) {
      expect(bar).toContain(fact);
    }
  });

  test.each([undefined, 0])('names no cost where no price is known: %s', async (cost) => {
    const { screen, publish } = open();
    publish(e.counters({ cost }));
    expect(await screen.shows('87% cached')).not.toContain('$');
  });

  test("has the session's id, name and branch, and a gauge that follows the window", async () => {
    const { screen, publish } = open();
    publish(e.pressure(1, 20_000));
    publish({
      type: 'session.updated',
      name: 'Rounding',
      branch: 'fix/cart',
      contextWindow: 25_000,
    });
    expect(await screen.shows('~80%! of 25k')).toMatch(/Rounding · \/srv\/shop[^]*fix\/cart · s1/);
  });

  test.each([
    ['none', 10_000, '20% of', theme.good],
    ['warning', 40_000, '80%! of', theme.warning],
    ['critical', 46_000, '92%!! of', theme.danger],
  ])('marks and colours the gauge at level %s', async (level, tokens, label, { color }) => {
    const { screen, publish } = open();
    publish(e.pressure(1, tokens, level));
    await screen.shows(label);
    expect(find(screen, '█').color).toBe(color);
  });
});

describe('the Changes tab', () => {
  test('asks for the changes while it is open, and shows them by file', async () => {
    const { screen, sent, publish } = open();
    const changed = { type: 'files.changed', step: 1, count: 1 };
    publish(changed);
    screen.type('/diff', KEYS.enter);
    await screen.shows('No changes are known');
    const files = [e.file('cart.ts'), e.file('logo.png', { kind: 'added', omitted: 'binary' })];
    publish(e.diffed(...files));
    expect(await screen.shows('return round')).toMatch(/▸ M cart.ts +\+1 -1\n +A logo.png/);

    screen.type(KEYS.down);
    await screen.shows('This file is not text.');
    publish(changed, e.diffed(e.file('a.ts'), ...files));
    expect(await screen.shows('file 3 of 3')).toContain('▸ A logo.png');
    click(screen, 'cart.ts');
    await screen.shows('return round');
    expect(sent).toEqual([{ type: 'files.diff' }, { type: 'files.diff' }]);
  });
});

describe('the context tab', () => {
  test('shows the parts, the chart and the summary at 80 by 24', async () => {
    const { screen, publish } = open();
    publish(e.pressure(1, 20_000), e.pressure(2, 41_000));
    publish(e.compacted({ summary: 'The cart **rounds** now.' }), e.pressure(3, 12_000));
    screen.type('/context', KEYS.enter);
    const text = await screen.shows('12k of 50k tokens · 24%');
    expect(text).toMatch(
      /System +1k.*Tools +2k.*Task +300[^]*Summary +1.5k.*Stubs +700.*Recent steps +6.5k/,
    );
    expect(text).toContain('The cart rounds now.');

    const { y } = find(screen, '50k ┤');
    const mark = screen.lines[y - 1].indexOf('▼');
    const barAt = (x) => screen.lines.slice(y, y + 4).filter((line) => /[▁-█]/.test(line[x] ?? ''));
    expect([barAt(mark - 1).length, barAt(mark).length]).toEqual([4, 1]);
  });

  test('keeps the peaks and compactions of a very long session', () => {
    const history = new SizeHistory();
    for (let step = 1; step <= 50_000; step++) {
      if (step === 40_000) history.apply(e.compacted());
      history.apply(e.pressure(step, step === 10_000 ? 49_000 : 9000));
    }
    const samples = history.samples(100);
    expect(samples).toHaveLength(100);
    expect(samples.findIndex(({ tokens }) => tokens === 49_000) / 100).toBeCloseTo(0.2, 1);
    expect(samples.findIndex(({ compacted }) => compacted) / 100).toBeCloseTo(0.8, 1);
  });
});
