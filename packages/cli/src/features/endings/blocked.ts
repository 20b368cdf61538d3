import * as z from 'zod';
import type { Feature } from '../../agent/feature.js';
import type { Session } from '../../session/session.js';
import { defineTool } from '../../tools/define.js';

/** A message or a resume may follow, and "as I said, I am blocked" would then pass for success. */
const REPORTED =
  'Reported to the user. If you are asked to go on and still cannot, report it again.';

/** Gives the model a way to stop that is not taken for success. */
export function blocked(session: Session): Feature {
  let reported: string | undefined;
  const tool = defineTool({
    name: 'report_blocked',
    description: 'End the task unfinished.',
    schema: z.object({
      reason: z.string().trim().min(1).describe('What is in the way, and what a person must do'),
    }),
    access: 'none',
    run({ reason }) {
      reported = session.redact(reason);
      return { output: REPORTED, summary: 'reported' };
    },
  });

  return {
    tools: [tool],
    async beforeRound() {
      const message = reported;
      reported = undefined;
      // A message that has come in the meantime may be the help that it needs.
      if (message === undefined || session.state.queue.size > 0) return undefined;
      return { reason: 'blocked', message };
    },
    async report() {
      reported = undefined;
      return {};
    },
  };
}
