import type { ToolCall, ToolResult } from '../../call.js';
import { withoutNotes } from '../../note.js';
import { readArguments, type Arguments } from './arguments.js';
import { changeOf, type Change, type Edit } from './change.js';
import { hash, type Hash } from './hash.js';
import {
  hasContent,
  withoutColour,
  withoutEscapes,
  withoutHexNames,
  withoutNoise,
} from './noise.js';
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
import { reportsPending, secondsTaken, secondsWaited, withoutSleep } from './wait.js';
import { screenOf, templateOf, withoutEcho, wordingOf } from './words.js';

/** What a caller can tell the detector about a tool. */
export interface ToolPolicy {
  /** The detector never sees this tool's calls. */
  exempt?: boolean;
  /** Calls with equal keys count as the same call. The default is the arguments. */
  key?: (args: unknown) => unknown;
  /** The files, or other things, that a call edits. By default this is guessed from its arguments. */
  edits?: (args: unknown) => readonly string[];
  /** Whether a call waits for something. It is then judged by the time waited, from `durationMs`. */
  waits?: (args: unknown) => boolean;
}

/** All that is kept of a call and its result. Its size does not depend on theirs. */
export interface Fingerprint {
  tool: string;
  /** Equal for calls that do the same thing. */
  call: Hash;
  /** As `call`, but leaving out the path. */
  action: Hash;
  path: string;
  /** The words of the call, and its options and punctuation, if it could be a reworded question. */
  subjects: number[] | null;
  form: Hash;
  /** Equal for scripts and new files that differ only in numbers, with results that do no more. */
  template: Hash | null;
  /** Equal for calls that change the same file. Null if the call is not known to change anything. */
  target: Hash | null;
  edit: Edit | null;
  /** The call writes text that it spells out. */
  literal: boolean;
  /** Equal for results that differ only in noise. */
  result: Hash;
  /** As `result`, but equal too for errors that differ only in what they quote from the call. */
  gist: Hash;
  outcome: Outcome;
  /** The result is short, or a green build: the next call of a batch may well get the same one. */
  receipt: boolean;
  /** It is a receipt that only says that the call was carried out, such as "Saved." or silence. */
  acknowledged: boolean;
  /** The call is a search in several words, which can be reworded without end. */
  phrased: boolean;
  /** The words on a terminal that was typed into and did not come back to a prompt. */
  screen: number[] | null;
  /** The result says that work is still going on. */
  pending: boolean;
  /** The seconds that the call let pass on purpose, and the seconds that it took. */
  waited: number;
  took: number;
  /** For evidence: the start of the arguments, and of the result. */
  asked: string;
  got: string;
}

const EXCERPT_LENGTH = 80;
const PATH_LENGTH = 200;
const RECEIPT_LENGTH = 200;
/** The shortest file that is more than a name or a number, and the shortest script on one line. */
const SCRIPT_LENGTH = { lines: 80, oneLine: 300 };
/** Every search that finds nothing has had the same answer, however that quotes the query. */
const NOTHING_FOUND = 1;

export function fingerprint(call: ToolCall, result: ToolResult, policy?: ToolPolicy): Fingerprint {
  const { tool } = call;
  const args = argumentsOf(call, policy);
  const keys = identify(tool, args);
  const asked = textOf(call.args);
  // A path that the caller takes from the model's arguments may be missing, or no text.
  const edited = policy?.edits?.(call.args)?.filter((path) => typeof path === 'string');
  const change = changeOf(args, keys.action, edited);
  const question = change ? undefined : questionOf(tool, args);

  const text = withoutColour(withoutEscapes(withoutNotes(textOf(result.output)))).trim();
  const took = secondsTaken(args, text, result.durationMs);
  const waited = secondsWaited(tool, args, took, policy?.waits?.(call.args));
  // What a wait shows is another program's log, and an error word in it is no failure of the wait.
  const isError = waited > 0 ? (result.isError ?? false) : result.isError;
  const outcome = outcomeOf(text, { isError, question, asked });
  const failed = outcome === 'error';
  const quiet = failed ? withoutHexNames(withoutNoise(text)) : withoutNoise(text);
  const content = hasContent(withoutWrapping(quiet)) ? quiet : text;
  // Two commands that fail without a word have not shown that they fail for one reason.
  const seed = failed && isSilent(text) ? keys.call : 0;
  const digest = outcome === 'empty' ? NOTHING_FOUND : hash(content, seed);
  const receipt = outcome === 'ok' && (text.length < RECEIPT_LENGTH || reportsSuccess(text));
  const acknowledged = receipt && isAcknowledgement(text);
  // An action that is merely acknowledged may be one of a batch, however alike the calls look.
  const comparable = question !== undefined || !acknowledged || Boolean(args.keys);
  const wording = comparable ? wordingOf(args, question !== undefined) : undefined;
  const path = change?.edit ? change.target : args.path;

  return {
    tool: excerpt(tool, EXCERPT_LENGTH),
    call: keys.call,
    action: keys.action,
    path: path.length > PATH_LENGTH ? `#${hash(path)}` : path,
    subjects: wording?.subjects ?? null,
    form: wording?.form ?? 0,
    template: isScript(args, change) ? templateOf(spell(args), content) : null,
    target: change ? (change.target ? hash(change.target) : keys.call) : null,
    edit: change?.edit ?? null,
    literal: change?.literal ?? false,
    result: digest,
    gist: failed ? hash(withoutEcho(withoutWrapping(content), tool, args)) : digest,
    outcome,
    receipt,
    acknowledged,
    phrased: question === 'search' && isPhrased(args),
    screen: args.keys ? screenOf(text) : null,
    pending: reportsPending(text, asked, { waited: waited > 0, failed }),
    waited,
    took: took ?? 0,
    asked: excerpt(asked, EXCERPT_LENGTH),
    got: excerpt(text, EXCERPT_LENGTH),
  };
}

/** The `call` of a fingerprint, for when there is no result yet. */
export const callKey = (call: ToolCall, policy?: ToolPolicy): Hash =>
  identify(call.tool, argumentsOf(call, policy)).call;

const argumentsOf = ({ args }: ToolCall, policy?: ToolPolicy) =>
  readArguments(policy?.key ? { key: policy.key(args) } : args);

function identify(tool: string, { path, fields, command }: Arguments) {
  let action = hash(tool);
  for (const [name, value] of fields) {
    const text = value === command ? withoutSleep(command) : textOf(value);
    action = hash(text, hash(name, action));
  }
  return { action, call: hash(path, action) };
}

function isScript({ command }: Arguments, change: Change | undefined): boolean {
  const text = change?.content ?? (change?.edit ? '' : command);
  return text.length >= SCRIPT_LENGTH[text.trim().includes('\n') ? 'lines' : 'oneLine'];
}

const spell = ({ path, fields }: Arguments) => [path, ...fields.values()].map(textOf).join(' ');
