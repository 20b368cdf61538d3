import type { PlanItem } from '@longhaul/core';
import * as z from 'zod';
import type { Feature } from '../../agent/feature.js';
import { plural } from '../../base/format.js';
import type { Session } from '../../session/session.js';
import { defineTool } from '../../tools/define.js';

const MAX_ITEMS = 100;

const item = z.object({
  step: z.string().trim().min(1),
  status: z.enum(['pending', 'in_progress', 'completed']),
});

const schema = z.object({ plan: z.array(item).max(MAX_ITEMS), explanation: z.string().optional() });

const planOf = (args: unknown) =>
  schema
    .safeParse(args)
    .data?.plan.map(({ step, status }) => `- [${status}] ${step}`)
    .join('\n');

const isOpen = ({ status }: PlanItem) => status !== 'completed';

/**
 * The agent's own list of steps. With `insist`, a stop that leaves some open gets a nudge: in a
 * conversation it may be a question to the user, but with nobody there it is an oversight.
 */
export function plan(session: Session, { insist }: { insist: boolean }): Feature {
  const tool = defineTool({
    name: 'update_plan',
    description: 'For work of several steps: set your whole plan, and keep it current.',
    schema,
    unlisted: ['explanation'],
    access: 'none',
    run({ plan }) {
      session.record({ type: 'plan.updated', plan });
      const done = plan.length - plan.filter(isOpen).length;
      const summary = `${done} of ${plural(plan.length, 'step')} completed`;
      return { output: `Plan saved: ${summary}.`, summary };
    },
  });

  return {
    tools: [{ ...tool, plan: planOf }],
    async onStop() {
      const open = session.state.latest('plan.updated')?.plan.filter(isOpen) ?? [];
      if (!insist || open.length === 0) return undefined;
      return {
        objection:
          `Your plan still has open steps:\n${open.map(({ step }) => `- ${step}`).join('\n')}\n` +
          'Do them. If they are done or no longer apply, say so with update_plan. If you cannot ' +
          'do them, call report_blocked.',
        // Rewording a step is no progress.
        standing: String(open.length),
      };
    },
  };
}
