import { toChatMessages } from '@longhaul/compaction/formats';
import { fieldsOf, itemsOf, textOf, type Fields } from '../../../../base/json.js';
import { plainText, type Entry } from '../../transcript.js';
import { callOf, contentOf, injected, resultOf } from '../entries.js';
import type { Format } from '../format.js';

/** The ways in which its configs have a model write a command in its text. */
const COMMAND =
  /```(?:bash|mswea_bash_command)[ \t]*\n(.*?)\n```|<(bash_code|mswea_bash_command)>(.*?)<\/\2>/gs;
const RETURN_CODE = /^\s*(?:<returncode>|\{\s*"returncode": ?)(-?\d+)/;

const textIn = ({ content }: Fields) => plainText({ content: contentOf(content) });

export const miniSweAgent: Format = {
  id: 'mini-swe-agent',
  name: 'mini-swe-agent trajectory',
  matches: ({ head, items }) =>
    textOf(head.trajectory_format).startsWith('mini-swe-agent') ||
    items.some(
      (item) => item.role === 'exit' || (item.role === 'user' && RETURN_CODE.test(textIn(item))),
    ),
  read({ head, items }) {
    const messages: Entry[] = [];
    let hasReplied = false;
    for (const [index, { extra, ...item }] of items.entries()) {
      const [open] = messages.at(-1)?.tool_calls ?? [];
      if (item.role === 'assistant') messages.push(replyOf(item, `step-${index}`));
      // With the Responses API, a whole response stands for the reply.
      else if (!item.role)
        messages.push(...toChatMessages('responses', item.type ? [item] : itemsOf(item.output)));
      else if (item.role === 'tool' || open) messages.push(answerOf(item, open?.id));
      else if (hasReplied) messages.push(...(item.role === 'exit' ? [] : [injected(textIn(item))]));
      else messages.push(item as unknown as Entry);
      hasReplied ||= messages.at(-1)?.role === 'assistant';
    }
    return { messages, model: fieldsOf(fieldsOf(fieldsOf(head.info).config).model).model_name };
  },
};

/** Text with no command, or with several, runs nothing. */
function replyOf(message: Fields, id: string): Entry {
  const text = textIn(message);
  const [match, another] = text.matchAll(COMMAND);
  if (itemsOf(message.tool_calls).length > 0 || !match || another)
    return message as unknown as Entry;
  const command = (match[1] ?? match[3] ?? '').trim();
  return {
    role: 'assistant',
    content: text.replace(match[0], ''),
    tool_calls: [callOf(id, 'bash', { command })],
  };
}

function answerOf(message: Fields, openCall?: string): Entry {
  const text = textIn(message);
  const code = RETURN_CODE.exec(text)?.[1];
  return resultOf(
    message.tool_call_id ?? openCall,
    text,
    code === undefined ? undefined : code !== '0',
  );
}
