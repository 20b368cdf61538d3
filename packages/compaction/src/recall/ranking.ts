/** Ranks texts by a query that may be only partly right, as one from memory is. */

export interface Match {
  /** Into the texts. */
  index: number;
  /** Where the best of it starts. */
  offset: number;
}

/** Each is read when it is needed, as all of them together may not fit in memory. */
type Texts = (() => string)[];

const MAX_TERM = 200;
const MAX_TERMS = 16;
/** Words within this many characters of each other are taken to belong together. */
const NEAR = 160;
/** How many places of one word in one text are looked at. */
const MAX_PLACES = 50;

/** Best first, and otherwise in the order given. What is under half as good as the best is left out. */
export function rankTexts(texts: Texts, query: string): Match[] {
  const words = termsOf(query, texts).map(pattern);
  const phrase = pattern(query.trim());
  const places = texts.map((read) => {
    const text = read();
    return words.map((word) => placesOf(word, text));
  });
  // The fewer texts have a word, the more it says.
  const weights = words.map((_, i) => {
    const having = places.filter((found) => found[i]?.length).length;
    return Math.log(1 + texts.length / Math.max(1, having));
  });
  const weightOf = (found: number[][], test: (place: number) => boolean): number =>
    found.reduce((sum, own, i) => sum + (own.some(test) ? (weights[i] ?? 0) : 0), 0);

  const scored = places.flatMap((found, index) => {
    let best = { offset: -1, near: 0 };
    for (const offset of found.flat().sort((a, b) => a - b)) {
      const near = weightOf(found, (place) => place >= offset && place < offset + NEAR);
      if (near > best.near) best = { offset, near };
    }
    if (best.offset < 0) return [];
    const exact = texts[index]?.().search(phrase) ?? -1;
    const score = 2 * best.near + weightOf(found, () => true);
    return { index, offset: exact < 0 ? best.offset : exact, isExact: exact >= 0, score };
  });
  scored.sort((a, b) => Number(b.isExact) - Number(a.isExact) || b.score - a.score);
  const least = 0.51 * (scored[0]?.score ?? 0);
  return scored.filter(({ score, isExact }) => isExact || score > least);
}

/** Words without quotes and endings. A name that no text has is looked for in its parts. */
function termsOf(query: string, texts: Texts): string[] {
  const words = query.split(/\s+/).slice(0, MAX_TERMS);
  const terms = words.flatMap((given) => {
    const word = given.slice(0, MAX_TERM).replace(/^["'`]+|["'`,?:]+$/g, '');
    const parts = word.split(/[_./-]+|(?<=[a-z])(?=[A-Z])/).filter((part) => part.length > 2);
    const whole = pattern(word);
    return parts.length > 1 && !texts.some((read) => read().search(whole) >= 0) ? parts : word;
  });
  const stems = terms.map((term) =>
    term.toLowerCase().replace(/(?<=^[a-z]{4,})(?:ing|e[ds]|s)$/, ''),
  );
  return [...new Set(stems)].filter(Boolean).slice(0, MAX_TERMS);
}

function placesOf(word: RegExp, text: string): number[] {
  const places: number[] = [];
  for (const { index } of text.matchAll(word)) if (places.push(index) === MAX_PLACES) break;
  return places;
}

const pattern = (text: string): RegExp =>
  new RegExp(text.slice(0, MAX_TERM).replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'), 'gi');
