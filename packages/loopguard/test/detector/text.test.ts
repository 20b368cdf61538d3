import { expect, test } from '@jest/globals';
import { DoomLoopDetector } from '../../src/index.js';
import { read, times } from '../support.js';

/** The length at which a stream, checked every 200 characters, first raises an alarm. */
function cutAt(text, detector = new DoomLoopDetector()) {
  for (let length = 200; length <= text.length; length += 200) {
    const { status } = detector.recordText(text.slice(0, length), { partial: true });
    if (status === 'likely' || status === 'confirmed') return length;
  }
  return Infinity;
}

const prose = (lines) => times(lines, (i) => `Module ${i} needs change ${i * 7}. `).join('');
const DOUBTS = ['Perhaps the cache is stale. ', 'No, it was cleared. ', 'Let me think again. '];

test.each([
  ['reasoning', 'Wait, I should check the file first. '.repeat(999), 800],
  ['two punctuation marks', '?!'.repeat(9999), 800],
  ['one character', '.'.repeat(9999), 800],
  ['blank lines', '\n'.repeat(9999), 800],
  ['Chinese', '我需要再检查一下这个文件。'.repeat(999), 800],
  ['a long paragraph', prose(40).repeat(20), 5000],
  [
    'shuffled sentences',
    times(999, (i) => DOUBTS[Math.floor(Math.abs(Math.sin(i * i)) * 3)]).join(''),
    2000,
  ],
  ['a line of code', '  retry();\n'.repeat(9999), 6200],
])('a stream that repeats %s without end is cut early', (_, chant, within) => {
  const before = prose(1000);
  expect(cutAt(chant)).toBeLessThanOrEqual(within);
  expect(cutAt(before + chant) - before.length).toBeGreaterThan(0);
  expect(cutAt(before + chant) - before.length).toBeLessThanOrEqual(within + 200);
});

test.each([
  ['a grid of zeros', `[\n${`  [${'0, '.repeat(32)}],\n`.repeat(32)}]`],
  ['an empty table', `|${'---|'.repeat(30)}\n${'|   |   |\n'.repeat(100)}`],
  ['a ruled heading', `${'='.repeat(120)}\nReport\n${'='.repeat(120)}`],
  ['a list with a refrain', times(200, (i) => `File ${i}. No changes are needed here. `).join('')],
  ['a passage quoted twice', prose(60).repeat(2)],
])('%s is left alone', (_, text) => {
  expect(cutAt(text)).toBe(Infinity);
  expect(new DoomLoopDetector().recordText(text).status).toBe('none');
});

test('a partial text changes nothing', () => {
  const detector = new DoomLoopDetector();
  cutAt('Again and again. '.repeat(99), detector);
  expect(detector.toJSON()).toEqual(new DoomLoopDetector().toJSON());
});

test('a finished text is caught though it broke out of its chant', () => {
  const verdict = new DoomLoopDetector().recordText('Hmm, let me see. '.repeat(99) + prose(20));
  expect(verdict).toMatchObject({ status: 'confirmed', kind: 'text-repeat' });
  expect(verdict.evidence[0]).toContain('let me see');
});

test('chants that are each cut short add up to a confirmed loop', () => {
  const detector = new DoomLoopDetector();
  const seen = ['ab', 'cd', 'ef'].map((unit) => detector.recordText(unit.repeat(320)).status);
  expect(seen).toEqual(['likely', 'likely', 'confirmed']);
});

test('one reply after every "continue" is a loop', () => {
  const detector = new DoomLoopDetector();
  const seen = times(6, (i) => {
    detector.recordUserMessage('continue');
    return detector.recordText(i % 2 ? 'I will do it now.' : 'I will do it now!').status;
  });
  expect(seen).toEqual(['none', 'none', 'suspicious', 'likely', 'likely', 'confirmed']);
});

test('one phrase before each new call is a habit', () => {
  const detector = new DoomLoopDetector();
  for (const call of times(20, (i) => read(`${i}`))) {
    expect(detector.recordText('Next file.').status).toBe('none');
    detector.record(call, call);
  }
});

test('a stream that says one thing under rising numbers is cut', () => {
  const text = Array.from({ length: 80 }, (_, i) => `${i}. Check the settings once more.\n`);
  expect(new DoomLoopDetector().recordText(text.join(''), { partial: true }).status).toBe('likely');
});
