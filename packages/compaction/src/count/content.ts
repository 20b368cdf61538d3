import type { ContentPart, Message } from '../messages.js';
import { countImage } from './images.js';
import { countTokens } from './tokens.js';

/**
 * Only the provider can tell what a recording or a document costs. These are rough rates, in base64
 * characters a token: ten tokens for a second of MP3, and a thousand for a page of 50 kB.
 */
const AUDIO_CHARACTERS = 2000;
const FILE_CHARACTERS = 64;
const LEAST_FILE_TOKENS = 1000;

interface MediaPart extends ContentPart {
  input_audio?: { data?: string };
  file?: { file_data?: string };
}

export function countContent(content: Message['content'], model: string): number {
  if (content == null) return 0;
  if (typeof content === 'string') return countTokens(content, model);
  const parts: readonly unknown[] = Array.isArray(content) ? content : [content];
  return parts.reduce<number>((sum, part) => sum + countPart(part, model), 0);
}

/** So that a program which counts its messages and also compacts them pays for each text once. */
const counted = new WeakMap<Message, { content: string; model: string; tokens: number }>();

export function countContentOf(message: Message, model: string): number {
  const { content } = message;
  const known = counted.get(message);
  if (known && known.content === content && known.model === model) return known.tokens;
  const tokens = countContent(content, model);
  // Parts can be edited in place, and a frozen message may keep its text on a disk.
  if (typeof content === 'string' && !Object.isFrozen(message)) {
    counted.set(message, { content, model, tokens });
  }
  return tokens;
}

function countPart(part: unknown, model: string): number {
  if (typeof part !== 'object' || part === null) return countTokens(String(part ?? ''), model);
  const { text, refusal, image_url: image, input_audio: audio, file } = part as MediaPart;
  if (typeof text === 'string') return countTokens(text, model);
  if (typeof refusal === 'string') return countTokens(refusal, model);
  if (image) return countImage(typeof image === 'string' ? { url: image } : image, model);
  if (audio) return Math.ceil((audio.data?.length ?? 0) / AUDIO_CHARACTERS);
  if (file)
    return Math.max(LEAST_FILE_TOKENS, Math.ceil((file.file_data?.length ?? 0) / FILE_CHARACTERS));
  return countUnknown(part, model);
}

/** Another provider's kind of part counts as its JSON, and any encoded data in it as an image. */
function countUnknown(part: object, model: string): number {
  let media = 0;
  const json = JSON.stringify(part, (_, value: unknown) => {
    if (typeof value !== 'string' || !/^(data:[^,]{0,200};base64,|[\w+/-]{1000})/.test(value))
      return value;
    media += countImage({ url: value }, model);
    return '';
  });
  return media + countTokens(json, model);
}
