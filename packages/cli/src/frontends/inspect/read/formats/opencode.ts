import { fieldsOf, itemsOf, textOf, type Fields } from '../../../../base/json.js';
import type { Entry } from '../../transcript.js';
import { leftOut } from '../branch.js';
import {
  asText,
  between,
  callOf,
  contentOf,
  injected,
  lastModel,
  ofType,
  replyOf,
  resultOf,
  splitSteps,
} from '../entries.js';
import type { Format } from '../format.js';

export const opencode: Format = {
  id: 'opencode-export',
  name: 'opencode export',
  matches: ({ items }) => items.some(({ info, parts }) => fieldsOf(info).role && parts),
  read({ head, items }) {
    // What was undone stays in the session until the next prompt.
    const { messageID } = fieldsOf(fieldsOf(head.info).revert);
    const undone = items.findIndex(({ info }) => messageID && fieldsOf(info).id === messageID);
    const kept = undone < 0 ? items : items.slice(0, undone);
    return {
      messages: kept.flatMap(entriesOf),
      model: lastModel(
        kept.map(({ info }) => info),
        'modelID',
      ),
      warnings: leftOut(items.length - kept.length),
    };
  },
};

function entriesOf(message: Fields): Entry[] {
  const role = fieldsOf(message.info).role as string;
  // An export may list the parts in any order. Their ids rise with time.
  const parts = itemsOf(message.parts)
    .filter(({ ignored }) => !ignored)
    .sort((a, b) => Number(textOf(a.id) > textOf(b.id)) - Number(textOf(a.id) < textOf(b.id)));
  if (role !== 'assistant') {
    const isTyped = ofType(parts, 'text', 'file').some(({ synthetic }) => !synthetic);
    return [isTyped ? { role, content: contentOf(parts) } : injected(contentOf(parts))];
  }
  return splitSteps(parts).flatMap((step) => {
    const uses = ofType(step, 'tool');
    const calls = uses.map(({ callID, tool, state }) =>
      callOf(callID, tool, fieldsOf(state).input),
    );
    return [replyOf(step, calls), ...uses.flatMap(resultIn)];
  });
}

function resultIn({ callID, state }: Fields): Entry[] {
  const { status, output, error, time, metadata } = fieldsOf(state);
  if (status !== 'completed' && status !== 'error') return [];
  const isError = status === 'error' || Boolean(fieldsOf(metadata).exit);
  const durationMs = between(fieldsOf(time).start, fieldsOf(time).end);
  return [{ ...resultOf(callID, asText(output ?? error), isError), durationMs }];
}
