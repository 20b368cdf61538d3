/** The Agent Trajectory Interchange Format, which Harbor and others write. */
import { fieldsOf, itemsOf, textOf, type Fields } from '../../../../base/json.js';
import type { Entry } from '../../transcript.js';
import { callOf, contentOf, injected, lastModel, resultOf } from '../entries.js';
import type { Format } from '../format.js';

export const atif: Format = {
  id: 'atif',
  name: 'ATIF trajectory',
  matches: ({ head, items }) =>
    /^ATIF/i.test(textOf(head.schema_version)) ||
    items.some((step) => 'step_id' in step && step.source),
  read: ({ head, items }) => ({
    messages: items.flatMap(entriesOf),
    tools: fieldsOf(head.agent).tool_definitions,
    model: lastModel([head.agent, ...items], 'model_name'),
  }),
};

function entriesOf(step: Fields, index: number): Entry[] {
  const content = contentOf(step.message);
  const observed = itemsOf(fieldsOf(step.observation).results);
  if (step.source !== 'agent') {
    const said =
      step.source === 'system' && index > 0
        ? injected(content)
        : { role: step.source as string, content };
    return [said, ...observed.map((result) => injected(contentOf(result.content)))];
  }

  const calls = itemsOf(step.tool_calls).map((call) =>
    callOf(call.tool_call_id, call.function_name, call.arguments),
  );
  const named = observed.filter((result) => result.source_call_id);
  const unnamed = observed
    .filter((result) => !result.source_call_id)
    .map((result) => contentOf(result.content));
  // A terminal gives one screen for several calls, and names none of them. It answers the last.
  const open =
    unnamed.length > 0
      ? calls.filter(({ id }) => !named.some((it) => it.source_call_id === id))
      : [];
  const silent = Math.max(0, open.length - unnamed.length);
  return [
    {
      role: 'assistant',
      content,
      tool_calls: calls,
      reasoning_content: textOf(step.reasoning_content),
    },
    ...named.map((result) => resultOf(result.source_call_id, contentOf(result.content))),
    ...open.map(({ id }, place) => resultOf(id, unnamed[place - silent] ?? '')),
    ...unnamed.slice(open.length).map(injected),
  ];
}
