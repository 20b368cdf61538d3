import { imageDimensionsFromData } from 'image-dimensions';
import { createHash } from 'node:crypto';
import type { Image } from '../base/messages.js';

/** What every model that sees can take. */
const FORMATS = ['png', 'jpeg', 'gif', 'webp'];

/** The image that these bytes are, whatever their name or their sender claims. */
export function imageIn(data: Buffer): Image | undefined {
  // A text may begin with "GIF89a".
  const { type = '', width, height } = (data.includes(0) && imageDimensionsFromData(data)) || {};
  if (!FORMATS.includes(type) || !width || !height) return undefined;
  const id = createHash('sha256').update(data).digest('hex').slice(0, 32);
  return { id, mediaType: `image/${type}`, width, height, bytes: data.length, data };
}

export function describeImage({ mediaType, width, height, bytes }: Image): string {
  return `${mediaType}, ${width}×${height}, ${Math.ceil(bytes / 1000)} kB`;
}
