const PROBE = 24;
const MAX_CANDIDATES = 12;
/** How many repeated characters weigh as one repeat. A short echo is style; data repeats by nature. */
const PROSE_SPAN = 150;
const DATA_SPAN = 1500;
const LOOKS_LIKE_DATA = /^[^\p{L}]*\d[^\p{L}]*$|[\]};|>],?\r?\n/u;

export interface Repetition {
  /** The text that repeats. */
  unit: string;
  count: number;
  /** In plain repeats. */
  weight: number;
}

/** The heaviest run of one piece of text, back to back, that reaches up to `end`. */
export function repetitionBefore(text: string, end: number): Repetition | undefined {
  const probe = text.slice(Math.max(0, end - PROBE), end);
  let best: Repetition | undefined;
  let covered = 0;
  let at = end - PROBE;
  // Each earlier place where the ending occurs suggests a period.
  for (let tries = 0; tries < MAX_CANDIDATES && at > 0; tries++) {
    at = text.lastIndexOf(probe, at - 1);
    if (at < 0) break;
    const period = end - PROBE - at;
    if (period * 2 <= covered) continue;
    let start = at;
    while (start > 0 && text[start - 1] === text[start - 1 + period]) start--;
    covered = Math.max(covered, end - start);
    const repetition = measure(text.slice(start, start + period), end - start);
    if (!best || repetition.weight > best.weight) best = repetition;
  }
  return best;
}

function measure(unit: string, span: number): Repetition {
  const count = Math.floor(span / unit.length);
  const spanPerRepeat = LOOKS_LIKE_DATA.test(unit.slice(0, 200).repeat(2)) ? DATA_SPAN : PROSE_SPAN;
  return { unit, count, weight: Math.min(count, span / spanPerRepeat) };
}
