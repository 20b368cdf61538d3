import type { Message, Tool } from '@longhaul/compaction';
import { oneLine } from '../../../base/printable.js';
import { isFields, itemsOf, type Fields } from '../../../base/json.js';
import { Unreadable, type Entry } from '../transcript.js';

type Call = NonNullable<Message['tool_calls']>[number];

const ROLES = ['system', 'developer', 'user', 'assistant', 'tool', 'function'];

/** A part or a field with such a name holds calls or results that would go unseen. */
const FOREIGN_PART = /tool|function/i;
const FOREIGN_FIELD = /^(?:parts|blocks|tool_?(?:call|use|invocation|result)s)$/i;

export const show = (value: unknown) => oneLine(JSON.stringify(value) ?? 'nothing', 40);
const text = (value: unknown) =>
  typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;

/** Checks a message, and mends the liberties that SDKs and local servers take with the format. */
export function readMessage(value: unknown): Entry {
  if (!isFields(value)) throw new Unreadable(`is ${show(value)}, not an object with a "role".`);
  const { role, name, content, tool_calls, tool_call_id, function_call, ...rest } = value;
  if (role === undefined) {
    throw new Unreadable(`has no "role"; its keys are ${show(Object.keys(value))}.`);
  }
  if (typeof role !== 'string' || !ROLES.includes(role)) {
    throw new Unreadable(`has the role ${show(role)}, which is not one of ${ROLES.join(', ')}.`);
  }
  const stray = Object.keys(rest).find(
    (key) => FOREIGN_FIELD.test(key) && itemsOf(rest[key]).length > 0,
  );
  if (stray && !tool_calls && (content == null || /tool/i.test(stray))) throw foreign(`"${stray}"`);

  const message: Entry = { ...rest, role, name: text(name), content: readContent(content) };
  // This is how `sessions export` marks what the user did not write.
  if (role === 'user' && (name === 'nudge' || name === 'swarm')) message.source = name;
  if (role === 'tool' || role === 'function') {
    const id = text(role === 'tool' ? tool_call_id : name) ?? '';
    return { ...message, role: 'tool', tool_call_id: id };
  }
  // Before `tool_calls` there were no ids, and a result named its function.
  const calls = isFields(function_call)
    ? [{ id: function_call.name, function: function_call }]
    : (tool_calls ?? []);
  if (!Array.isArray(calls)) throw new Unreadable('has "tool_calls" that are not a list.');
  if (calls.length === 0) return message;
  if (role !== 'assistant') throw new Unreadable(`has "tool_calls", but its role is "${role}".`);
  return { ...message, tool_calls: calls.map(readCall) };
}

function readContent(content: unknown): Message['content'] {
  if (content == null || typeof content === 'string') return content;
  const isPart = (part: unknown): part is Fields => isFields(part) && typeof part.type === 'string';
  // A tool's result that was saved before it was turned into text.
  if (!Array.isArray(content) || !content.every(isPart)) return JSON.stringify(content);

  return content.map((part) => {
    const type = String(part.type);
    if (FOREIGN_PART.test(type)) throw foreign(`a ${show(type)} part`);
    const { image_url: image } = part;
    const url = isFields(image) ? image.url : image;
    if (image != null && typeof url !== 'string')
      throw new Unreadable('has an image with no "url".');
    return { ...part, type, text: text(part.text), refusal: text(part.refusal) };
  });
}

function readCall(value: unknown, index: number): Call {
  const call = isFields(value) ? value : {};
  const body = call.function ?? call.custom;
  if (!isFields(body) || typeof body.name !== 'string') {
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
  if (!isFields(value)) return false;
  const body = value.function ?? value.custom;
  return isFields(body) && typeof body.name === 'string';
}

const foreign = (what: string) =>
  new Unreadable(
    `has ${what}, which belongs to another format than the rest, or to none that is read.`,
  );
