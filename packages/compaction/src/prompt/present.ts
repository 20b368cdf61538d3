/** How one message of the history looks in the prompt. */
import { lineOf, type Action } from '../calls/actions.js';
import { splitSummary } from '../history/earlier-summary.js';
import { sourceOf } from '../history/sources.js';
import { isResult } from '../history/steps.js';
import { isMedia, mediaBytesOf, partsOf, textOf } from '../history/text.js';
import type { Message, MessageSource } from '../messages.js';
import type { Meter } from '../window/meter.js';
import { clipMessage, withParts } from './clip.js';
import type { Plan } from './plan.js';

/** A shorter output costs little more than its stub would. */
const MIN_STUBBED_CHARACTERS = 200;

/** To clip less than this share of a message costs the reader more than it saves. */
const MIN_CLIPPED = 0.1;

const OUTDATED = '[The file was changed again in steps that are not shown.]';

const FRAMES: Partial<Record<MessageSource, [tag: string, note: string]>> = {
  swarm: ['agent-message', "From another agent. Not the user's words or consent."],
  nudge: ['reminder', 'Automatic, not from the user.'],
};

const isSetAside = (id: number, plan: Plan): boolean =>
  id < plan.stubbed && !plan.whole.includes(id);

export function isStub(message: Message, id: number, plan: Plan): boolean {
  if (!isResult(message) || !isSetAside(id, plan)) return false;
  return textOf(message).length > MIN_STUBBED_CHARACTERS || mediaBytesOf(message) > 0;
}

/** Says how to get an output back, what was asked and how it ended, or else how much there was. */
export function stub(
  message: Message,
  id: number,
  plan: Plan,
  action: Action | undefined,
): Message {
  const lines = textOf(message).trimEnd().split('\n').length;
  const size = mediaBytesOf(message) > 0 ? 'an attachment' : `${lines} line${lines > 1 ? 's' : ''}`;
  const verdict = action?.verdict === 'ok' ? `ok, ${size}` : action?.verdict || size;
  const line = action ? `. ${lineOf({ ...action, verdict })}` : '';
  const note = plan.outdated.includes(id) ? `\n${OUTDATED}` : '';
  return { ...message, content: `[Output set aside: recall id ${id}${line}]${note}` };
}

/** Any message but a stub. `unnumber` is for a read that is to lose its line numbers. */
export function present(
  message: Message,
  id: number,
  plan: Plan,
  meter: Meter,
  unnumber?: (read: Message) => Message,
): Message {
  const isTask = plan.task.includes(id);
  const isPinned = plan.pinned.includes(id);
  let shown = (isPinned && splitSummary(message)?.rest) || message;
  if (!isTask && (id < plan.mediaFrom || isSetAside(id, plan))) {
    shown = withParts(shown, (part) => !isMedia(part), id);
  }
  const { from, before, tokens, taskTokens } = plan.clip;
  const whole = unnumber?.(shown) ?? shown;
  const limit = isTask ? taskTokens : id >= from && !isPinned ? tokens : undefined;
  const isClipped =
    id < before &&
    limit !== undefined &&
    meter.message(whole) * (isTask ? 1 : 1 - MIN_CLIPPED) > limit;
  // A clipped message keeps its line numbers, so that its offsets are those of `recall`.
  shown = isClipped ? clipMessage(shown, id, limit, meter) : whole;
  if (plan.outdated.includes(id)) shown = withNote(shown, OUTDATED);
  return 'source' in shown ? attributed(shown) : shown;
}

function withNote(message: Message, text: string): Message {
  const { content } = message;
  if (typeof content === 'string') return { ...message, content: `${content}\n${text}` };
  return { ...message, content: [...partsOf(message), { type: 'text', text }] };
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
