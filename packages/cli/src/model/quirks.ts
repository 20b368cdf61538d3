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

/** What a refusal in these words suggests. */
export interface Remedy {
  when: RegExp;
  add?: Quirk[];
  remove?: Quirk;
}

/** The sets of quirks that might get past this refusal, in the order of the remedies. */
export function remediesFor(
  refusal: string,
  quirks: Quirks,
  remedies: readonly Remedy[],
): Quirks[] {
  return remedies
    .filter(({ when }) => when.test(refusal))
    .map(
      ({ add = [], remove }) => new Set([...quirks, ...add].filter((quirk) => quirk !== remove)),
    );
}
