import type OpenAI from 'openai';
import { isClaude } from '../catalogue/lookup.js';
import { fieldsOf, type Fields } from '../../base/json.js';
import type { ModelRequest } from '../model.js';
import { CACHE_REMEDIES, withCacheMarkers } from '../prompt/cache.js';
import { EFFORT_REMEDIES, levelFor, outputLimit } from '../prompt/effort.js';
import { IMAGE_REMEDIES, NEWEST_IMAGES, OLDER_IMAGES } from '../prompt/images.js';
import { Prefix, VOID_REASONING } from '../prompt/prefix.js';
import { REFUSED_TOOL, TOO_MANY_TOOLS, wireTools, withUniqueIds } from '../prompt/tools.js';
import type { Dialect, Protocol } from '../protocol.js';
import type { Remedy } from '../quirks.js';
import { ChatDraft } from './draft.js';
import { wireMessages } from './messages.js';

const FORGETS =
  'The server refuses reasoning in the history, so the model does not see its earlier thoughts.';

const REMEDIES: Remedy[] = [
  VOID_REASONING,
  REFUSED_TOOL,
  TOO_MANY_TOOLS,
  ...CACHE_REMEDIES,
  ...IMAGE_REMEDIES,
  { when: /clear_thinking|tool_stream/, remove: 'glm-options' },
  { when: /chat_template_kwargs/, remove: 'template-switch' },
  { when: /max_completion_tokens/, add: ['max-completion-tokens'] },
  { when: /max_completion_tokens/, remove: 'max-completion-tokens' },
  { when: /max_(completion_|output_)?tokens/, add: ['no-output-limit'] },
  { when: /stream_options|include_usage/, add: ['no-stream_options'] },
  { when: /tool.choice/i, add: ['no-tool_choice'] },
  {
    when: /tools.*reasoning_effort|reasoning_effort.*tools/is,
    add: ['tools-without-reasoning'],
    warning:
      'Reasoning is switched off, as this model takes no tools with it on chat completions. Use --api responses to keep it.',
  },
  ...EFFORT_REMEDIES,
  { when: /missing.*thought.?signature/is, add: ['signed-calls'] },
  {
    when: /reasoning_content.*(passed back|missing|required)|missing.*reasoning_content/is,
    add: ['reasoning-with-calls'],
  },
  { when: /reasoning_content/, add: ['no-reasoning_content'], warning: FORGETS },
  { when: /reasoning_details/, add: ['no-reasoning_details'], warning: FORGETS },
  { when: /extra_content/, add: ['no-extra_content'] },
  { when: /\breasoning\b/, add: ['no-reasoning'], warning: FORGETS },
  { when: /(call|use).{0,8}id\b.*(length|too long|pattern)/is, add: ['short-ids'] },
  { when: /must alternate|role .user. after|successive user/i, add: ['alternating-roles'] },
  NEWEST_IMAGES,
  // Many refusals name no field, and another provider's reasoning is then the likeliest cause.
  {
    when: /^(?!413)/,
    add: [
      'no-reasoning_content',
      'no-reasoning',
      'no-reasoning_details',
      'no-thinking',
      'no-extra_content',
    ],
    warning: FORGETS,
  },
  { when: /^4(00|22)/, add: ['no-cache_control'] },
  OLDER_IMAGES,
];

/** OpenAI's chat completions, which nearly every server speaks in some form. */
export const chat: Protocol<OpenAI.ChatCompletionCreateParamsStreaming> = {
  remedies: REMEDIES,
  send: (client, body, signal) => client.chat.completions.create(body, { signal }),
  draft: (_, listeners) => new ChatDraft(listeners),
  toolChoiceMissesCache: needsCacheMarkers,

  write(request, dialect) {
    const { model, extra, quirks } = dialect;
    const { toolChoice, maxTokens, cacheKey } = request;
    const tools = wireTools(request.tools, quirks).map((tool) => ({
      type: 'function',
      function: tool,
    }));
    const body: Fields = {};
    if (!quirks.has('no-stream_options')) body.stream_options = { include_usage: true };
    if (quirks.has('cache-key') && !quirks.has('no-prompt_cache_key'))
      body.prompt_cache_key = cacheKey;
    if (quirks.has('glm-options')) {
      Object.assign(body, {
        tool_stream: true,
        thinking: { type: 'enabled', clear_thinking: false },
      });
    }
    Object.assign(body, extra);
    Object.assign(body, effortFields(request, dialect, body));
    if (tools.length > 0 && quirks.has('tools-without-reasoning')) body.reasoning_effort = 'none';

    if (maxTokens !== undefined && !quirks.has('no-output-limit')) {
      // Servers refuse both names at once, and this limit is what the prompt has left room for.
      body.max_tokens = body.max_completion_tokens = undefined;
      const name = quirks.has('max-completion-tokens') ? 'max_completion_tokens' : 'max_tokens';
      body[name] = outputLimit(request, dialect, mayReason(request, dialect));
    }
    if (tools.length > 0) {
      body.tools = tools;
      if (toolChoice && !quirks.has('no-tool_choice')) body.tool_choice = toolChoice;
    }

    const prefix = new Prefix('chat', dialect, request.messages);
    const isMarked = needsCacheMarkers(dialect);
    prefix.add(tools);
    const history = isClaude(model) ? withUniqueIds(request.messages) : request.messages;
    const wire = wireMessages(history, dialect, prefix, isMarked);
    const messages = isMarked ? withCacheMarkers(wire) : wire;
    return { body: { ...body, model, stream: true, messages }, prefix };
  },
};

function needsCacheMarkers({ model, quirks }: Dialect): boolean {
  return isClaude(model) && !quirks.has('no-cache_control');
}

/** Each provider has a way of its own to say it. What else `body` has in those fields stays. */
function effortFields({ effort }: ModelRequest, dialect: Dialect, body: Fields): Fields {
  const level = levelFor(effort, dialect);
  if (!level) return {};
  const { quirks } = dialect;
  const isOn = level !== 'off';
  const name = isOn ? level : 'none';
  const within = (field: string, values: Fields) => ({
    [field]: { ...fieldsOf(body[field]), ...values },
  });

  if (quirks.has('effort-in-reasoning')) return within('reasoning', { effort: name });
  if (quirks.has('thinking-switch')) {
    const thinking = within('thinking', { type: isOn ? 'enabled' : 'disabled' });
    return { ...thinking, reasoning_effort: isOn ? level : undefined };
  }
  const template =
    quirks.has('template-switch') && within('chat_template_kwargs', { enable_thinking: isOn });
  return { ...template, reasoning_effort: name };
}

/** A model that is in no table shows it by what it has written. */
function mayReason({ effort, messages }: ModelRequest, dialect: Dialect): boolean {
  const level = levelFor(effort, dialect);
  if (level) return level !== 'off';
  const { efforts } = dialect.traits;
  if (efforts) return efforts.length > 0;
  return messages.some((message) =>
    Object.keys(message).some((key) => /^(reasoning|thinking)/.test(key)),
  );
}
