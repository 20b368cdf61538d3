import { toChatMessages } from '@longhaul/compaction/formats';
import { fieldsOf, itemsOf, textOf, type Fields } from '../../../../base/json.js';
import type { Entry } from '../../transcript.js';
import { lastBranch, leftOut } from '../branch.js';
import { between, injected, inRequestOrder, lastModel, ofType } from '../entries.js';
import type { Format } from '../format.js';

/** What Claude Code writes in the user's role. A command of the user's own begins with its message. */
const NO_PROMPT =
  /^\s*(?:<(?:command-name|(?:local-command|bash)-\w+|task-notification|system-reminder|ide_\w+)>|\[Request interrupted)/;

const isMessage = ({ type, message }: Fields) =>
  (type === 'user' || type === 'assistant') && 'content' in fieldsOf(message);
const messageOf = (record: Fields) => fieldsOf(record.message);
const blocksOf = (record: Fields, type: string) => ofType(messageOf(record).content, type);

export const claudeCode: Format = {
  id: 'claude-code',
  name: 'Claude Code log',
  isLog: true,
  matches: ({ items }) => items.some(isMessage),
  read({ items }) {
    // A subagent has a conversation of its own, which is read only from a file of its own.
    const main = items.filter((record) => !record.isSidechain && !record.parent_tool_use_id);
    const records = main.some(isMessage) ? main : items;
    const kept = onLastBranch(records);
    return {
      messages: inRequestOrder(entriesOf(kept)),
      model: lastModel(kept.map(messageOf)),
      warnings: leftOut(records.filter(isMessage).length - kept.length),
    };
  },
};

/** Parallel calls fork the tree too, so a reply brings all its blocks and their results with it. */
function onLastBranch(records: Fields[]): Fields[] {
  const linked = records.slice(0, records.findLastIndex(isMessage) + 1);
  const branch = new Set(
    lastBranch(linked, ({ uuid, parentUuid, logicalParentUuid }) => ({
      id: uuid,
      parent: logicalParentUuid ?? parentUuid,
    })),
  );
  const replies = new Set<unknown>([...branch].flatMap((record) => messageOf(record).id ?? []));
  const [calls, seen] = [new Set<unknown>(), new Set<unknown>()];
  return linked.filter(isMessage).filter((record) => {
    const answers = blocksOf(record, 'tool_result').some((block) => calls.has(block.tool_use_id));
    const belongs = branch.has(record) || replies.has(messageOf(record).id) || answers;
    // A resumed session may write earlier records again.
    if (!belongs || seen.has(record.uuid)) return false;
    if (record.uuid) seen.add(record.uuid);
    for (const { id } of blocksOf(record, 'tool_use')) calls.add(id);
    return true;
  });
}

function entriesOf(records: Fields[]): Entry[] {
  // Each block of a reply is a record of its own.
  const turns = new Map<unknown, Fields[]>();
  const calledAt = new Map<unknown, unknown>();
  for (const record of records) {
    const key = messageOf(record).id ?? record;
    turns.set(key, [...(turns.get(key) ?? []), record]);
    for (const { id } of blocksOf(record, 'tool_use')) calledAt.set(id, record.timestamp);
  }

  return [...turns.values()].flatMap((turn) => {
    const [{ type: role, timestamp, isMeta, isCompactSummary } = {}] = turn;
    const content = turn
      .map((record) => messageOf(record).content)
      .flatMap((blocks) =>
        typeof blocks === 'string' ? [{ type: 'text', text: blocks }] : itemsOf(blocks),
      );
    return toChatMessages('anthropic', [{ role, content }]).map((entry): Entry => {
      if (entry.role === 'tool') {
        return {
          isError: false,
          ...entry,
          durationMs: between(calledAt.get(entry.tool_call_id), timestamp),
        };
      }
      const isTyped = ofType(content, 'text', 'image').some(
        ({ text }) => !NO_PROMPT.test(textOf(text)),
      );
      return role === 'user' && (isMeta || isCompactSummary || !isTyped)
        ? injected(entry.content)
        : entry;
    });
  });
}
