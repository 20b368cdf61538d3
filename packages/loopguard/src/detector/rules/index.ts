import { cycle } from './cycle.js';
import { editRevert } from './edit-revert.js';
import { exactRepeat } from './exact-repeat.js';
import { failingTool } from './failing-tool.js';
import { guessing } from './guessing.js';
import { nothingNew } from './nothing-new.js';
import { reworded } from './reworded.js';
import type { Rule } from './rule.js';
import { sameAnswer } from './same-answer.js';
import { sameError } from './same-error.js';
import { stalled } from './stalled.js';

/** The gravest finding wins. Among equals, the first here does: it explains the most. */
export const RULES: readonly Rule[] = [
  editRevert,
  cycle,
  exactRepeat,
  sameError,
  guessing,
  reworded,
  sameAnswer,
  nothingNew,
  failingTool,
  stalled,
];
