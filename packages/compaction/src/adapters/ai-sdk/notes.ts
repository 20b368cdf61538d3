/**
 * The SDK hands a reply's `providerMetadata` back as the `providerOptions` of the same part, in the
 * next step, in `response.messages` and through UI messages. The compactor's state rides there.
 */
import type { JSONValue } from 'ai';
import { STATE_KEY, type Turn } from '../turn.js';
import type { Chunk, Generated, PromptMessage } from './types.js';

type Metadata = Generated['providerMetadata'];

/** The notes, oldest first, and the prompt without them: they are not for the provider. */
export function takeNotes(prompt: readonly PromptMessage[]): {
  notes: unknown[];
  prompt: PromptMessage[];
} {
  const notes: unknown[] = [];
  const bare = prompt.map((message) => {
    if (typeof message.content === 'string') return message;
    const content = message.content.map((part) => {
      if (!part.providerOptions?.[STATE_KEY]) return part;
      const { [STATE_KEY]: note, ...others } = part.providerOptions;
      if (message.role === 'assistant') notes.push(note);
      return { ...part, providerOptions: Object.keys(others).length > 0 ? others : undefined };
    });
    return { ...message, content } as PromptMessage;
  });
  return { notes, prompt: bare };
}

function noted(metadata: Metadata, turn: Turn, usage: Generated['usage']): Metadata {
  const note: Record<string, JSONValue> = { ...turn.finish(usage.inputTokens.total) };
  return { ...metadata, [STATE_KEY]: note };
}

/** Puts the note on the reply's last call or text. */
export function withNote(reply: Generated, turn: Turn): Generated {
  const last = reply.content.findLast(
    (part) => part.type === 'tool-call' || (part.type === 'text' && part.text),
  );
  const providerMetadata = noted(last?.providerMetadata, turn, reply.usage);
  return {
    ...reply,
    content: reply.content.map((part) => (part === last ? { ...part, providerMetadata } : part)),
  };
}

/** Chunks that may overtake the end of a call or a text. */
const UNORDERED = new Set<Chunk['type']>(['raw', 'response-metadata', 'source', 'reasoning-end']);

/** The same for a stream. Usage comes last, so the end of a call or a text waits for the next chunk. */
export function noteWriter(turn: Turn): TransformStream<Chunk, Chunk> {
  let held: Extract<Chunk, { type: 'tool-call' | 'text-end' }> | undefined;
  // The metadata of a text's end replaces that of its earlier chunks, so it must carry theirs on.
  const ofText = new Map<string, Metadata>();
  return new TransformStream({
    transform(chunk, controller) {
      if (UNORDERED.has(chunk.type)) return controller.enqueue(chunk);
      if ((chunk.type === 'text-start' || chunk.type === 'text-delta') && chunk.providerMetadata) {
        ofText.set(chunk.id, chunk.providerMetadata);
      }
      if (chunk.type === 'finish') {
        const own =
          held?.providerMetadata ?? (held?.type === 'text-end' ? ofText.get(held.id) : undefined);
        const providerMetadata = noted(own, turn, chunk.usage);
        held &&= { ...held, providerMetadata };
      }
      if (held) controller.enqueue(held);
      held = chunk.type === 'tool-call' || chunk.type === 'text-end' ? chunk : undefined;
      if (!held) controller.enqueue(chunk);
    },
    flush(controller) {
      if (held) controller.enqueue(held);
    },
  });
}
