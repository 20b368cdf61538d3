import type { Repetition } from './repetition.js';

const SENTENCE_END = /[.!?]\s+|[。！？]/;
/** A list that says one thing under rising numbers repeats itself no less. */
const NUMBERING = /\n\d+[.)] /g;
const SPAN_PER_REPEAT = 400;

/** A text that ends by going round a few sentences in no fixed order. */
export function rotationIn(text: string): Repetition | undefined {
  // The last piece is unfinished, or empty.
  const sentences = text.replace(NUMBERING, '\n').split(SENTENCE_END).slice(0, -1);
  const seen = new Set<string>();
  let stale: string[] = [];
  for (const sentence of sentences) {
    if (seen.has(sentence)) stale.push(sentence);
    else stale = [];
    seen.add(sentence);
  }
  const unit = stale.at(-1);
  if (unit === undefined) return undefined;
  const count = 1 + Math.floor(stale.length / new Set(stale).size);
  return { unit, count, weight: Math.min(count, stale.join('. ').length / SPAN_PER_REPEAT) };
}
