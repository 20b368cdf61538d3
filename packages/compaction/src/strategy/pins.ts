/** Which of the user's folded messages are still sent, and which of them are finished. */
import { isUsersWords } from '../history/sources.js';
import { at, hasCalls, type History } from '../history/steps.js';
import { textOf } from '../history/text.js';
import { EMPTY_PLAN, isFolded, type Plan } from '../prompt/plan.js';
import { present } from '../prompt/present.js';
import type { Meter } from '../window/meter.js';

/** What the label on a pinned message costs. */
const LABEL_TOKENS = 12;

/** Words that keep a request open. To call a live task finished is the worse mistake. */
const CARRIES_ON = [
  /^\W*(?:please )?(?:continue|go on|go ahead|keep going|carry on|proceed|resume|try again)\b/i,
  /^\W*(?:yes|no|ok|okay|do (?:it|that))\b/i,
  /\b(?:remind|remember|still|not (?:done|finished))/i,
  /\b(?:format|exactly one|tool call|your (?:last |previous )?(?:reply|response))/i,
];

/** "OK, now…" says nothing by itself: what follows it decides. */
const TRANSITION = /^\W*(?:(?:ok|okay|good|great|thanks)\W+)*(?:now|next)\b\W*/i;

/**
 * Pins the task, then the user's other messages, newest first, within `budget`.
 * `candidates` are the messages pinned so far and those that were live, oldest first.
 */
export function withPins(
  history: History,
  plan: Plan,
  candidates: number[],
  budget: number,
  meter: Meter,
): Plan {
  const asked = candidates.filter((id) => isUsersWords(at(history, id)));
  const pinned = new Set(plan.task.filter((id) => isFolded(plan, id)));
  const said = new Set(plan.task.map((id) => textOf(at(history, id))));
  const unclipped = { ...plan, clip: EMPTY_PLAN.clip };

  for (const id of asked.toReversed()) {
    const text = textOf(at(history, id));
    if (!isFolded(plan, id) || said.has(text)) continue;
    const size = meter.message(present(at(history, id), id, unclipped, meter)) + LABEL_TOKENS;
    if (size > budget) continue;
    budget -= size;
    said.add(text);
    pinned.add(id);
  }
  const newSubject = asked.findLast((id) => changesSubject(history, id)) ?? 0;
  const finished = asked.filter(
    (id) => pinned.has(id) && (id < newSubject || plan.finished.includes(id)),
  );
  return { ...plan, pinned: [...pinned].sort((a, b) => a - b), finished };
}

/** True if the agent had given a final answer, and the user's message at `id` asks for something new. */
function changesSubject(history: History, id: number): boolean {
  const reply = history[id - 1];
  if (reply?.role !== 'assistant' || hasCalls(reply)) return false;
  const answer = textOf(reply).trimEnd();
  const isFinal = answer !== '' && !answer.endsWith('?');
  const request = textOf(at(history, id)).slice(0, 300).replace(TRANSITION, '');
  return isFinal && !CARRIES_ON.some((words) => words.test(request));
}
