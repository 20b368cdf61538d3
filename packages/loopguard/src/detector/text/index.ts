import { hash, type Hash } from '../fingerprint/hash.js';
import { excerpt } from '../fingerprint/serialize.js';
import { isAlarm, noLoop, statusOf, type LoopVerdict } from '../verdict.js';
import { repetitionBefore, type Repetition } from './repetition.js';
import { rotationIn } from './rotation.js';

/** No more of a stream is looked at, so that it can be checked as often as it grows. */
const TAIL = 12_000;
/** A finished text may have stopped repeating itself, so it is also probed this far apart. */
const STRIDE = 400;
/** Stands for any reply that repeated itself: they are one loop, whatever their words. */
const SELF_REPEATING = 0;

/** Judges a text that is still growing. */
export function judgeStream(text: string, threshold: number): LoopVerdict {
  const tail = text.slice(-TAIL);
  return verdictOn(heaviest([repetitionBefore(tail, tail.length), rotationIn(tail)]), 0, threshold);
}

/** Judges a finished reply, by itself and against the keys of the replies before it. */
export function judgeReply(text: string, earlier: readonly Hash[], threshold: number) {
  const timesBefore = (key: Hash) => earlier.filter((other) => other === key).length;
  const tail = text.slice(-TAIL);
  const ends = Array.from(
    { length: Math.ceil(tail.length / STRIDE) },
    (_, i) => tail.length - i * STRIDE,
  );
  const repetition = heaviest([
    ...ends.map((end) => repetitionBefore(tail, end)),
    rotationIn(tail),
  ]);
  const alone = verdictOn(repetition, 0, threshold);
  // A caller that cuts every such reply short would otherwise never see one confirmed.
  if (isAlarm(alone))
    return {
      key: SELF_REPEATING,
      verdict: verdictOn(repetition, timesBefore(SELF_REPEATING), threshold),
    };

  const key = hash(text.toLowerCase().replace(/[\s\p{P}]+/gu, ''));
  const count = timesBefore(key) + 1;
  if (count < threshold) return { key, verdict: alone };
  const verdict = verdictOn({ unit: text, count, weight: count }, 0, threshold);
  verdict.message = `The same reply was given ${count} times, with no action in between.`;
  return { key, verdict };
}

const heaviest = (found: (Repetition | undefined)[]) =>
  found.reduce((a, b) => ((b?.weight ?? 0) > (a?.weight ?? 0) ? b : a), undefined);

function verdictOn(
  repetition: Repetition | undefined,
  relapses: number,
  threshold: number,
): LoopVerdict {
  const status = statusOf((repetition?.weight ?? 0) + relapses, threshold);
  if (!repetition || status === 'none') return noLoop();
  const { unit, count } = repetition;
  const message = `The text repeats itself ${count} times in a row.`;
  return {
    status,
    kind: 'text-repeat',
    count,
    message,
    evidence: [`"${excerpt(unit, 120)}" × ${count}`],
  };
}
