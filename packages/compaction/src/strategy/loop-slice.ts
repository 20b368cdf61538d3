import { promptSourceIndex } from '../history/sources.js';
import {
  lastReply,
  latestToolStep,
  stepsBetween,
  type History,
  type Step,
} from '../history/steps.js';
import { isFolded, liveSteps, type Plan } from '../prompt/plan.js';

/**
 * The steps that `loop-slice` sends, in the order in which they happened: the prompt source, the
 * latest tool loop, and the last reply with whatever has come since, so that each message is seen once.
 */
export function sliceSteps(history: History, plan: Plan): Step[] {
  const reply = lastReply(history);
  // The steps that `compact` kept are sent whole until the model has answered them.
  if (reply < (plan.summary?.writtenAt ?? 0)) return liveSteps(history, plan);

  const unseen = stepsBetween(history, reply, history.length);
  const loop = latestToolStep(history);
  const steps = loop && loop.start < reply ? [loop, ...unseen] : unseen;
  const source = promptSourceIndex(history);
  const isSent = steps.some(({ start, end }) => source >= start && source < end);
  if (source >= 0 && !isSent) steps.push({ start: source, end: source + 1 });
  return steps.filter(({ start }) => !isFolded(plan, start)).sort((a, b) => a.start - b.start);
}
