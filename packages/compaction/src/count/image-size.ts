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
  const head = Buffer.from(url.slice(prefix, prefix + HEAD_CHARACTERS), 'base64');
  const [width = 0, height = 0] = head.length >= 30 ? dimensions(head) : [];
  return width > 0 && height > 0 ? { width, height } : undefined;
}

function dimensions(head: Buffer): number[] {
  const has = (text: string, at: number) => head.toString('latin1', at, at + text.length) === text;
  if (has('\x89PNG', 0)) return [head.readUInt32BE(16), head.readUInt32BE(20)];
  if (has('GIF8', 0)) return [head.readUInt16LE(6), head.readUInt16LE(8)];
  if (has('\xff\xd8', 0)) return jpegDimensions(head);
  if (has('WEBPVP8X', 8)) return [head.readUIntLE(24, 3) + 1, head.readUIntLE(27, 3) + 1];
  if (has('WEBPVP8 ', 8)) return [head.readUInt16LE(26) & 0x3fff, head.readUInt16LE(28) & 0x3fff];
  if (has('WEBPVP8L', 8)) {
    const bits = head.readUInt32LE(21);
    return [(bits & 0x3fff) + 1, ((bits >> 14) & 0x3fff) + 1];
  }
  return [];
}

/** Steps from segment to segment until one starts a frame: C0 to CF, but for three tables. */
function jpegDimensions(head: Buffer): number[] {
  for (let at = 2; at + 9 <= head.length && head[at] === 0xff;) {
    const marker = head.readUInt8(at + 1);
    if (marker >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(marker)) {
      return [head.readUInt16BE(at + 7), head.readUInt16BE(at + 5)];
    }
    at += marker === 0xff ? 1 : 2 + head.readUInt16BE(at + 2);
  }
  return [];
}
