import { at, indicesOf, type History, type Step } from '../history/steps.js';
import { mediaBytesOf } from '../history/text.js';
import type { Prompt } from '../prompt/prompt.js';

/** Servers limit a request's bytes too. Over this, old attachments go whatever they count. */
export const MAX_MEDIA_BYTES = 16_000_000;

/** Where attachments start to be kept: the newest within half of the limit, and always the last message's. */
export function mediaFromOf(history: History, prompt: Prompt, steps: Step[]): number {
  const { mediaFrom } = prompt.plan;
  if (prompt.mediaBytes <= MAX_MEDIA_BYTES) return mediaFrom;
  let left = MAX_MEDIA_BYTES / 2;
  const tooOld = steps
    .flatMap(indicesOf)
    .findLast((id) => (left -= mediaBytesOf(at(history, id))) < 0 && id < history.length - 1);
  return Math.max(mediaFrom, (tooOld ?? -1) + 1);
}
