/** In a pattern, stands for any number of items. */
export const ANY = Symbol('any');

export type Pattern<Item> = readonly (typeof ANY | ((item: Item) => boolean))[];

/** Patterns come from models too. Unlike a regular expression, this is at worst quadratic. */
export function matches<Item>(pattern: Pattern<Item>, items: ArrayLike<Item>): boolean {
  let next = 0;
  let retry: { next: number; at: number } | undefined;
  for (let at = 0; at < items.length;) {
    const part = pattern[next];
    if (part === ANY) {
      retry = { next: ++next, at };
    } else if (part?.(items[at] as Item)) {
      next++;
      at++;
    } else if (retry) {
      next = retry.next;
      at = ++retry.at;
    } else {
      return false;
    }
  }
  while (pattern[next] === ANY) next++;
  return next === pattern.length;
}

const TOKEN = /\\.|\[[!^]?\]?(?:\[:\w+:\]|[^\]]){0,200}\]|./gsu;

export const escapeGlob = (text: string): string => text.replace(/[\\*?[\]{},]/g, '\\$&');

export const unescapeGlob = (glob: string): string => glob.replace(/\\(.)/gs, '$1');

export const hasWildcard = (glob: string): boolean => /[*?[]/.test(glob.replace(/\\./gs, ''));

/** Compiles a glob for one file name: `*`, `?`, `[a-z]`, and `\` to escape. */
export function nameMatcher(glob: string): (name: string) => boolean {
  if (!hasWildcard(glob)) {
    const literal = unescapeGlob(glob);
    return (name) => name === literal;
  }
  const pattern = (glob.match(TOKEN) ?? []).map((token) => {
    if (token === '*') return ANY;
    if (token === '?') return () => true;
    if (token.length > 2 && token.startsWith('[')) return classMatcher(token.slice(1, -1));
    const literal = unescapeGlob(token);
    return (char: string) => char === literal;
  });
  return (name) => matches(pattern, [...name]);
}

function classMatcher(body: string): (char: string) => boolean {
  // What `[:alpha:]` holds depends on the locale; to match too much is the safe mistake.
  if (body.includes('[:')) return () => true;
  const negated = /^[!^]/.test(body);
  const ranges = [...unescapeGlob(body.slice(negated ? 1 : 0)).matchAll(/(.)(?:-(.))?/gsu)];
  return (char) =>
    negated !== ranges.some(([, low = '', high = low]) => low <= char && char <= high);
}

const MAX_ALTERNATIVES = 256;

/** Turns `a.{js,ts}` into `a.js` and `a.ts`. Undefined if there are too many to list. */
export function expandBraces(glob: string): string[] | undefined {
  const done: string[] = [];
  const pending = [glob];
  for (const text of pending) {
    if (pending.length > MAX_ALTERNATIVES) return undefined;
    const masked = text.replace(/\\./gs, '__');
    const group = /\{[^{},]*,[^{}]*\}/.exec(masked);
    if (!group) {
      done.push(text);
      continue;
    }
    const [before, after] = [text.slice(0, group.index), text.slice(group.index + group[0].length)];
    let start = group.index + 1;
    for (const { length } of group[0].slice(1, -1).split(',', MAX_ALTERNATIVES)) {
      pending.push(before + text.slice(start, start + length) + after);
      start += length + 1;
    }
  }
  return done;
}
