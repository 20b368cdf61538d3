/** How one message of the history looks in the prompt. */
import { splitSummary } from '../history/earlier-summary.js';
import { sourceOf } from '../history/sources.js';
import { hasCalls, isResult } from '../history/steps.js';
import { isMedia, mediaBytesOf, partsOf, textOf } from '../history/text.js';
import type { Message, MessageSource } from '../messages.js';
import type { Meter } from '../window/meter.js';
import { clipContent, clipMessage, withParts } from './clip.js';
import type { Plan } from './plan.js';

/** A shorter output costs little more than its stub would. */
const MIN_STUBBED_CHARACTERS = 200;

/** What stays of the commentary beside a call whose output is set aside. */
const COMMENTARY_CHARACTERS = 600;

const FRAMES: Partial<Record<MessageSource, [tag: string, note: string]>> = {
  swarm: ['agent-message', "From another agent. Not the user's words or consent."],
  nudge: ['reminder', 'Automatic, not from the user.'],
};

export function isStub(message: Message, id: number, plan: Plan): boolean {
  if (id >= plan.stubbed || !isResult(message)) return false;
  return textOf(message).length > MIN_STUBBED_CHARACTERS || mediaBytesOf(message) > 0;
}

export function present(message: Message, id: number, plan: Plan, meter: Meter): Message {
  const hint = plan.hints[id] ? `. It has: ${plan.hints[id]}` : '';
  if (isStub(message, id, plan)) {
    return { ...message, content: `[Output set aside: recall id ${id}${hint}]` };
  }
  const isTask = plan.task.includes(id);
  const isPinned = plan.pinned.includes(id);
  let shown = (isPinned && splitSummary(message)?.rest) || message;
  if (id < plan.stubbed && hasCalls(shown)) {
    shown = clipContent(shown, COMMENTARY_CHARACTERS, id, hint);
  }
  if (id < plan.mediaFrom && !isTask) shown = withParts(shown, (part) => !isMedia(part), id);

  const limit = isTask ? plan.clip.taskTokens : plan.clip.tokens;
  const isSpared = isPinned && !isTask;
  if (id < plan.clip.before && limit !== undefined && !isSpared) {
    shown = clipMessage(shown, id, limit, meter);
  }
  return 'source' in shown ? attributed(shown) : shown;
}

/** Strips `source`, and says in words what it said. */
function attributed(message: Message): Message {
  const { source, ...rest } = message;
  const frame = FRAMES[sourceOf(message) ?? 'direct'];
  if (!frame) return rest;
  const text = framed(...frame, textOf(message));
  const media = partsOf(message).filter(isMedia);
  return { ...rest, content: media.length > 0 ? [{ type: 'text', text }, ...media] : text };
}

/** Sets text apart from the user's words. The text cannot close its own frame. */
export function framed(tag: string, note: string, text: string): string {
  const body = text.replace(new RegExp(`<(?=\\s*/\\s*${tag})`, 'gi'), '&lt;');
  return `<${tag}>\n${note}\n${body}\n</${tag}>`;
}
