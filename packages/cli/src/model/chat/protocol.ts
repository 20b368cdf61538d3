import type OpenAI from 'openai';
import type { Fields } from '../json.js';
import type { Protocol } from '../protocol.js';
import type { Remedy } from '../quirks.js';
import { ChatDraft } from './draft.js';
import { wireMessages } from './messages.js';

const REMEDIES: Remedy[] = [
  { when: /max_completion_tokens/, add: ['max-completion-tokens'] },
  { when: /max_completion_tokens/, remove: 'max-completion-tokens' },
  { when: /max_(completion_|output_)?tokens/, add: ['no-output-limit'] },
  { when: /stream_options|include_usage/, add: ['no-stream_options'] },
  { when: /tool.choice/i, add: ['no-tool_choice'] },
  { when: /tools.*reasoning_effort|reasoning_effort.*tools/is, add: ['tools-without-reasoning'] },
  { when: /missing.*thought.?signature/is, add: ['signed-calls'] },
  {
    when: /reasoning_content.*(passed back|missing|required)|missing.*reasoning_content/is,
    add: ['reasoning-with-calls'],
  },
  { when: /reasoning_content/, add: ['no-reasoning_content'] },
  { when: /reasoning_details/, add: ['no-reasoning_details'] },
  { when: /extra_content/, add: ['no-extra_content'] },
  { when: /\breasoning\b/, add: ['no-reasoning'] },
  { when: /(call|use).{0,8}id\b.*(length|too long|pattern)/is, add: ['short-ids'] },
  { when: /must alternate|role .user. after|successive user/i, add: ['alternating-roles'] },
  // Many refusals name no field, and another provider's reasoning is then the likeliest cause.
  {
    when: /^/,
    add: [
      'no-reasoning_content',
      'no-reasoning',
      'no-reasoning_details',
      'no-thinking',
      'no-extra_content',
    ],
  },
];

/** OpenAI's chat completions, which nearly every server speaks in some form. */
export const chat: Protocol<OpenAI.ChatCompletionCreateParamsStreaming> = {
  remedies: REMEDIES,
  send: (client, body, signal) => client.chat.completions.create(body, { signal }),
  draft: (onDelta) => new ChatDraft(onDelta),

  write({ messages, tools = [], toolChoice, maxTokens }, { model, extra, quirks }) {
    const body: Fields = {};
    if (!quirks.has('no-stream_options')) body.stream_options = { include_usage: true };
    if (tools.length > 0 && quirks.has('tools-without-reasoning')) body.reasoning_effort = 'none';
    Object.assign(body, extra);

    if (maxTokens !== undefined && !quirks.has('no-output-limit')) {
      // Servers refuse both names at once, and this limit is what the prompt has left room for.
      body.max_tokens = body.max_completion_tokens = undefined;
      body[quirks.has('max-completion-tokens') ? 'max_completion_tokens' : 'max_tokens'] =
        maxTokens;
    }
    if (tools.length > 0) {
      body.tools = tools;
      if (toolChoice && !quirks.has('no-tool_choice')) body.tool_choice = toolChoice;
    }
    return { ...body, model, stream: true, messages: wireMessages(messages, quirks) };
  },
};
