import { toChatMessages, toChatTools } from '@longhaul/compaction/formats';
import { itemsOf, textOf, type Fields } from '../../../../base/json.js';
import { Unreadable } from '../../transcript.js';
import { hasPart } from '../entries.js';
import type { Format } from '../format.js';

export const isResponsesItem = ({ type }: Fields): boolean =>
  /^(message|reasoning|item_reference)$|_call(_output|_result)?$/.test(textOf(type));

export const responses: Format = {
  id: 'openai-responses',
  name: 'OpenAI Responses items',
  matches: ({ head, items }) =>
    Array.isArray(head.input) ||
    hasPart(items, /^(input|output)_text$/) ||
    items.some((item) => /^function_call/.test(textOf(item.type)) && (item.call_id ?? item.callId)),
  read({ head: { instructions, tools, model, previous_response_id }, items }) {
    if (items.some(({ type }) => type === 'item_reference')) {
      throw new Unreadable('refers to an item that only OpenAI has. Save the item itself.');
    }
    const system = instructions ? [{ role: 'system', content: instructions }] : [];
    return {
      messages: toChatMessages('responses', [...system, ...items]),
      tools: toChatTools('responses', itemsOf(tools)),
      model,
      warnings: previous_response_id
        ? ['It goes on from a response that OpenAI has stored, which is not counted.']
        : [],
    };
  },
};
