import { toChatMessages } from '@longhaul/compaction/formats';
import { fieldsOf, itemsOf, textOf, type Fields } from '../../../../base/json.js';
import type { Entry } from '../../transcript.js';
import { lastModel } from '../entries.js';
import type { Format } from '../format.js';

const CLASS = /^(human|ai|system|tool|function|chat|generic)(?:Message(?:Chunk)?)?$/i;

export const langChain: Format = {
  id: 'langchain',
  name: 'LangChain messages',
  matches: ({ items }) =>
    items.some((item) => /^(human|ai)$/.test(textOf(unwrap(item).type))) &&
    items.every((item) => 'content' in unwrap(item)),
  read({ items }) {
    const messages = items.map(unwrap);
    const metadata = messages.map((message) => message.response_metadata);
    return {
      messages: messages.flatMap(entriesOf),
      model: lastModel(metadata, 'model_name') ?? lastModel(metadata),
    };
  },
};

/** A message is saved as its constructor's arguments, as `{ type, data }`, or as its own fields. */
function unwrap(item: Fields): Fields {
  const name = textOf(item.lc && Array.isArray(item.id) ? item.id.at(-1) : item.type);
  const type = CLASS.exec(name)?.[1]?.toLowerCase().replace('chat', 'generic') ?? name;
  return { ...fieldsOf(item.kwargs ?? item.data ?? item), type };
}

function entriesOf(message: Fields): Entry[] {
  const calls = [...itemsOf(message.tool_calls), ...itemsOf(message.invalid_tool_calls)];
  // Before messages had calls of their own, OpenAI's were kept as they came.
  const { tool_calls, function_call } = calls.length > 0 ? {} : fieldsOf(message.additional_kwargs);
  const older = {
    name: message.type === 'function' ? message.name : undefined,
    tool_calls,
    function_call,
  };
  return toChatMessages('langchain', [{ ...message, tool_calls: calls }]).map(
    (entry) => ({ ...older, ...entry }) as Entry,
  );
}
