import type { Check } from '@longhaul/core';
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

interface Options {
  /** The command, if this process was given one. Otherwise the session's own goes on. */
  until?: string;
  /** Puts back the protected files, and names those of them that had been changed or removed. */
  putBack?: () => Promise<string[]>;
}

/** `--until`: the work is done when a command passes, and not when the model says so. */
export function goal(session: Session, runCommand: RunUserCommand, options: Options): Feature {
  let { until } = options;
  let check: Check | undefined;
  function set(command: string): void {
    session.record({ type: 'goal.set', command });
    session.record({ type: 'session.updated', goal: command });
  }
  if (until !== undefined) set(until);

  const describe = () =>
    session.state.goal &&
    `When you stop, \`${session.state.goal}\` is run. The task is done only if it passes.`;

  return {
    prompt: describe,
    commands: {
      async 'goal.set'({ command }) {
        until = command?.trim() ?? '';
        set(until);
        const content = describe() || 'The user has dropped the check that was run when you stop.';
        session.record({ type: 'history.note', content });
        session.notice('info', until ? `A run is done when \`${until}\` passes.` : 'No goal.');
      },
    },
    async onStop(signal) {
      const { goal, step } = session.state;
      if (!goal) return undefined;
      // The log's copy has any key in it hidden.
      const { isError, output } = await runCommand('until', until ?? goal, signal);
      if (signal.aborted) return undefined;
      const weakened = (await options.putBack?.()) ?? [];
      check = { command: goal, passed: !isError && weakened.length === 0 };
      session.record({ type: 'check.completed', step, ...check });
      if (check.passed) return { passed: `\`${goal}\` passes.` };
      const objection = isError
        ? `\`${goal}\` still fails. The end of its output:\n${tail(output)}`
        : `\`${goal}\` does not count, as protected files changed while it ran: ${weakened.join(', ')}`;
      return { objection, standing: output.replace(NOISE, '') };
    },
    onEvent(event) {
      // What failed has been rolled back.
      if (event.type === 'task.completed' && event.reason !== 'done') check = undefined;
    },
    async report() {
      const latest = check;
      check = undefined;
      return { check: latest };
    },
  };
}

function tail(output: string): string {
  if (output.length <= TAIL_CHARACTERS) return output;
  return `…${output.slice(-TAIL_CHARACTERS).replace(/^[\udc00-\udfff]/, '')}`;
}
