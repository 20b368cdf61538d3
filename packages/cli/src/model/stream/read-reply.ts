import { classifyError } from '../errors/classify.js';
import { CUT, type Fault } from '../errors/fault.js';
import { fieldsOf, itemsOf, parseJson } from '../json.js';
import type { Reply } from '../model.js';
import type { Draft } from '../protocol.js';
import { FrameSplitter, type Frame } from './frames.js';

/**
 * Reads the body of a 200 response, and throws only what the connection throws. `onBytes` hears of
 * each piece, and whether it held events or only a keep-alive.
 */
export async function readReply(
  body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  draft: Draft,
  onBytes?: (hasEvents: boolean) => void,
): Promise<Reply | Fault> {
  const splitter = new FrameSplitter();
  try {
    for await (const bytes of body) {
      const frames = splitter.push(bytes);
      onBytes?.(frames.length > 0);
      const outcome = take(frames, draft);
      if (outcome) return outcome;
    }
  } catch (error) {
    if (!draft.finished) throw error;
  }
  return take(splitter.end(), draft) ?? draft.conclude(false);
}

/** Returns the outcome once a frame settles it. */
function take(frames: Frame[], draft: Draft): Reply | Fault | undefined {
  for (const frame of frames) {
    if (frame.type === 'done') return draft.conclude(true);
    if (frame.type === 'garbled') return draft.finished ? draft.conclude(false) : CUT;
    if (frame.type === 'document') return takeDocument(frame.text, draft);
    const error = frame.type === 'error' ? frame.value : errorIn(frame.value);
    if (error !== undefined) return classifyError(error);
    draft.add(fieldsOf(frame.value));
  }
  return undefined;
}

/** A server may ignore `stream`, report an error under status 200, or not be a model server. */
function takeDocument(text: string, draft: Draft): Reply | Fault {
  const value = parseJson(text);
  if (value === undefined && text.startsWith('{')) return CUT;
  const error = errorIn(value);
  if (error !== undefined) return classifyError(error, 200);
  if (draft.addWhole(fieldsOf(value))) return draft.conclude(true);
  const fault = classifyError(value ?? text, 200);
  return { ...fault, detail: `the answer is not a model's reply: ${fault.detail}` };
}

function errorIn(value: unknown): unknown {
  const chunk = fieldsOf(Array.isArray(value) ? value[0] : value);
  if (chunk.error || chunk.object === 'error') return chunk;
  return [...itemsOf(chunk.choices), fieldsOf(chunk.x_groq)].find(({ error }) => error);
}
