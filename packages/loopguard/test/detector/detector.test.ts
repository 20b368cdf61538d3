import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { DoomLoopDetector } from '../../src/index.js';
import {
  edit,
  fails,
  firstAt,
  raised,
  read,
  replay,
  sh,
  statuses,
  times,
  use,
} from '../support.js';

const ls = sh('ls', 'a b');
const copy = (value) => JSON.parse(JSON.stringify(value));

function after(tries, options?) {
  const detector = new DoomLoopDetector(options);
  replay(tries, detector);
  return detector;
}

describe('check', () => {
  test('says what the call would earn, and changes nothing', () => {
    const detector = after([ls, ls, ls]);
    const state = detector.toJSON();
    expect(detector.check(ls)).toMatchObject({ status: 'likely', count: 4 });
    expect(detector.check(ls).evidence.at(-1)).toContain('(not run)');
    expect(detector.toJSON()).toEqual(state);
  });

  test('clears a call that is unlike the loop', () => {
    const old = fails('make', 'Broken');
    const detector = after([old, ...times(6, (i) => fails(`curl ${i}`, 'Offline'))]);
    expect(detector.check(sh('curl 9', '')).status).toBe('none');
    expect(detector.check(read('a')).status).toBe('none');
  });

  test('clears the same call once something may have changed its result', () => {
    expect(after([ls, ls, ls, ls, edit('a', 'x', 'y')]).check(ls).status).toBe('none');
  });
});

test('the same call three times within one message is one repeat', () => {
  const tries = times(3, (step) => times(3, () => ({ ...ls, step })));
  expect(statuses(tries)).toEqual([...times(6, () => 'none'), ...times(3, () => 'suspicious')]);
});

test('calls with a null step are not parallel', () => {
  expect(
    firstAt(
      'confirmed',
      times(6, () => ({ ...ls, step: null })),
    ),
  ).toBe(6);
});

describe('a compaction', () => {
  const files = times(15, (i) => read(`${i}`));

  test('allows one reread of each file', () => {
    const detector = after([...files, ...files]);
    for (let round = 0; round < 3; round++) {
      detector.recordCompaction();
      expect(detector.check(files[0]).status).toBe('none');
      expect(raised(files, detector)).toEqual([]);
    }
  });

  test('before every reread does not hide the loop for ever', () => {
    const detector = new DoomLoopDetector();
    const seen = times(12, () => (detector.recordCompaction(), detector.record(ls, ls).status));
    expect(seen.at(-1)).toBe('confirmed');
  });

  test('is no excuse to repeat an error', () => {
    const broken = fails('make', 'Broken');
    const detector = after([broken, broken, broken]);
    detector.recordCompaction();
    expect(detector.check(broken).status).toBe('likely');
  });
});

describe('a user message', () => {
  test.each([
    ['I fixed the config.', 'none'],
    ['continue with the tests instead', 'none'],
    ['continue', 'likely'],
    [' Please continue. ', 'likely'],
    ['OK, keep going!', 'likely'],
    ['', 'likely'],
  ])('%j leaves the loop at %s', (text, status) => {
    const detector = after([ls, ls, ls]);
    detector.recordUserMessage(text);
    expect(detector.check(ls).status).toBe(status);
  });

  test('may ask for repeats, and gets no more than those', () => {
    const detector = new DoomLoopDetector();
    detector.recordUserMessage('Run it 20 times to see if it is flaky.');
    expect(
      firstAt(
        'suspicious',
        times(30, () => ls),
        detector,
      ),
    ).toBe(22);
  });
});

describe('options', () => {
  test.each([2, 5, 30])('threshold %i moves the whole ladder', (threshold) => {
    const seen = statuses(
      times(40, () => ls),
      new DoomLoopDetector({ threshold }),
    );
    const steps = ['suspicious', 'likely', 'confirmed'].map((status) => seen.indexOf(status) + 1);
    expect(steps).toEqual([threshold, threshold + 1, threshold + 3]);
  });

  test('the window bounds the plain repeat rule', () => {
    const tries = [ls, read('a'), read('b'), read('c'), ls, read('b'), read('a'), ls];
    tries.unshift(read('c'), read('b'), read('a'));
    expect(replay(tries).at(-1).kind).toBe('exact-repeat');
    expect(replay(tries, new DoomLoopDetector({ windowSize: 3 })).at(-1).kind).not.toBe(
      'exact-repeat',
    );
  });

  test('a tool can be exempt', () => {
    const detector = new DoomLoopDetector({ tools: { bash: { exempt: true } } });
    expect(
      raised(
        times(20, () => ls),
        detector,
      ),
    ).toEqual([]);
    expect(detector.check(ls).status).toBe('none');
  });

  test('a tool can have a key', () => {
    const detector = new DoomLoopDetector({ tools: { post: { key: (args) => args.body } } });
    const tries = times(6, (nonce) => use('post', { body: 'hi', nonce }, 'Sent.'));
    expect([firstAt('confirmed', tries), firstAt('confirmed', tries, detector)]).toEqual([0, 6]);
  });

  test.each([{ threshold: 1 }, { threshold: 2.5 }, { windowSize: NaN }])('%p is refused', (bad) => {
    expect(() => new DoomLoopDetector(bad)).toThrow(`${Object.keys(bad)} must be a whole number`);
  });
});

