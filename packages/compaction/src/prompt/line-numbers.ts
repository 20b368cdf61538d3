import type { Message } from '../messages.js';

const NUMBER = /\n *\d+[→\t]/g;
/** With fewer lines, the note would take what the numbers did. */
const MIN_LINES = 20;

/** A read without the number before each line, which can take a third of its tokens. */
export function withoutLineNumbers(message: Message, id: number): Message {
  const { content } = message;
  const [part, ...others] =
    typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);
  const lines = `\n${part?.text ?? ''}`;
  const numbers = (lines.match(NUMBER) ?? []).map((number) => parseInt(number));
  const [first = 0] = numbers;
  if (!part || numbers.length < MIN_LINES || numbers.some((n, i) => n !== first + i))
    return message;

  const note = `[Lines ${first} to ${numbers.at(-1)}, without their numbers: recall id ${id} has them.]`;
  const text = note + lines.replace(NUMBER, '\n');
  return {
    ...message,
    content: typeof content === 'string' ? text : [{ ...part, text }, ...others],
  };
}
