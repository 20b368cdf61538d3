import { SessionState } from './state.js';

/**
 * A log's whole conversation as plain OpenAI messages, as if nothing had been compacted.
 * A user-role message that is not the user's is marked by `name`, as `nudge` or `swarm`.
 */
export function exportMessages(log: string): object[] {
  return SessionState.read(log).history.map((message) => {
    if (message.role === 'assistant') {
      const { original, ...plain } = message;
      return plain;
    }
    const content = Array.isArray(message.content)
      ? message.content.map((part) =>
          part.type === 'text' ? part : { type: part.type, image_url: part.image_url },
        )
      : message.content;
    if (message.role !== 'user') return { ...message, content };
    const { source, ...plain } = { ...message, content };
    return source === 'nudge' || source === 'swarm' ? { ...plain, name: source } : plain;
  });
}
