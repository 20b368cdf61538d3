import { distance } from 'fastest-levenshtein';

/** The candidate that `word` is most likely a misspelling of, if any is close. */
export function likelySpelling(word: string, candidates: readonly string[]): string | undefined {
  const plain = (text: string) => text.toLowerCase().replace(/[-_ ]/g, '');
  const typed = plain(word).slice(0, 100);
  const [best] = candidates
    .map((candidate) => ({ candidate, edits: distance(typed, plain(candidate)) }))
    .sort((a, b) => a.edits - b.edits);
  return best && best.edits <= Math.max(2, typed.length / 3) ? best.candidate : undefined;
}
