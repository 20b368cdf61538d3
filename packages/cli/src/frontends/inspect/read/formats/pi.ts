import { fieldsOf, textOf, type Fields } from '../../../../base/json.js';
import type { Entry } from '../../transcript.js';
import { lastBranch, leftOut } from '../branch.js';
import {
  between,
  callOf,
  contentOf,
  injected,
  lastModel,
  ofType,
  replyOf,
  resultOf,
} from '../entries.js';
import type { Format } from '../format.js';

/** `--mode json` also prints each message as it grows, and again at the end of its turn. */
const ECHO = /^(?:message_start|message_update|turn_end)$/;
const messagesIn = (records: Fields[]) =>
  records.filter(({ type, message }) => fieldsOf(message).role && !ECHO.test(textOf(type)));

export const pi: Format = {
  id: 'pi-session',
  name: 'pi session',
  isLog: true,
  matches: ({ items }) =>
    items[0]?.type === 'session' ||
    messagesIn(items).some(({ message }) => fieldsOf(message).role === 'toolResult'),
  read({ items }) {
    const branch = lastBranch(items, ({ id, parentId }) => ({ id, parent: parentId }));
    return {
      messages: branch.flatMap((record, index) => entriesOf(record, branch[index - 1])),
      model: lastModel(branch.map(({ message }) => message)),
      warnings: leftOut(messagesIn(items).length - messagesIn(branch).length),
    };
  },
};

function entriesOf(record: Fields, before?: Fields): Entry[] {
  if (record.type === 'branch_summary' || record.type === 'custom_message') {
    return [injected(contentOf(record.summary ?? record.content))];
  }
  if (messagesIn([record]).length === 0) return [];
  const { role, content, toolCallId, isError, command, output, excludeFromContext } = fieldsOf(
    record.message,
  );
  switch (role) {
    case 'user':
      return [{ role, content: contentOf(content) }];
    case 'assistant':
      return [
        replyOf(
          content,
          ofType(content, 'toolCall').map((call) => callOf(call.id, call.name, call.arguments)),
        ),
      ];
    case 'toolResult':
      return [
        {
          ...resultOf(toolCallId, contentOf(content), isError === true),
          durationMs: between(before?.timestamp, record.timestamp),
        },
      ];
    case 'bashExecution':
      return excludeFromContext ? [] : [injected(`${textOf(command)}\n${textOf(output)}`)];
    default:
      return [injected(contentOf(content))];
  }
}
