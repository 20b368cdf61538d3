import type { Message } from '../messages.js';
import { SessionState } from './state.js';

/** A log's whole conversation as plain OpenAI messages, as if nothing had been compacted. */
export function exportMessages(log: string): Message[] {
  return SessionState.read(log).history.map((message) =>
    message.role === 'user' ? { role: 'user', content: message.content } : message,
  );
}
