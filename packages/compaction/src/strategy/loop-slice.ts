import { actionsOf } from '../calls/actions.js';
import { promptSourceIndex } from '../history/sources.js';
import {
  at,
  hasCalls,
  lastReply,
  latestToolStep,
  stepAt,
  stepsBetween,
  type History,
  type Step,
} from '../history/steps.js';
import type { Message } from '../messages.js';
import type { Settings } from '../options.js';
import { isFolded, liveSteps, type Selector } from '../prompt/plan.js';
import { wholeListOf } from '../summary/plans.js';
import { demandedIn } from './working-set.js';

/**
 * Selects the steps that `loop-slice` sends, in the order in which they happened: the prompt source,
 * the latest to-do list, what the caller demands, the latest tool loop, and the last reply with
 * whatever has come since, so that each message is seen once.
 */
export function slicer(settings: Settings): Selector {
  const { effectsOf, keepTools, keepMessage } = settings;
  const listless = new WeakSet<Message>();

  function latestList(history: History, from: number): Step | undefined {
    for (let start = history.length - 1; start >= from; start--) {
      if (!hasCalls(history[start]) || listless.has(at(history, start))) continue;
      const step = stepAt(history, start);
      const actions = actionsOf({ history, effectsOf }, step);
      if (actions.some((action) => wholeListOf(action) !== undefined)) return step;
      if (step.end < history.length) listless.add(at(history, start));
    }
    return undefined;
  }

  return (history, plan) => {
    const reply = lastReply(history);
    // The steps that `compact` kept are sent whole until the model has answered them.
    if (reply < (plan.summary?.writtenAt ?? plan.start)) return liveSteps(history, plan);

    const steps = stepsBetween(history, reply, history.length);
    const source = promptSourceIndex(history, plan.start);
    const candidates = keepTools || keepMessage ? liveSteps(history, plan) : [];
    const earlier = [
      ...candidates.filter((step) => demandedIn(history, step, settings).length > 0),
      latestToolStep(history),
      latestList(history, plan.folded),
      source < 0 ? undefined : { start: source, end: source + 1 },
    ];
    for (const step of earlier) {
      const isSent = ({ start, end }: Step) => step && step.start >= start && step.start < end;
      if (step && !steps.some(isSent)) steps.push(step);
    }
    return steps.filter(({ start }) => !isFolded(plan, start)).sort((a, b) => a.start - b.start);
  };
}
