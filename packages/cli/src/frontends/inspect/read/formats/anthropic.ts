import { toChatMessages, toChatTools } from '@longhaul/compaction/formats';
import { itemsOf } from '../../../../base/json.js';
import { hasPart } from '../entries.js';
import type { Format } from '../format.js';

export const anthropic: Format = {
  id: 'anthropic-messages',
  name: 'Anthropic messages',
  matches: ({ head, items }) =>
    hasPart(items, /tool_use$|^tool_result$/) ||
    itemsOf(head.tools).some((tool) => tool.input_schema) ||
    (Boolean(head.system) && !hasPart(items, /^tool-/)) ||
    items.some(({ content }) => itemsOf(content).some((block) => block.source ?? block.signature)),
  read: ({ head, items }) => ({
    messages: toChatMessages(
      'anthropic',
      head.system ? [{ role: 'system', content: head.system }, ...items] : items,
    ),
    tools: toChatTools('anthropic', itemsOf(head.tools)),
    model: head.model,
  }),
};
