import { SUMMARY_NOTE } from '../history/earlier-summary.js';
import type { Plan, Summary } from '../prompt/plan.js';
import { framed } from '../prompt/present.js';
import { recordText } from './record.js';

const FINISHED =
  "The user's first request, above, is finished unless a later message reopens it; any rules " +
  'in it still hold. The latest request is the live task.';

/** The summary as the model reads it. */
export function summaryText({ narrative, record }: Summary, plan: Plan): string {
  const isFinished = plan.finished.includes(plan.pinned[0] ?? -1);
  const sections = [isFinished && FINISHED, narrative, recordText(record)];
  return framed('summary', SUMMARY_NOTE, sections.filter(Boolean).join('\n\n'));
}
