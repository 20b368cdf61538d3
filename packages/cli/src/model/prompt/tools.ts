// Tool definitions and calls, in the forms that every server takes. One that a server refuses would
// make it refuse every request of the session.
import { createHash } from 'node:crypto';
import { isFields, parseJson, wellFormedJson } from '../../base/json.js';
import type { Message, ToolCall, ToolDefinition } from '../../base/messages.js';
import type { Quirks, Remedy } from '../quirks.js';
import { plainSchema } from './schema.js';

const FEW_TOOLS = 128;

export const TOO_MANY_TOOLS: Remedy = {
  when: /tools.*(too long|maximum|at most).*\b128\b/is,
  add: ['few-tools'],
  warning: `The server takes only ${FEW_TOOLS} tools, so the last ones are not offered.`,
};

/** A refusal names the tool, or its place in the list. Longhaul's own tools are never given up. */
export const REFUSED_TOOL: Remedy = {
  when: /schema|parameters/i,
  add({ tools }, refusal, quirks) {
    const names = wireTools(tools, quirks).map(({ name }) => name);
    const place = /(?:function_?declarations|tools(?!\S*declarations))[.[](\d+)/i.exec(
      refusal,
    )?.[1];
    const name =
      refusal.split(/[^\w-]/).find((it) => names.includes(it) && isForeign(it)) ??
      names[Number(place)];
    return name && isForeign(name) ? [`no-tool:${name}`] : [];
  },
  warning(quirks) {
    const name = [...quirks].at(-1)?.replace('no-tool:', '');
    return `The server refuses the definition of ${name}, so that tool is left out.`;
  },
};

const isForeign = (name: string) => name.startsWith('mcp__');

/** Every step sends all definitions and calls again, so each is worked out once. */
function once<Given extends object, Wire>(write: (given: Given) => Wire) {
  const written = new WeakMap<Given, Wire>();
  return (given: Given): Wire => {
    const wire = written.get(given) ?? write(given);
    written.set(given, wire);
    return wire;
  };
}

export function wireTools(tools: readonly ToolDefinition[] = [], quirks: Quirks) {
  return tools
    .filter(({ function: { name } }) => !quirks.has(`no-tool:${name}`))
    .slice(0, quirks.has('few-tools') ? FEW_TOOLS : undefined)
    .map(({ function: tool }) => ({ ...tool, parameters: wireSchema(tool.parameters) }));
}

const wireSchema = once(plainSchema);

/** A name of the usual letters, and arguments that are a JSON object. */
export const wireFunction = once(({ name, arguments: text }: ToolCall['function']) => {
  const parsed = parseJson(text);
  const input = isFields(parsed) ? parsed : { invalid_json: text };
  const isFit = input === parsed && !/\\ud[89a-f]/i.test(text);
  return {
    name: name.replace(/[^\w-]/g, '_').slice(0, 64),
    arguments: isFit ? text : wellFormedJson(JSON.stringify(input)),
  };
});

/** An id of another form becomes a hash, so that it is the same in every request and the cache holds. */
export function wireId(id: string, form = /^[\w-]{1,64}$/): string {
  return form.test(id) ? id : createHash('sha256').update(id).digest('hex').slice(0, 9);
}

/** Some servers give the same id in every reply, where others want each once in a conversation. */
export function withUniqueIds(messages: readonly Message[]): Message[] {
  const uses = new Map<string, number>();
  const latest = (id: string) => ((uses.get(id) ?? 0) > 1 ? `${id}-use-${uses.get(id)}` : id);
  return messages.map((message) => {
    if (message.role === 'tool') return { ...message, tool_call_id: latest(message.tool_call_id) };
    if (message.role !== 'assistant' || !message.tool_calls) return message;
    for (const { id } of message.tool_calls) uses.set(id, (uses.get(id) ?? 0) + 1);
    const calls = message.tool_calls.map((call) => ({ ...call, id: latest(call.id) }));
    return { ...message, tool_calls: calls };
  });
}
