import type { Feature } from '../../agent/feature.js';
import type { RunUserCommand } from '../../agent/user-command.js';
import type { Session } from '../../session/session.js';

const TAIL_CHARACTERS = 3000;

/** What differs between two runs of a check that fails in the same way. */
const NOISE = new RegExp(
  [
    /(?<!\d)\d+(?:[.,]\d+)?\s?(?:[nµm]?s|secs?|seconds?|min)\b/, // durations
    /\b(?:duration|elapsed|time|took|pid|seed)\w*\W{0,3}[\d.]+/,
    /\d\d[:_]\d\d[:_]\d\d(?:[._]\d+)?/, // times of day
    /\b0x[\da-f]{6,}/,
    /(?<!\S)\S*\/(?:tmp|outputs)\/\S+/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gi',
);

/** `--until`: the work is done when a command passes, and not when the model says so. */
export function goal(session: Session, runCommand: RunUserCommand, until?: string): Feature {
  if (until !== undefined) session.record({ type: 'goal.set', command: until });
  return {
    async onStop(signal) {
      const { goal } = session.state;
      if (!goal) return undefined;
      // The log's copy has any key in it hidden.
      const { isError, output } = await runCommand('until', until ?? goal, signal);
      if (!isError) return { passed: `\`${goal}\` passes.` };
      return {
        objection: `\`${goal}\` still fails. The end of its output:\n${tail(output)}`,
        standing: output.replace(NOISE, ''),
      };
    },
  };
}

function tail(output: string): string {
  if (output.length <= TAIL_CHARACTERS) return output;
  return `…${output.slice(-TAIL_CHARACTERS).replace(/^[\udc00-\udfff]/, '')}`;
}
