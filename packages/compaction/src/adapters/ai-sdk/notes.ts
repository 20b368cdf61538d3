/**
 * The SDK hands a reply's `providerMetadata` back as the `providerOptions` of the same part, in the
 * next step, in `response.messages` and through UI messages. The compactor's state rides there.
 */
import type { JSONValue } from 'ai';
import type { Chunk, Generated, PromptMessage } from '../../formats/ai-sdk-types.js';
import { STATE_KEY, type Note } from '../state-notes.js';

type Metadata = Generated['providerMetadata'];

/** Gives the note for a reply that has parts of these types. */
export type Annotate = (usage: Generated['usage'], types: ReadonlySet<string>) => Note;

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

function noted(metadata: Metadata, note: Note): Metadata {
  if (Object.keys(note).length === 0) return metadata;
  return { ...metadata, [STATE_KEY]: note as Record<string, JSONValue> };
}

/** A call that the provider runs itself does not lead to another step. */
function typeOf(part: Generated['content'][number] | Chunk): string {
  return part.type === 'tool-call' && part.providerExecuted
    ? 'hosted-call'
    : part.type.replace(/-start$/, '');
}

/** Puts the note on the reply's last call or text. */
export function withNote(reply: Generated, annotate: Annotate): Generated {
  const last = reply.content.findLast(
    (part) => part.type === 'tool-call' || (part.type === 'text' && part.text),
  );
  const note = annotate(reply.usage, new Set(reply.content.map(typeOf)));
  const providerMetadata = noted(last?.providerMetadata, note);
  return {
    ...reply,
    content: reply.content.map((part) => (part === last ? { ...part, providerMetadata } : part)),
  };
}

/** Chunks that may overtake the end of a call or a text. */
const UNORDERED = new Set<Chunk['type']>(['raw', 'response-metadata', 'source', 'reasoning-end']);

/** The same for a stream. Usage comes last, so the end of a call or a text waits for the next chunk. */
export function noteWriter(annotate: Annotate): TransformStream<Chunk, Chunk> {
  let held: Extract<Chunk, { type: 'tool-call' | 'text-end' }> | undefined;
  // The metadata of a text's end replaces that of its earlier chunks, so it must carry theirs on.
  const ofText = new Map<string, Metadata>();
  const types = new Set<string>();
  return new TransformStream({
    transform(chunk, controller) {
      types.add(typeOf(chunk));
      if (UNORDERED.has(chunk.type)) return controller.enqueue(chunk);
      if ((chunk.type === 'text-start' || chunk.type === 'text-delta') && chunk.providerMetadata) {
        ofText.set(chunk.id, chunk.providerMetadata);
      }
      if (chunk.type === 'finish') {
        const own =
          held?.providerMetadata ?? (held?.type === 'text-end' ? ofText.get(held.id) : undefined);
        const providerMetadata = noted(own, annotate(chunk.usage, types));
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
