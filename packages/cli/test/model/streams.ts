import { ChatDraft } from '../../src/model/chat/draft.js';
import { readReply } from '../../src/model/stream/read-reply.js';

export const DONE = 'data: [DONE]\n\n';
export const event = (value) => `data: ${JSON.stringify(value)}\n\n`;
export const chunk = (delta, finish = null) =>
  event({ choices: [{ index: 0, delta, finish_reason: finish }] });
export const textStream = (text) => chunk({ content: text }, 'stop') + DONE;
export const readPieces = (pieces) => readReply(pieces, new ChatDraft());
export const read = (...parts) => readPieces([Buffer.from(parts.join(''))]);
export const fragment = (fields, name, args) =>
  chunk({ tool_calls: [{ ...fields, function: { name, arguments: args } }] });
export const callsOf = ({ message }) =>
  (message.tool_calls ?? []).map(({ function: f }) => [f.name, f.arguments]);
export const END = chunk({}, 'tool_calls') + DONE;
