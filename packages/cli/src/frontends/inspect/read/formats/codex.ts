import { toChatMessages } from '@longhaul/compaction/formats';
import { fieldsOf, textOf, type Fields } from '../../../../base/json.js';
import { plainText } from '../../transcript.js';
import { leftOut } from '../branch.js';
import { contentOf, injected, inRequestOrder, lastModel, ofType } from '../entries.js';
import type { Format } from '../format.js';
import { isResponsesItem } from './responses.js';

/** How Codex wraps what it says in the user's role, such as the environment and AGENTS.md. */
const WRAPPED = /^\s*(?:# AGENTS\.md instructions|<([a-z_]+)[ >].*<\/\1>\s*$)/s;

export const codex: Format = {
  id: 'codex-rollout',
  name: 'Codex rollout',
  isLog: true,
  matches: ({ items }) =>
    items.some(
      ({ type, record_type }) =>
        type === 'response_item' || type === 'session_meta' || record_type === 'state',
    ),
  read({ items: records }) {
    const payloads = (type: string) =>
      ofType(records, type).map(({ payload }) => fieldsOf(payload));
    const events = payloads('event_msg');
    const typed = new Set(
      ofType(events, 'user_message').map(({ message }) => textOf(message).trim()),
    );
    const entriesOf = (items: Fields[]) =>
      toChatMessages('responses', items).map((entry) => {
        const text = entry.role === 'user' ? plainText(entry).trim() : '';
        return WRAPPED.test(text) && !typed.has(text) ? injected(entry.content) : entry;
      });

    const items: Fields[] = [];
    const prompts: number[] = [];
    let undone = 0;
    for (const record of records) {
      // The first versions wrote the items bare.
      const item = fieldsOf(record.payload ?? record);
      if (item.type === 'thread_rolled_back' && Number(item.num_turns) > 0) {
        undone += items.splice(prompts.splice(-Number(item.num_turns))[0] ?? items.length).length;
      }
      if (record.type === 'event_msg' || !isResponsesItem(item)) continue;
      if (item.role === 'user' && !entriesOf([item])[0]?.source) prompts.push(items.length);
      items.push(item);
    }

    const instructions = fieldsOf(payloads('session_meta')[0]?.base_instructions).text;
    const system = instructions ? [{ role: 'system', content: contentOf(instructions) }] : [];
    return {
      messages: inRequestOrder([...system, ...entriesOf(items)]),
      model: lastModel(payloads('turn_context')),
      contextWindow: events
        .map(({ info }) => fieldsOf(info).model_context_window)
        .findLast(Boolean),
      warnings: leftOut(undone),
    };
  },
};
