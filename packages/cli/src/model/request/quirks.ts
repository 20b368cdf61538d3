/** A way in which a server departs from the common form of the API. */
export type Quirk =
  /** It refuses this field. */
  | `no-${'reasoning_content' | 'reasoning' | 'reasoning_details' | 'thinking' | 'extra_content'}`
  | `no-${'stream_options' | 'tool_choice' | 'output-limit'}`
  /** It calls the output limit `max_completion_tokens`. */
  | 'max-completion-tokens'
  /** It takes tools only with `reasoning_effort: "none"`. */
  | 'tools-without-reasoning'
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
  /** It may answer a prompt that is too long with an empty stream. */
  | 'silent-overflow';

export type Quirks = ReadonlySet<Quirk>;

interface Remedy {
  when: RegExp;
  add?: Quirk[];
  remove?: Quirk;
}

/** What a refusal suggests, the most specific first. */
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

/** The sets of quirks that might get past this refusal, the likeliest first. */
export function remediesFor(refusal: string, quirks: Quirks): Quirks[] {
  return REMEDIES.filter(({ when }) => when.test(refusal)).map(
    ({ add = [], remove }) => new Set([...quirks, ...add].filter((quirk) => quirk !== remove)),
  );
}
