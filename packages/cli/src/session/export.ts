import type { Message } from '../base/messages.js';
import { SessionState } from './state.js';

/**
 * A log's whole conversation as plain OpenAI messages, as if nothing had been compacted.
 * A user-role message that is not the user's is marked by `name`, as `nudge` or `swarm`.
 */
export function* exportMessages(log: string): Generator<object> {
  for (const message of SessionState.read(log).history) yield plain(message);
}

function plain(message: Message): object {
  if (message.role === 'assistant') {
    const { native, ...rest } = message;
    return rest;
  }
  const content = Array.isArray(message.content)
    ? message.content.map((part) =>
        part.type === 'text' ? part : { type: part.type, image_url: part.image_url },
      )
    : message.content;
  if (message.role !== 'user') return { ...message, content };
  const { source, ...rest } = { ...message, content };
  return source === 'nudge' || source === 'swarm' ? { ...rest, name: source } : rest;
}
