import { classifyError } from '../errors/classify.js';
import { CUT, type Fault } from '../errors/fault.js';
import { fieldsOf, itemsOf, parseJson } from '../../base/json.js';
import type { Draft, Reading } from '../protocol.js';
import { FrameSplitter, type Frame } from './frames.js';

/**
 * Reads the body of a 200 response, and throws only what the connection throws. `onBytes` hears of
 * each piece, and whether it brought more of the reply or was only a keep-alive.
 */
export async function readReply(
  body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  draft: Draft,
  onBytes?: (isProgress: boolean) => void,
): Promise<Reading | Fault> {
  const splitter = new FrameSplitter();
  try {
    for await (const bytes of body) {
      const taken = take(splitter.push(bytes), draft);
      if (typeof taken !== 'boolean') return taken;
      onBytes?.(taken);
    }
  } catch (error) {
    if (!draft.finished) throw error;
  }
  const taken = take(splitter.end(), draft);
  return typeof taken === 'boolean' ? draft.conclude(false) : taken;
}

/** The outcome once a frame settles it; until then, whether the frames brought anything. */
function take(frames: Frame[], draft: Draft): Reading | Fault | boolean {
  let isProgress = false;
  for (const frame of frames) {
    if (frame.type === 'done') return draft.conclude(true);
    if (frame.type === 'garbled') return draft.finished ? draft.conclude(false) : CUT;
    if (frame.type === 'document') return takeDocument(frame.text, draft);
    const error = frame.type === 'error' ? frame.value : errorIn(frame.value);
    if (error !== undefined) return classifyError(error);
    isProgress = draft.add(fieldsOf(frame.value)) || isProgress;
    if (draft.closed) return draft.conclude(true);
  }
  return isProgress;
}

/** A server may ignore `stream`, report an error under status 200, or not be a model server. */
function takeDocument(text: string, draft: Draft): Reading | Fault {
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
  if (chunk.error || chunk.object === 'error' || chunk.type === 'error') return chunk;
  return [...itemsOf(chunk.choices), fieldsOf(chunk.x_groq), fieldsOf(chunk.response)].find(
    ({ error }) => error,
  );
}
