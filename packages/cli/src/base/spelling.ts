/** The candidate that `word` is most likely a misspelling of, if any is close. */
export function likelySpelling(word: string, candidates: readonly string[]): string | undefined {
  const plain = (text: string) => text.toLowerCase().replace(/[-_ ]/g, '');
  const typed = plain(word).slice(0, 100);
  const [best] = candidates
    .map((candidate) => ({ candidate, edits: distance(typed, plain(candidate)) }))
    .sort((a, b) => a.edits - b.edits);
  return best && best.edits <= Math.max(2, typed.length / 3) ? best.candidate : undefined;
}

/** Levenshtein distance. */
function distance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, i) => i);
  for (const [i, letter] of [...a].entries()) {
    let [diagonal, left] = [i, i + 1];
    row = row.map((above, j) => {
      if (j > 0) left = Math.min(above + 1, left + 1, diagonal + Number(letter !== b[j - 1]));
      diagonal = above;
      return left;
    });
  }
  return row[b.length] ?? 0;
}
