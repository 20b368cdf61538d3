import { fieldsOf, itemsOf, textOf, type Fields } from '../../../../base/json.js';
import type { Saved } from '../format.js';

const typed = (pattern: RegExp) => (item: Fields) => pattern.test(textOf(item.type));

/** Formats that have no reader, each known by one item. Several would pass for one that has. */
const REFUSED: Record<string, (item: Fields, head: Fields) => unknown> = {
  'a Gemini CLI chat': (item, head) =>
    item.type === 'gemini' || (head.projectHash ?? item.projectHash),
  'a list of OpenHands events': (item) =>
    item.source &&
    !('step_id' in item) &&
    (item.action ?? item.observation ?? item.kind) &&
    !(item.role ?? item.type),
  'a Qwen Code log': (item) => item.uuid && fieldsOf(item.message).parts,
  "a list of Gemini's contents": (item) =>
    item.role === 'model' || (item.role && itemsOf(item.parts).some((part) => !part.type)),
  "a list of Bedrock's Converse messages": (item) =>
    itemsOf(item.content).some((part) => part.toolUse ?? part.toolResult),
  'a list of Pydantic AI messages': (item) => itemsOf(item.parts).some((part) => part.part_kind),
  'a SWE-agent trajectory': (_, head) => head.trajectory && head.history,
  'a Cursor transcript': (item) =>
    item.role && !item.type && !('content' in item) && fieldsOf(item.message).content,
  'a Cline or Roo Code task': (item) =>
    (item.ts && (item.say ?? item.ask)) ||
    itemsOf(item.content).some(({ text }) => /^\[\w+ for '.*'\] Result:/.test(textOf(text))),
  'a Copilot CLI session': typed(/^session\.start$/),
  'a Factory Droid session': typed(/^session_start$/),
  'the output of `codex exec --json`, and not its rollout': typed(/^thread\.started$/),
  'a ShareGPT conversation': (item) => item.from && 'value' in item,
};

export function refusedFormat({ head, items }: Saved): string | undefined {
  const samples = items.length > 0 ? items : [{}];
  return Object.entries(REFUSED).find(([, shows]) =>
    samples.some((item) => shows(item, head)),
  )?.[0];
}
