/**
 * The newest models bind a reply's reasoning to the whole prompt before it: the tools, the system
 * prompt and every message. After any change to those, Anthropic refuses that reasoning and OpenAI
 * ignores it. So each reply's prompt is remembered as a digest, and its reasoning is sent for as
 * long as what precedes it has the same one.
 */
import { digestOf } from '../history/digest.js';
import { fullTextOf, mediaBytesOf } from '../history/text.js';
import type { Tool } from '../messages.js';
import type { Entry } from './transcript.js';

export interface Bindings {
  /** By the id of a reply, the digest of the prompt that it answered. */
  prompts: Record<number, string>;
  /** Before this id, a reply that is not in `prompts` has lost its reasoning for good. */
  settled: number;
}

/** These keep reasoning whatever came before it, and some refuse a call that comes without. */
const UNBOUND =
  /claude-([a-z]+-)?[34]\b|gpt-([345]|oss)|\bo\d\b|deepseek|kimi|glm|minimax|qwen|gemini/i;

export const bindsReasoning = (model: string): boolean => !UNBOUND.test(model);

/** What cannot be read is as good as unknown: a server that disagrees then says so. */
export function bindingsFrom(stored: Partial<Bindings> | undefined): Bindings {
  return { prompts: { ...stored?.prompts }, settled: Number(stored?.settled) || 0 };
}

export const isVoid = ({ prompts, settled }: Bindings, id: number): boolean =>
  id < settled && prompts[id] === undefined;

/** Whether this is Anthropic's refusal of reasoning that is bound to another prompt. */
export function refusesReasoning(error: unknown): boolean {
  const { message = error, cause } = (error ?? {}) as Partial<Error>;
  const text = typeof message === 'string' ? message : '';
  return (
    /Invalid `signature` in `(redacted_)?thinking` block/.test(text) ||
    (cause instanceof Error && refusesReasoning(cause.message))
  );
}

/**
 * The replies of a prompt whose reasoning must go, and the bindings once it was sent, with a history
 * of `length` messages.
 */
export function judge(
  entries: readonly Entry[],
  tools: readonly Tool[] | undefined,
  bindings: Bindings,
  length: number,
): { voided: Set<Entry>; next: Bindings } {
  const voided = new Set<Entry>();
  const prompts: Bindings['prompts'] = {};
  let digest = digestOf(JSON.stringify(tools ?? []));
  let isUnedited = true;
  let awaited = bindings.prompts[bindings.settled];

  for (const [place, entry] of entries.entries()) {
    const { message, id = -1, isIntact, isSigned } = entry;
    isUnedited &&= isIntact && id === place;
    let answered = bindings.prompts[id];
    // The first new reply answers the last prompt, even if another message has slipped in before it.
    if (message.role === 'assistant' && id >= bindings.settled)
      [answered, awaited] = [answered ?? awaited, undefined];
    // A reply that was never seen is taken to have answered the history as it stands.
    const isValid: boolean =
      answered === undefined ? isUnedited && id >= bindings.settled : answered === digest;

    const isKept: boolean = isSigned && isValid && isIntact;
    if (isKept) prompts[id] = digest;
    else if (isSigned) voided.add(entry);
    isUnedited &&= isKept || !isSigned;

    const ids = message.tool_calls?.map((call) => call.id) ?? message.tool_call_id;
    const frame = [digest, message.role, isKept, ids, mediaBytesOf(message)].join();
    digest = digestOf(`${frame} ${fullTextOf(message)}`);
  }
  return { voided, next: { prompts: { ...prompts, [length]: digest }, settled: length } };
}
