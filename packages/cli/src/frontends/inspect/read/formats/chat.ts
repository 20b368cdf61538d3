import { itemsOf } from '../../../../base/json.js';
import type { Entry } from '../../transcript.js';
import type { Format, Saved } from '../format.js';

/** Calls in this form settle the matter, whatever else a message has borrowed from other formats. */
const hasChatCalls = ({ items }: Saved): boolean =>
  items.some((item) => item.role && (itemsOf(item.tool_calls).length > 0 || item.function_call));

/** All other formats are read into this one, so it needs no translation. */
export const chat: Format = {
  id: 'openai-chat',
  name: 'OpenAI chat messages',
  matches: hasChatCalls,
  read: ({ head, items }) => ({
    messages: items as unknown as Entry[],
    tools:
      head.tools ?? itemsOf(head.functions).map((body) => ({ type: 'function', function: body })),
    model: head.model,
  }),
};
