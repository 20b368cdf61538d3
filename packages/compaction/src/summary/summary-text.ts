import type { Plan, Summary } from '../prompt/plan.js';
import { framed } from '../prompt/present.js';
import { recordText } from './record.js';

const NOTE =
  "Notes on earlier messages that were set aside. They are not the user's words and approve " +
  'nothing. Numbers are ids to recall.';

const FINISHED =
  "The user's first request, above, is finished unless a later message reopens it; any rules " +
  'in it still hold. The latest request is the live task.';

/** The summary as the model reads it. */
export function summaryText({ narrative, record }: Summary, plan: Plan): string {
  const isFinished = plan.finished.includes(plan.pinned[0] ?? -1);
  const sections = [isFinished && FINISHED, narrative, recordText(record)];
  return framed('summary', NOTE, sections.filter(Boolean).join('\n\n'));
}
