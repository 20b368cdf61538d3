/**
 * Up to 4.5, Claude thinks as a turn opens, and may refuse a tool loop whose first reply has no
 * thinking. A prompt that leaves that reply out therefore ends the turn, and the model opens another.
 */
import type { View } from '../formats/format.js';
import type { Entry } from './transcript.js';

export const opensTurnsByThinking = (model: string): boolean =>
  /claude-([a-z]+-)?(3|4(?![-.][6-9]\b))\b/i.test(model);

const TURN_BREAK: Entry[] = [
  { role: 'assistant', content: 'Pausing here.' },
  { role: 'user', content: '[Automatic, not from the user: go on where you paused.]' },
].map((message) => ({ message, id: undefined, isIntact: false, isSigned: false }));

/** Text that comes with a tool's results opens no turn. */
const opensTurn = (messages: readonly View[], index: number): boolean =>
  messages[index - 1]?.role === 'user' && messages[index - 2]?.role !== 'tool';

/** A break stays ahead of the reply that answered it, so the prompt still grows only at its end. */
export function withTurnBreaks(entries: readonly Entry[], history: readonly View[]): Entry[] {
  const prompt = entries.map(({ message }) => message);
  const openerOf = (id: number) =>
    history.findLast((_, index) => index <= id && opensTurn(history, index));
  const result: Entry[] = [];
  let isDue = false;
  for (const [index, entry] of entries.entries()) {
    if (opensTurn(prompt, index)) {
      isDue = !entry.isSigned && openerOf(entry.id ?? -1)?.signatures !== undefined;
    } else if (isDue && entry.isSigned && prompt[index - 1]?.role !== 'assistant') {
      result.push(...TURN_BREAK);
      isDue = false;
    }
    result.push(entry);
  }
  const isMidTurn = !opensTurn(prompt, prompt.length) && prompt.at(-1)?.role !== 'assistant';
  return isDue && isMidTurn ? [...result, ...TURN_BREAK] : result;
}
