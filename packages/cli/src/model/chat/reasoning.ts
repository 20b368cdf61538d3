import { itemsOf, textOf, type Fields } from '../../base/json.js';

/** The fields of an assistant message that keep reasoning, each as its provider wants it back. */
export interface ReasoningFields {
  reasoning_content?: string;
  reasoning?: string;
  /** OpenRouter's blocks, which may be signed or encrypted. */
  reasoning_details?: Fields[];
  /** What Mistral sends as `thinking` parts of `content`, which is only text in a history. */
  thinking?: string;
}

/** Whether it is signed together with all that came before. Gemini's signatures outlast an edit. */
export function isBound({ reasoning_details: details }: ReasoningFields): boolean {
  return itemsOf(details).some(
    ({ signature, data, format }) => (signature || data) && !textOf(format).startsWith('google'),
  );
}

/** Keeps a delta's reasoning, and returns the text of it to show. */
export function addReasoning(kept: ReasoningFields, delta: Fields): string {
  const details = itemsOf(delta.reasoning_details);
  const pieces = {
    reasoning_content: textOf(delta.reasoning_content),
    reasoning: textOf(delta.reasoning),
    thinking: itemsOf(delta.content).map(thinkingIn).join(''),
  };
  for (const field of ['reasoning_content', 'reasoning', 'thinking'] as const) {
    if (pieces[field]) kept[field] = (kept[field] ?? '') + pieces[field];
  }
  // DeepSeek wants this one back even if it is empty.
  if (delta.reasoning_content === '') kept.reasoning_content ??= '';
  for (const detail of details) addDetail((kept.reasoning_details ??= []), detail);

  // Some servers say the same in two fields.
  const shown = pieces.reasoning_content || pieces.reasoning || pieces.thinking;
  return shown || details.map(({ text, summary }) => textOf(text ?? summary)).join('');
}

function thinkingIn({ thinking }: Fields): string {
  return (
    textOf(thinking) ||
    itemsOf(thinking)
      .map(({ text }) => textOf(text))
      .join('')
  );
}

/** A signature covers a whole block, so a block's fragments are joined again. */
function addDetail(blocks: Fields[], fragment: Fields): void {
  const block = blocks.at(-1);
  const continues =
    block &&
    block.type === fragment.type &&
    block.index === fragment.index &&
    fragment.data == null &&
    !(block.signature && fragment.text);
  if (!continues) {
    blocks.push({ ...fragment });
    return;
  }
  for (const [field, value] of Object.entries(fragment)) {
    const joins = typeof value === 'string' && (field === 'text' || field === 'summary');
    block[field] = joins ? textOf(block[field]) + value : value || (block[field] ?? value);
  }
}
