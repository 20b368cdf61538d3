import { imageDimensionsFromData } from 'image-dimensions';

export interface Size {
  width: number;
  height: number;
}

/** Enough base64 to get past the metadata that cameras put before a JPEG's size. */
const HEAD_CHARACTERS = 400_000;

/** The size of an image in a data URL, from its header. Nothing is fetched. */
export function imageSize(url: string): Size | undefined {
  const prefix = /^data:[^,]{0,200};base64,/i.exec(url)?.[0].length;
  if (prefix === undefined) return undefined;
  const base64 = url
    .slice(prefix, prefix + HEAD_CHARACTERS)
    .replaceAll('-', '+')
    .replaceAll('_', '/');
  const digits = base64.replace(/[^\w+/]/g, '');
  // A single digit left over is no byte, and `atob` would throw.
  const head = atob(digits.length % 4 === 1 ? digits.slice(0, -1) : digits);
  // `Uint8Array.from` would go through the string's iterator, which is slow at this length.
  const bytes = new Uint8Array(head.length).map((_, i) => head.charCodeAt(i));
  const { width, height } = imageDimensionsFromData(bytes) ?? {};
  return width && height ? { width, height } : undefined;
}
