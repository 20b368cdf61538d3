import { deadTerminal, emptySearches, fewAnswers, reworded, sameAnswer } from './answers.js';
import { editRevert, exhaustedTool, sameState, sameWrite, stalledCheck } from './changes.js';
import { guessing, sameError } from './errors.js';
import { cycle, exactRepeat, nothingNew, renumbered } from './repeats.js';
import type { Rule } from './rule.js';

/** The gravest finding wins. Among equals, the first here does: it explains the most. */
export const RULES: readonly Rule[] = [
  editRevert,
  sameState,
  cycle,
  exactRepeat,
  sameWrite,
  deadTerminal,
  sameError,
  guessing,
  renumbered,
  reworded,
  sameAnswer,
  emptySearches,
  nothingNew,
  exhaustedTool,
  stalledCheck,
  fewAnswers,
];
