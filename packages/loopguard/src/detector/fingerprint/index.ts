import type { ToolCall, ToolResult } from '../../call.js';
import { withoutNotes } from '../../note.js';
import { readArguments, type Arguments } from './arguments.js';
import { editOf, type Edit } from './edit.js';
import { hash, type Hash } from './hash.js';
import { hasContent, withoutColour, withoutEscapes, withoutNoise } from './noise.js';
import {
  isAcknowledgement,
  isSilent,
  outcomeOf,
  reportsSuccess,
  withoutWrapping,
  type Outcome,
} from './outcome.js';
import { isPhrased, questionOf } from './question.js';
import { excerpt, textOf } from './serialize.js';
import { subjectsOf, withoutEcho } from './subjects.js';
import { reportsPending, secondsWaited } from './wait.js';

/** All that is kept of a call and its result. Its size does not depend on theirs. */
export interface Fingerprint {
  tool: string;
  /** Equal for calls that do the same thing. */
  call: Hash;
  /** As `call`, but leaving out the path. */
  action: Hash;
  path: string;
  /** What the call is about, if that can be told. */
  subjects: number[] | null;
  edit: Edit | null;
  /** Equal for results that differ only in noise. */
  result: Hash;
  /** As `result`, but equal too for errors that differ only in what they quote from the call. */
  gist: Hash;
  outcome: Outcome;
  /** The result is a receipt, such as "Saved." or a green build, and not information. */
  receipt: boolean;
  /** The call is a search in several words, which can be reworded without end. */
  phrased: boolean;
  /** The result says that work is still going on. */
  pending: boolean;
  /** Seconds. */
  waited: number;
  /** For evidence: the start of the arguments, and of the result. */
  asked: string;
  got: string;
}

const EXCERPT_LENGTH = 80;
const PATH_LENGTH = 200;
const RECEIPT_LENGTH = 200;

/** `identity` stands in for the arguments when calls are compared. */
export function fingerprint(call: ToolCall, identity: unknown, result: ToolResult): Fingerprint {
  const { tool } = call;
  const args = readArguments(identity);
  const text = withoutColour(withoutEscapes(withoutNotes(textOf(result.output)))).trim();
  const quiet = withoutNoise(text);
  const content = hasContent(withoutWrapping(quiet)) ? quiet : text;
  const asked = textOf(call.args);
  const question = questionOf(tool, args);
  const outcome = outcomeOf(text, { isError: result.isError, question, asked });
  const receipt = outcome === 'ok' && (text.length < RECEIPT_LENGTH || reportsSuccess(text));
  // An action that is merely acknowledged may be one of a batch, however alike the calls look.
  const comparable = question !== undefined || !(receipt && isAcknowledgement(text));
  const pending = reportsPending(text, asked);
  const keys = identify(tool, args);
  // Two commands that fail without a word have not shown that they fail for one reason.
  const digest = hash(content, outcome === 'error' && isSilent(text) ? keys.call : 0);
  return {
    tool: excerpt(tool, EXCERPT_LENGTH),
    call: keys.call,
    action: keys.action,
    path: args.path.length > PATH_LENGTH ? `#${hash(args.path)}` : args.path,
    subjects: comparable ? subjectsOf(args, question !== undefined) : null,
    edit: editOf(args),
    result: digest,
    gist: outcome === 'error' ? hash(withoutEcho(withoutWrapping(content), tool, args)) : digest,
    outcome,
    receipt,
    phrased: question === 'search' && isPhrased(args),
    pending,
    waited: secondsWaited(tool, args.fields, pending, result.durationMs),
    asked: excerpt(asked, EXCERPT_LENGTH),
    got: excerpt(text, EXCERPT_LENGTH),
  };
}

/** The `call` of a fingerprint, for when there is no result yet. */
export const callKey = (tool: string, identity: unknown): Hash =>
  identify(tool, readArguments(identity)).call;

function identify(tool: string, { path, fields }: Arguments) {
  let action = hash(tool);
  for (const [name, value] of fields) action = hash(textOf(value), hash(name, action));
  return { action, call: hash(path, action) };
}
