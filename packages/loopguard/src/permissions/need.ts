/** One thing that a call would do. A call is as many needs as it takes; each is judged alone. */
export type Need = ToolNeed | RunNeed | PathNeed | UnknownNeed;

/** To call a tool of which only the name can be judged. */
export interface ToolNeed {
  kind: 'tool';
}

/** A word of a command after expansion. If it is not `known`, `text` is how it was written. */
export interface Arg {
  text: string;
  known: boolean;
}

export interface RunNeed {
  kind: 'run';
  /** Variables set for the command that could change what it does, as `NAME=value`. */
  env: Arg[];
  words: Arg[];
  /** Needs no allow rule, being read-only or part of another need. Deny and ask rules apply. */
  implied: boolean;
}

export interface PathNeed {
  kind: 'read' | 'edit';
  /** Absolute, but not normalised: after a link, `..` is not a matter of spelling. */
  path: string;
  /** Inside the workspace it needs no allow rule: whatever allows the command covers it. */
  implied?: boolean;
  /** The word may not be a path at all, so it is not held against the workspace's bounds. */
  guessed?: boolean;
  /** Only names are read, as by `ls`. */
  namesOnly?: boolean;
  /** If the path is a folder, what lies in it is reached too. */
  tree?: Tree;
}

export interface Tree {
  followLinks?: boolean;
  /** Only files that git tracks are reached, and which those are is not known. */
  trackedOnly?: boolean;
  /** It is reached only if an option that is not known makes it so. */
  doubtful?: boolean;
  skips?: (name: string, isFolder: boolean, parent: string) => boolean;
}

/** Something that cannot be known before it runs. */
export interface UnknownNeed {
  kind: 'unknown';
  reason: string;
  /** The kinds of rule that it cannot be checked against. */
  hides: readonly ('run' | 'read' | 'edit')[];
}

export const unknown = (
  reason: string,
  hides: UnknownNeed['hides'] = ['run', 'read', 'edit'],
): UnknownNeed => ({ kind: 'unknown', reason, hides });

export const spell = (words: readonly Arg[]): string => words.map((word) => word.text).join(' ');
