import { imageSize, type Size } from './image-size.js';
import { profileOf } from './models.js';

/** OpenAI bills an image by 512-pixel tiles or by 32-pixel patches, depending on the model. */
type Tariff = { base: number; perTile: number } | { perPatch: number };

const USUAL: Tariff = { base: 85, perTile: 170 };
const TARIFFS: readonly [RegExp, Tariff][] = [
  [/^gpt-4o-mini/, { base: 2833, perTile: 5667 }],
  [/^gpt-4\.1-mini/, { perPatch: 1.62 }],
  [/^gpt-(4\.1|5)-nano/, { perPatch: 2.46 }],
  [/^o4-mini/, { perPatch: 1.72 }],
  [/^gpt-(5-mini|5\.[2-9]|[6-9])/, { perPatch: 1.2 }],
  [/^gpt-5/, { base: 70, perTile: 140 }],
  [/^o[13]/, { base: 75, perTile: 150 }],
];

const MAX_PATCHES = 1536;

/** The dearest size under both tariffs. It stands in for one that cannot be read, as behind a link. */
const DEAREST: Size = { width: 2048, height: 768 };

export function countImage(image: { url?: string; detail?: string }, model: string): number {
  const { name } = profileOf(model);
  const tariff = TARIFFS.find(([pattern]) => pattern.test(name))?.[1] ?? USUAL;
  if ('base' in tariff && image.detail === 'low') return tariff.base;
  const size = imageSize(image.url ?? '') ?? DEAREST;
  if ('base' in tariff) return tariff.base + tariff.perTile * tiles(size);
  return Math.ceil(tariff.perPatch * patches(size));
}

/** The image shrinks until its long side is at most 2,048 and its short side at most 768. */
function tiles({ width, height }: Size): number {
  const scale = Math.min(1, 2048 / Math.max(width, height), 768 / Math.min(width, height));
  return cover(width * scale, 512) * cover(height * scale, 512);
}

/** The image shrinks to the area of the most patches, and then until one side is whole patches. */
function patches({ width, height }: Size): number {
  const unscaled = cover(width, 32) * cover(height, 32);
  if (unscaled <= MAX_PATCHES) return unscaled;
  const toArea = Math.sqrt((MAX_PATCHES * 32 * 32) / (width * height));
  const toWhole = (side: number) => (Math.max(1, Math.floor((side * toArea) / 32)) * 32) / side;
  const scale = Math.min(toWhole(width), toWhole(height));
  return Math.min(MAX_PATCHES, cover(width * scale, 32) * cover(height * scale, 32));
}

function cover(pixels: number, cell: number): number {
  return Math.max(1, Math.ceil(Math.round(pixels) / cell));
}
