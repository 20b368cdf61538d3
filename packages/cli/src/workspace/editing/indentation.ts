/** A line's indentation as the model wrote it, and as it is in the file. */
export type IndentPair = [written: string, actual: string];

export const indentOf = (line: string) => /^[ \t]*/.exec(line)?.[0] ?? '';

/**
 * Translates the model's indentation into the file's, going by the lines that they share. It gives
 * undefined for a depth that those lines leave in doubt, since depth is meaning in Python or YAML.
 */
export function reindenter(pairs: IndentPair[]): (indent: string) => string | undefined {
  if (pairs.every(([written, actual]) => written === actual)) return (indent) => indent;
  const known = pairs.toSorted(([a], [b]) => a.length - b.length);
  const [writtenStep, actualStep] = stepsOf(known);
  return (indent) => {
    const [from = '', to = ''] =
      known.findLast(([it]) => it.length <= indent.length) ?? known[0] ?? [];
    if (known.some(([written, actual]) => written === from && actual !== to)) return undefined;
    const steps = (indent.length - from.length) / writtenStep.length;
    if (!Number.isInteger(steps)) return steps > 0 ? to + indent.slice(from.length) : undefined;
    if (steps >= 0) return to + actualStep.repeat(steps);
    const length = to.length + steps * actualStep.length;
    return length < 0 ? undefined : to.slice(0, length);
  };
}

/** One level of indentation, on each side. */
function stepsOf(known: IndentPair[]): IndentPair {
  const [written = '', actual = ''] = known[0] ?? [];
  const deeper = known.find(([a, b]) => a.length > written.length && b.length > actual.length);
  const step: IndentPair = deeper
    ? [deeper[0].slice(written.length), deeper[1].slice(actual.length)]
    : [written, actual];
  const [a, b] = step;
  // With the same character on both sides, one depth cannot tell a shift from a scale.
  if (!a || !b || (a[0] === b[0] && !deeper)) return Array(2).fill((a || b)[0]) as IndentPair;
  const levels = greatestDivisor(a.length, b.length);
  return [a.slice(0, a.length / levels), b.slice(0, b.length / levels)];
}

const greatestDivisor = (a: number, b: number): number => (b ? greatestDivisor(b, a % b) : a);
