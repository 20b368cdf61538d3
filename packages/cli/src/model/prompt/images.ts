import type { ImageFacts } from '@longhaul/core';
import { imagesOf, wordsOf, type ContentPart, type Message } from '../../base/messages.js';
import { isClaude } from '../catalogue/lookup.js';
import type { ModelRequest } from '../model.js';
import type { Dialect } from '../protocol.js';
import type { Quirk, Remedy } from '../quirks.js';

/** A message on its way out, where images may have moved to a user message. */
export type Turn = Message | { role: 'user'; content: ContentPart[] };

/** Claude takes larger ones only while there are few, and measures them once they are encoded. */
const CLAUDE_LIMITS = { pixels: 2000, megabytes: 3.5 };
const USUAL_LIMITS = { pixels: 8000, megabytes: 10 };

const notShown = (reason: string) => `[The image is not shown: ${reason}.]`;

/** What the model is told if it cannot be shown this image. */
export function noteInPlaceOf(image: ImageFacts, { model, traits, quirks }: Dialect) {
  if (traits.vision === false || quirks.has('no-images'))
    return notShown('this model cannot see images');
  if (quirks.has(`no-image:${image.id}`)) return notShown('the server refused it');
  const { pixels, megabytes } = isClaude(model) ? CLAUDE_LIMITS : USUAL_LIMITS;
  const fits = Math.max(image.width, image.height) <= pixels && image.bytes <= megabytes * 1e6;
  if (fits) return undefined;
  return notShown(
    `the limit is ${pixels} pixels a side and ${megabytes} MB. Make a smaller copy, and read that`,
  );
}

export function partsOf(content: Turn['content']): ContentPart[] {
  if (Array.isArray(content)) return content;
  return content?.trim() ? [{ type: 'text', text: content }] : [];
}

/**
 * Puts a note in place of each image that the model cannot be shown. Where a tool's result can hold
 * only text, the others move to a user message after the results of their step.
 */
export function placeImages(messages: readonly Message[], dialect: Dialect, inResults: boolean) {
  const turns: Turn[] = [];
  const moved: ContentPart[] = [];
  messages.forEach((message, index) => {
    if (message.role === 'tool' && Array.isArray(message.content)) {
      const parts = message.content.map((part) => shownOrNoted(part, dialect));
      const images = parts.filter(({ type }) => type === 'image_url');
      if (!inResults) moved.push(...images);
      turns.push({ ...message, content: inResults && images.length > 0 ? parts : wordsOf(parts) });
    } else if (message.role === 'user' && Array.isArray(message.content)) {
      const parts = message.content.map((part) => shownOrNoted(part, dialect));
      turns.push({ ...message, content: imagesOf(parts).length > 0 ? parts : wordsOf(parts) });
    } else turns.push(message);

    if (moved.length > 0 && messages[index + 1]?.role !== 'tool') {
      const text = '[The images of the tool results above, in order. Not from the user.]';
      turns.push({ role: 'user', content: [{ type: 'text', text }, ...moved.splice(0)] });
    }
  });
  return turns;
}

function shownOrNoted(part: ContentPart, dialect: Dialect): ContentPart {
  if (part.type === 'text') return part;
  const note = part.image_url.url
    ? noteInPlaceOf(part.facts, dialect)
    : notShown('its file is gone');
  return note ? { type: 'text', text: note } : part;
}

/** Rules out the images that came before the latest reply, or those that came after it. */
const without =
  (which: 'older' | 'newest') =>
  ({ messages }: ModelRequest): Quirk[] => {
    const latest = messages.findLastIndex(({ role }) => role === 'assistant');
    return (which === 'older' ? messages.slice(0, latest) : messages.slice(latest))
      .flatMap(({ content }) => imagesOf(content))
      .map(({ id }) => `no-image:${id}` as const);
  };

const warning = 'The server refused an image, so the model gets a note in its place.';

export const IMAGE_REMEDIES: Remedy[] = [
  {
    when: /(not|n't|no endpoints).{0,30}support.{0,20}(image|vision|multi-?modal)|image.{0,30}(not|only) supported (by|for|on|in|-)|mmproj|not a (multi-?modal|vision)|unknown variant .image|content.{0,20}must be a string/is,
    add: ['no-images'],
    warning: 'The model cannot see images, so it gets a note in place of each.',
  },
  {
    when: /^413\b|(too many|at most|up to|number of).{0,12}images/is,
    add: without('older'),
    warning,
  },
  { when: /^413\b|image/i, add: without('newest'), warning },
  { when: /image/i, add: without('older'), warning },
];

/** For a refusal that names nothing. An image that has just been added is its likeliest cause. */
export const NEWEST_IMAGES: Remedy = { when: /^4/, add: without('newest'), warning };
/** The last resort. After a resume, an image that was refused before is no longer the newest. */
export const OLDER_IMAGES: Remedy = { when: /^4/, add: without('older'), warning };
