import { UsageError } from '../../base/errors.js';

export const hasTerminal = (): boolean =>
  process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb';

export function requireTerminal(alternative: string): void {
  if (!hasTerminal()) throw new UsageError(`The dashboard needs a terminal. ${alternative}`);
}
