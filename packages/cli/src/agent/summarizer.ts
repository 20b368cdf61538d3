import type { Summarize } from '@longhaul/compaction';
import type { Message, ToolDefinition } from '../base/messages.js';
import type { Session } from '../session/session.js';
import type { MeteredModel } from './metered-model.js';

/** Tools are sent though none may be called: without them the cached prefix would not match. */
export function summarizer(model: MeteredModel, session: Session): Summarize {
  return async ({ messages, tools, maxTokens, signal }) => {
    session.enter('compacting');
    const completion = await model.complete({
      // They are made of our own history and definitions.
      messages: messages as Message[],
      tools: tools as ToolDefinition[] | undefined,
      toolChoice: tools && 'none',
      maxTokens,
      signal,
    });
    if (!completion.ok) throw new Error(completion.failure.message);
    const { message, truncated } = completion.reply;
    return { text: message.content, truncated };
  };
}
