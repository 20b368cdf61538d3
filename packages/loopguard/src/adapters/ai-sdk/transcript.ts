import type { ModelMessage, ToolCallPart, ToolResultPart } from 'ai';
import type { ToolResult } from '../../call.js';
import { textOf } from '../../detector/fingerprint/serialize.js';
import { isNote, withoutNotes } from '../../note.js';
import { newStep, type PastCall } from '../run.js';

/** One text for a failure, whether it was just thrown or is read from a message of either version. */
export const failureText = (error: unknown): string =>
  textOf(error).replace(/^(?:\w*Error: )+/, '');

/** The calls since the user last spoke that have a result. */
export function pastCalls(messages: readonly ModelMessage[]): PastCall[] {
  const calls = new Map<string, ToolCallPart & { step: number }>();
  const past: PastCall[] = [];
  const spoke = messages.findLastIndex(({ role }) => role === 'user');
  for (const { content } of messages.slice(spoke + 1)) {
    const step = newStep();
    for (const part of typeof content === 'string' ? [] : content) {
      if (part.type === 'tool-call') calls.set(part.toolCallId, { ...part, step });
      if (part.type !== 'tool-result') continue;
      const call = calls.get(part.toolCallId);
      if (call)
        past.push({ tool: call.toolName, args: call.input, step: call.step, ...resultOf(part) });
    }
  }
  return past;
}

/** What the tool itself gave, as far as the message still shows it. */
function resultOf({ output }: ToolResultPart): ToolResult {
  switch (output.type) {
    case 'error-text':
    case 'error-json':
      return { output: failureText(output.value), isError: true };
    case 'execution-denied':
      return { output: `Denied. ${output.reason ?? ''}`, isError: true };
    case 'content':
      return { output: output.value.filter((part) => !('text' in part && isNote(part.text))) };
    case 'text':
      return { output: beforeNote(output.value) };
    default:
      return { output: output.value };
  }
}

/** A note turns data into text. */
function beforeNote(text: string): unknown {
  const own = withoutNotes(text);
  try {
    return own === text ? text : JSON.parse(own);
  } catch {
    return own;
  }
}