test('reset, resetForTool and recentCalls', () => {
  const detector = after([...times(20, (i) => read(`${i}`)), ls, ls, fails('x', 'No')]);
  expect(detector.recentCalls()).toHaveLength(10);
  expect(detector.recentCalls().at(-1)).toEqual({
    tool: 'bash',
    args: '{"command":"x"}',
    output: 'No',
    isError: true,
    skipped: false,
  });
  detector.resetForTool('bash');
  expect(detector.recentCalls().map(({ tool }) => tool)).toEqual(times(10, () => 'read_file'));
  detector.reset();
  expect(detector.recentCalls()).toEqual([]);
});

test('evidence is one short line that is safe to print', () => {
  const nasty = use(
    'a\x1b[2Jb',
    { q: '\u202e'.repeat(9) },
    `\x1b]0;t\x07\u009b\n${'x'.repeat(9999)}`,
  );
  const { message, evidence } = replay([nasty, nasty, nasty])[2];
  expect(message + evidence.join('')).not.toMatch(/[\p{Cc}\p{Cf}]/u);
  expect(evidence[0].length).toBeLessThan(200);
});

describe('state', () => {
  const tries = fc.array(
    fc.record({
      tool: fc.constantFrom('bash', 'read'),
      args: fc.constantFrom({ path: 'a' }, { command: 'sleep 5' }, { path: 'a', content: 'x' }),
      output: fc.constantFrom('', 'Error: no', 'fine'),
      step: fc.option(fc.nat(2), { nil: undefined }),
    }),
    { maxLength: 70, size: 'max' },
  );

  test('a detector that is restored at every call judges as one that lives on', () => {
    const property = fc.property(tries, (all) => {
      let state;
      const verdicts = all.map((call) => {
        const detector = new DoomLoopDetector({ state });
        const verdict = detector.record(call, call);
        state = copy(detector);
        return verdict;
      });
      expect(verdicts).toEqual(replay(all));
    });
    fc.assert(property, { seed: 1, numRuns: 15 });
  });

  test('stays small, whatever passes through', () => {
    const big = (i) => `${i} `.repeat(2000);
    const detector = after(times(300, (i) => use('t', { path: big(i), text: big(i) }, big(i))));
    expect(JSON.stringify(detector).length).toBeLessThan(30_000);
  });

  test.each([
    [null, 'it is not an object'],
    [{ version: 2 }, 'no version that this release knows'],
    [{ ...copy(after([])), history: [{}] }, 'history.0.tool is missing or invalid'],
  ])('%j is refused', (state, cause) => {
    expect(() => new DoomLoopDetector({ state })).toThrow(cause);
  });
});

test('any value can be an argument or an output', () => {
  const circular = { list: [] };
  circular.list.push(circular);
  const odd = fc.anything({
    withBigInt: true,
    withDate: true,
    withMap: true,
    withTypedArray: true,
    withNullPrototype: true,
  });
  const value = fc.oneof(odd, fc.constant(circular));
  const property = fc.property(value, value, (args, output) => {
    const detector = after(times(5, () => use('t', args, output)));
    expect(new DoomLoopDetector({ state: copy(detector) }).check({ tool: 't', args }).status).toBe(
      'confirmed',
    );
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('takes objects that all refer to each other', () => {
  const peers = times(30, () => ({}));
  for (const peer of peers) peer.peers = [...peers];
  expect(statuses(times(3, () => use('graph', { peers }, peers))).at(-1)).toBe('suspicious');
});

test('tells apart arguments that have no named fields', () => {
  expect(statuses(times(6, (i) => use('at', new Date(i), 'Saved.'))).at(-1)).toBe('none');
});
