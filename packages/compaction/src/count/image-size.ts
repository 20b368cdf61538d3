export interface Size {
  width: number;
  height: number;
}

/** Enough base64 to get past the metadata that cameras put before a JPEG's size. */
const HEAD_CHARACTERS = 400_000;

/** The size of a PNG, JPEG, GIF or WebP in a data URL, from its header. Nothing is fetched. */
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
  const [width = 0, height = 0] = head.length >= 30 ? dimensions(head) : [];
  return width > 0 && height > 0 ? { width, height } : undefined;
}

/** `head` has a character for each byte. These read whole numbers from it, in either byte order. */
const big = (head: string, at: number, size: number): number =>
  size === 0 ? 0 : 256 * big(head, at, size - 1) + head.charCodeAt(at + size - 1);
const little = (head: string, at: number, size: number): number =>
  size === 0 ? 0 : head.charCodeAt(at) + 256 * little(head, at + 1, size - 1);

function dimensions(head: string): number[] {
  const has = (text: string, at: number) => head.startsWith(text, at);
  if (has('\x89PNG', 0)) return [big(head, 16, 4), big(head, 20, 4)];
  if (has('GIF8', 0)) return [little(head, 6, 2), little(head, 8, 2)];
  if (has('\xff\xd8', 0)) return jpegDimensions(head);
  if (has('WEBPVP8X', 8)) return [little(head, 24, 3) + 1, little(head, 27, 3) + 1];
  if (has('WEBPVP8 ', 8)) return [little(head, 26, 2) & 0x3fff, little(head, 28, 2) & 0x3fff];
  if (has('WEBPVP8L', 8)) {
    const bits = little(head, 21, 4);
    return [(bits & 0x3fff) + 1, ((bits >> 14) & 0x3fff) + 1];
  }
  return [];
}

/** Steps from segment to segment until one starts a frame: C0 to CF, but for three tables. */
function jpegDimensions(head: string): number[] {
  for (let at = 2; at + 9 <= head.length && head[at] === '\xff';) {
    const marker = head.charCodeAt(at + 1);
    if (marker >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(marker)) {
      return [big(head, at + 7, 2), big(head, at + 5, 2)];
    }
    at += marker === 0xff ? 1 : 2 + big(head, at + 2, 2);
  }
  return [];
}
