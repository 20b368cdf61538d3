/** What a program saves of the AI SDK, from version 4 on. It differs from what a provider is sent. */
import { fieldsOf, itemsOf, textOf, type Fields } from '../../../../base/json.js';
import type { Entry } from '../../transcript.js';
import {
  asText,
  callOf,
  contentOf,
  hasPart,
  ofType,
  replyOf,
  resultOf,
  splitSteps,
} from '../entries.js';
import type { Format } from '../format.js';

export const modelMessages: Format = {
  id: 'ai-sdk-messages',
  name: 'AI SDK messages',
  matches: ({ items }) => hasPart(items, /^tool-(call|result)$/),
  read: ({ head, items }) => ({
    messages: [...systemOf(head), ...items.flatMap(fromModelMessage)],
    model: head.model,
  }),
};

export const uiMessages: Format = {
  id: 'ai-sdk-ui-messages',
  name: 'AI SDK UI messages',
  matches: ({ items }) =>
    items.some(
      ({ role, parts, toolInvocations }) => role && (toolInvocations ?? itemsOf(parts)[0]?.type),
    ),
  read: ({ head, items }) => ({
    messages: [...systemOf(head), ...items.flatMap(fromUiMessage)],
    model: head.model,
  }),
};

const systemOf = ({ system }: Fields): Entry[] =>
  system ? [{ role: 'system', content: textOf(system) }] : [];

const callIn = ({ toolCallId, toolName, type, input, args, rawInput }: Fields) =>
  callOf(toolCallId, toolName ?? textOf(type).replace('tool-', ''), input ?? args ?? rawInput);

function fromModelMessage({ role, content }: Fields): Entry[] {
  // The results of a provider's own tools stand in the reply.
  const results = ofType(content, 'tool-result').map(({ toolCallId, output, result, isError }) => {
    const { type, reason, value = reason ?? result ?? output } = fieldsOf(output);
    const failed = isError === true || /^error|denied$/.test(textOf(type));
    return resultOf(
      toolCallId,
      type === 'content' ? contentOf(value) : asText(value),
      failed || undefined,
    );
  });
  if (role === 'tool') return results;
  if (role !== 'assistant') return [{ role: role as string, content: contentOf(content) }];
  return [replyOf(content, ofType(content, 'tool-call').map(callIn)), ...results];
}

function fromUiMessage({ role, parts, content, toolInvocations }: Fields): Entry[] {
  if (role !== 'assistant') return [{ role: role as string, content: contentOf(parts ?? content) }];
  const steps = splitSteps(
    parts ? itemsOf(parts) : partsOfVersion4(content, itemsOf(toolInvocations)),
  );
  return steps.flatMap((step) => {
    const uses = step
      .map((part) => fieldsOf(part.toolInvocation ?? part))
      .filter((it) => it.toolCallId);
    const results = uses
      .filter(({ state }) => /^(output-|result)/.test(textOf(state)))
      .map(({ toolCallId, state, output, result, errorText }) =>
        resultOf(
          toolCallId,
          asText(output ?? result ?? errorText),
          /error|denied/.test(textOf(state)) || undefined,
        ),
      );
    return [replyOf(step, uses.map(callIn)), ...results];
  });
}

/** Before there were parts, a message had its text and a list of calls that knew their steps. */
function partsOfVersion4(text: unknown, uses: Fields[]): Fields[] {
  const calls = uses.flatMap((use, index) => [
    ...(index > 0 && use.step !== uses[index - 1]?.step ? [{ type: 'step-start' }] : []),
    { type: 'tool-invocation', toolInvocation: use },
  ]);
  return [{ type: 'text', text }, ...calls];
}
