import type { ModelRequest } from './model.js';

/** A way in which a server or a model departs from the common form of its protocol. */
export type Quirk =
  /** It refuses this field in the history. */
  | `no-${'reasoning_content' | 'reasoning' | 'reasoning_details' | 'thinking' | 'extra_content'}`
  /** It refuses this option. */
  | `no-${'stream_options' | 'tool_choice' | 'output-limit' | 'cache_control' | 'prompt_cache_key'}`
  | `no-${'effort' | 'reasoning-option' | 'reasoning-summary' | 'include' | 'eager_input_streaming'}`
  /** It calls the output limit `max_completion_tokens`. */
  | 'max-completion-tokens'
  /** It takes `prompt_cache_key` on chat completions too. */
  | 'cache-key'
  /** Its output limit is lower than that of most models. */
  | 'short-replies'
  /** It takes no more than 128 tools. */
  | 'few-tools'
  /** It refuses the definition of the tool with this name. */
  | `no-tool:${string}`
  /** It takes tools only with `reasoning_effort: "none"`. */
  | 'tools-without-reasoning'
  /** Its reasoning cannot be switched off. */
  | 'always-reasons'
  | 'effort-up-to-high'
  /** The effort goes in `reasoning`, not in `reasoning_effort`. */
  | 'effort-in-reasoning'
  /** Reasoning is switched on and off by `thinking.type`. */
  | 'thinking-switch'
  /** Reasoning is switched off by a variable of the chat template. */
  | 'template-switch'
  /** Unless asked, it forgets earlier reasoning and holds a call back until that is whole. */
  | 'glm-options'
  /** It takes a number of tokens to think for, in place of a level. */
  | 'thinking-budget'
  /** It thinks after a tool's result only if the call came with thinking. */
  | 'thinking-opens-turn'
  /** It wants its reasoning back even after an edit of the prompt. */
  | 'unbound-reasoning'
  /** For one request: it refuses reasoning that seemed valid, so all that there is becomes void. */
  | 'new-era'
  /** Every message with calls needs `reasoning_content`, if only an empty one. */
  | 'reasoning-with-calls'
  /** Every message with calls needs a thought signature. */
  | 'signed-calls'
  /** Reasoning travels as a `thinking` part of `content`. */
  | 'thinking-in-content'
  /** Call ids are nine letters or digits. */
  | 'short-ids'
  /** Only the assistant may speak before a user message. */
  | 'alternating-roles'
  /** It takes no image; none in a tool's result; not the one with this id. */
  | 'no-images'
  | 'no-images-in-results'
  | `no-image:${string}`
  /** It may answer a prompt that is too long with an empty stream. */
  | 'silent-overflow';

export type Quirks = ReadonlySet<Quirk>;

/** What a refusal suggests. */
export interface Remedy {
  /** Tried on the status, followed by the server's words. */
  when: RegExp;
  add?: Quirk[] | ((request: ModelRequest, refusal: string, quirks: Quirks) => Quirk[]);
  remove?: Quirk;
  /** What the user loses by it, if anything. */
  warning?: string | ((quirks: Quirks) => string);
}

export function withRemedy(
  quirks: Quirks,
  remedy: Remedy,
  request: ModelRequest,
  refusal: string,
): Quirks {
  const { add = [], remove } = remedy;
  const added = Array.isArray(add) ? add : add(request, refusal, quirks);
  return new Set([...quirks, ...added].filter((quirk) => quirk !== remove));
}
