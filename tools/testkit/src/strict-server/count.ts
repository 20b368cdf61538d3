/** Counts independently of the product. */
import { get_encoding, type Tiktoken } from 'tiktoken';
import { Refusal } from './refusal.js';
import type { ChatPart } from './script.js';

/** tiktoken is quadratic in the length of one piece, so long texts are counted in slices. */
const SLICE = 2000;
const MAX_COUNTS = 5000;
export const MESSAGE_OVERHEAD = 4;
export const REPLY_OVERHEAD = 3;

const IMAGE = { minTokens: 85, maxTokens: 1600, maxBytes: 5 * 2 ** 20, maxSide: 8000 };
const MAGIC: Record<string, string | undefined> = {
  'image/png': '\x89PNG',
  'image/jpeg': '\xff\xd8',
  'image/gif': 'GIF8',
  'image/webp': 'RIFF',
};

let encoding: Tiktoken | undefined;
/** Tests send the same prompts and pages again and again. */
const counts = new Map<string, number>();

export function countText(text: string): number {
  encoding ??= get_encoding('o200k_base');
  if (counts.size > MAX_COUNTS) counts.clear();
  let tokens = 0;
  for (let start = 0; start < text.length; start += SLICE) {
    const slice = text.slice(start, start + SLICE);
    const count = counts.get(slice) ?? encoding.encode_ordinary(slice).length;
    counts.set(slice, count);
    tokens += count;
  }
  return tokens;
}

export const countCall = (name: string, input: string): number => 3 + countText(name + input);

export const countParts = (parts: ChatPart[]): number =>
  parts.reduce(
    (sum, { text = '', image_url: image }) =>
      sum + (image ? countImage(image.url) : countText(text)),
    0,
  );

/** Providers render tools more tersely than JSON; without its scaffolding, JSON comes close. */
export function countTools(tools: unknown): number {
  const json = JSON.stringify(tools);
  return countText(json.replace(/"(type|function|description|properties)":|["{}]/g, ''));
}

/** Refuses an image that no provider would decode. Only a PNG's size is read: others cost least. */
function countImage(url: string): number {
  const [prefix, type = ''] = /^data:([^;]*);base64,/.exec(url) ?? [];
  if (!prefix) return IMAGE.minTokens;
  const size = url.length - prefix.length;
  const head = Buffer.from(url.slice(prefix.length, prefix.length + 32), 'base64');
  const magic = MAGIC[type];
  if (!magic || !head.toString('latin1').startsWith(magic)) {
    throw new Refusal(`Image does not match the provided media type ${type}`, 'invalid_image');
  }
  if (size > IMAGE.maxBytes) {
    throw new Refusal(`image exceeds 5 MB maximum: ${size} bytes > ${IMAGE.maxBytes} bytes`);
  }
  if (type !== 'image/png' || head.length < 24) return IMAGE.minTokens;
  const [width, height] = [head.readUInt32BE(16), head.readUInt32BE(20)];
  if (Math.max(width, height) > IMAGE.maxSide) {
    const limit = `${IMAGE.maxSide} pixels`;
    throw new Refusal(`At least one of the image dimensions exceed max allowed size: ${limit}`);
  }
  return Math.min(Math.max(Math.ceil((width * height) / 750), IMAGE.minTokens), IMAGE.maxTokens);
}
