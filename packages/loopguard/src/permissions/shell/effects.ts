import type { Arg, PathNeed } from '../need.js';

/** What one program does with its arguments. */
export interface Effects {
  /** It only reads, and only the paths that are listed. */
  readOnly?: boolean;
  paths?: PathUse[];
  /** Other commands that it runs, each of which needs its own approval. */
  runs?: Arg[][];
}

export type PathUse = Omit<PathNeed, 'path' | 'implied'> & { arg: Arg };

/** `piped` says that standard input is a pipe or a file. */
export type Program = (args: Arg[], context: { piped: boolean; cwd: string }) => Effects;

type Manner = Omit<PathUse, 'arg' | 'kind'>;

export const reads = (args: readonly Arg[], manner?: Manner): PathUse[] =>
  args.map((arg) => ({ kind: 'read', arg, ...manner }));

export const edits = (args: readonly Arg[], manner?: Manner): PathUse[] =>
  args.map((arg) => ({ kind: 'edit', arg, ...manner }));

/** Stands for the arguments that `xargs` or `find` will supply. */
export const SUPPLIED: Arg = { text: '…', known: false };
