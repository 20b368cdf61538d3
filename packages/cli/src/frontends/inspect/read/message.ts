import type { Message, Tool } from '@longhaul/compaction';
import { oneLine } from '../../../base/printable.js';
import { Unreadable } from '../transcript.js';

type Call = NonNullable<Message['tool_calls']>[number];
type Fields = Record<string, unknown>;

const ROLES = ['system', 'developer', 'user', 'assistant', 'tool', 'function'];

/** Read as OpenAI messages, these would seem to have no calls at all. */
const FOREIGN_PARTS = new Map([
  ['tool_use', "Anthropic's format"],
  ['tool_result', "Anthropic's format"],
  ['tool-call', "the AI SDK's format"],
  ['tool-result', "the AI SDK's format"],
]);

export const isObject = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const show = (value: unknown) => oneLine(JSON.stringify(value) ?? 'nothing', 40);
const text = (value: unknown) =>
  typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;

/** Checks a message, and mends the liberties that SDKs and local servers take with the format. */
export function readMessage(value: unknown): Message {
  if (!isObject(value)) throw new Unreadable(`is ${show(value)}, not an object with a "role".`);
  const { role, name, content, tool_calls, tool_call_id, function_call, ...rest } = value;
  if (role === undefined) {
    throw new Unreadable(`has no "role"; its keys are ${show(Object.keys(value))}.`);
  }
  if (typeof role !== 'string' || !ROLES.includes(role)) {
    throw new Unreadable(`has the role ${show(role)}, which is not one of ${ROLES.join(', ')}.`);
  }
  if (content == null && 'parts' in rest) throw foreign('"parts"', "Gemini's or a UI's format");

  const message: Message = { ...rest, role, name: text(name), content: readContent(content) };
  if (role === 'tool' || role === 'function') {
    const id = text(role === 'tool' ? tool_call_id : name) ?? '';
    return { ...message, role: 'tool', tool_call_id: id };
  }
  // Before `tool_calls` there were no ids, and a result named its function.
  const calls = isObject(function_call)
    ? [{ id: function_call.name, function: function_call }]
    : (tool_calls ?? []);
  if (!Array.isArray(calls)) throw new Unreadable('has "tool_calls" that are not a list.');
  if (calls.length === 0) return message;
  if (role !== 'assistant') throw new Unreadable(`has "tool_calls", but its role is "${role}".`);
  return { ...message, tool_calls: calls.map(readCall) };
}

function readContent(content: unknown): Message['content'] {
  if (content == null || typeof content === 'string') return content;
  const isPart = (part: unknown): part is Fields => isObject(part) && typeof part.type === 'string';
  // A tool's result that was saved before it was turned into text.
  if (!Array.isArray(content) || !content.every(isPart)) return JSON.stringify(content);

  return content.map((part) => {
    const type = String(part.type);
    const format = FOREIGN_PARTS.get(type);
    if (format) throw foreign(`a "${type}" part`, format);
    const { image_url: image } = part;
    const url = isObject(image) ? image.url : image;
    if (image != null && typeof url !== 'string')
      throw new Unreadable('has an image with no "url".');
    return { ...part, type, text: text(part.text), refusal: text(part.refusal) };
  });
}

function readCall(value: unknown, index: number): Call {
  const call = isObject(value) ? value : {};
  const body = call.function ?? call.custom;
  if (!isObject(body) || typeof body.name !== 'string') {
    throw new Unreadable(`has no "function" with a "name" in its call ${index + 1}.`);
  }
  const args = body.arguments ?? body.input ?? {};
  return {
    id: text(call.id) ?? '',
    type: 'function',
    function: {
      name: body.name,
      arguments: typeof args === 'string' ? args : JSON.stringify(args),
    },
  };
}

export function isTool(value: unknown): value is Tool {
  if (!isObject(value)) return false;
  const body = value.function ?? value.custom;
  return isObject(body) && typeof body.name === 'string';
}

const foreign = (what: string, format: string) =>
  new Unreadable(`has ${what}, as in ${format}. Convert it to OpenAI chat messages first.`);
