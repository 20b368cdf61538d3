/** A call together with its result: what was asked, what it touched, and how it ended. */
import type { Memo } from '../history/snapshot.js';
import { at, resultsOf, type History, type Step } from '../history/steps.js';
import { inputOf, nameOf, oneLine, textOf } from '../history/text.js';
import {
  commandOf,
  conventionalFiles,
  fieldsOf,
  isText,
  pathOf,
  type CallEffects,
  type CallInfo,
  type EffectsOf,
} from './effects.js';
import { verdictOf } from './verdict.js';

/** What a call did. It holds none of the call's text, so it is cheap to remember. */
interface Outcome {
  /** Both are empty if the call did nothing. */
  reads: string[];
  changes: string[];
  /** Set only if the caller declared it. */
  plan?: string;
  failed: boolean;
  isCommand: boolean;
  /** The call in a few words. */
  asked: string;
  /** Empty if the result does not say. */
  verdict: string;
}

export interface Action extends CallInfo, Outcome {
  step: Step;
}

/** A history, and the caller's knowledge of its tools. */
export interface Calls {
  history: History;
  effectsOf?: EffectsOf;
  /** For a caller that reads the same steps many times. */
  memo?: Memo;
}

/** Commands that print text which is not their own. */
const QUOTES =
  /^(?:cd \S+ && )?(?:cat|head|tail|sed|nl|e?grep|rg|git (?:diff|show|log|blame))\b[^;&]*$/;
/** How editors say that they changed nothing. */
const NO_CHANGE =
  /^[^\n]{0,200}?(?<![\w./-])(?:not found|no match|no replacement|did not|does not|could not|cannot|failed to)\b/i;

export function actionsOf({ history, effectsOf, memo }: Calls, step: Step): Action[] {
  const results = resultsOf(history, step);
  const message = at(history, step.start);
  const calls = message.tool_calls ?? [];
  const inputs = calls.map(inputOf);
  const parse = () => inputs.map(argumentsOf);
  const args = memo?.of('arguments', message, inputs, parse) ?? parse();
  return calls.map((call, i) => {
    const id = results[i];
    const [name, input] = [nameOf(call), inputs[i]];
    const result = id === undefined ? undefined : { id, text: textOf(at(history, id)) };
    const info = { name, args: args[i], result };
    // The caller's `effectsOf` may know more by the next time, so it is always asked.
    const declared = effectsOf?.(info) ?? {};
    const read = () => outcomeOf(info, declared);
    const outcome =
      memo && result
        ? memo.of('outcome', at(history, result.id), [name, input, JSON.stringify(declared)], read)
        : read();
    return { step, ...info, ...outcome };
  });
}

function outcomeOf(call: CallInfo, declared: CallEffects): Outcome {
  const found = conventionalFiles(call);
  // A path that the caller takes from the model's arguments may be missing, or no text.
  const reads = (declared.reads ?? found.reads).filter(isText);
  const changes = (declared.changes ?? found.changes).filter(isText);
  const command = commandOf(call.args);
  const isCommand = command !== undefined;
  const output = call.result?.text ?? '';

  const isFileTool = !isCommand && reads.length + changes.length > 0;
  const isQuote = isCommand ? QUOTES.test(command) : pathOf(call.args) !== undefined;
  // A file's own text may speak of errors and exit codes, so only a short result is read for them.
  const isFileText = isFileTool && changes.length === 0 && output.trim().includes('\n');
  const verdict = verdictOf(isFileText ? '' : output, isQuote);
  const isRefused = verdict.isError || (isFileTool && changes.length > 0 && NO_CHANGE.test(output));
  const failed = !call.result || (declared.failed ?? (isRefused || Boolean(verdict.exitCode)));
  // A command that ran and then failed has still written its files.
  const hasRun = !failed || (isCommand && verdict.exitCode !== undefined && !/patch/.test(command));

  const complaint = failed && !isCommand ? oneLine(output, 100) : '';
  // Many shells give no exit code when it is 0.
  const success = isCommand && declared.failed === false && verdict.exitCode === undefined && 'ok';
  const ending = [success, verdict.text || complaint].filter(Boolean).join(': ');
  return {
    reads: failed ? [] : tidy(reads),
    changes: hasRun ? tidy(changes) : [],
    plan: typeof declared.plan === 'string' ? declared.plan : undefined,
    failed,
    isCommand,
    asked: oneLine(command ?? `${call.name} ${subjectOf(call.args, changes)}`, 120),
    verdict: call.result ? ending : 'no result',
  };
}

/** One line, such as `npm test → exit 1: 2 failed`. */
export const lineOf = ({ asked, verdict }: Action): string =>
  verdict ? `${asked} → ${verdict}` : asked;

function argumentsOf(input: string): unknown {
  try {
    return JSON.parse(input);
  } catch {
    return input;
  }
}

/** The files that a call changes or else its plain arguments, a number with its name. */
function subjectOf(args: unknown, changes: readonly string[]): string {
  if (changes.length > 0) return changes.join(' ');
  if (typeof args === 'string') return args;
  const words = Object.entries(fieldsOf(args)).flatMap(([key, value]) => {
    if (typeof value === 'number') return `${key} ${value}`;
    return typeof value === 'string' ? value : [];
  });
  return words.join(' ');
}

const tidy = (paths: readonly string[]): string[] => [
  ...new Set(paths.map((path) => oneLine(path.replace(/^\.\//, ''), 300))),
];
