import { hash } from '../fingerprint/hash.js';
import { excerpt } from '../fingerprint/serialize.js';
import { noLoop, statusOf, type LoopVerdict } from '../verdict.js';
import { chantBefore, TAIL } from './chant.js';

/** A finished text may have broken out of its chant, so it is also probed this far apart. */
const STRIDE = 400;

/** Equal for replies that differ only in case, spacing and punctuation. */
export const replyKey = (text: string): string =>
  hash(
    text
      .toLowerCase()
      .replace(/[\s\p{P}]+/gu, ' ')
      .trim(),
  );

/** Judges a text by itself, and by how often the same reply has been given (`times`). */
export function judgeText(
  text: string,
  { partial, times, threshold }: { partial: boolean; times: number; threshold: number },
): LoopVerdict {
  const tail = text.slice(-TAIL);
  let worst = { unit: text, count: times, weight: times };
  let message = `The same reply was given ${times} times, with no action in between.`;
  for (let end = tail.length; end > 0; end -= partial ? TAIL : STRIDE) {
    const chant = chantBefore(tail, end);
    if (!chant || chant.weight <= worst.weight) continue;
    worst = chant;
    message = `The text repeats itself ${chant.count} times in a row.`;
  }
  const status = statusOf(worst.weight, threshold);
  if (status === 'none') return noLoop();
  const evidence = [`"${excerpt(worst.unit, 120)}" × ${worst.count}`];
  return { status, kind: 'text-repeat', count: worst.count, message, evidence };
}
