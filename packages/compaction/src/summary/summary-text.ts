import { SUMMARY_NOTE } from '../history/earlier-summary.js';
import { isFolded, type Plan, type Summary } from '../prompt/plan.js';
import { framed } from '../prompt/present.js';
import { indexText } from './names.js';
import { recordText } from './record.js';

const FINISHED =
  "The user's first request, above, is finished unless a later message reopens it; any rules " +
  'in it still hold. The latest request is the live task.';

/** The summary as the model reads it. `older` counts the replies after it that it already covers. */
export function summaryText({ narrative, record }: Summary, plan: Plan, older: number): string {
  const isFinished = plan.finished.includes(plan.pinned[0] ?? -1);
  const { written, todo } = record.plans;
  const steps = older > 1 ? `next ${older} steps` : 'next step';
  const sections = [
    isFinished && FINISHED,
    narrative,
    written &&
      isFolded(plan, written.id) &&
      `The latest plan, as the agent wrote it (${written.id}):\n${written.text}`,
    todo && `The agent's to-do list (${todo.id}):\n${todo.text}`,
    [recordText(record), indexText(record.names)].filter(Boolean).join('\n'),
    older > 0
      ? `All that follows, to the end of the agent's ${steps}, is older than these notes.`
      : plan.pinned.length > 1 && "The user's numbered messages are older than these notes.",
  ];
  return framed('summary', SUMMARY_NOTE, sections.filter(Boolean).join('\n\n'));
}
