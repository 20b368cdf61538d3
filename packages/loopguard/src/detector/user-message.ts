const FILLER = /\b(?:please|pls|ok|okay|just|now|and|then|thanks)\b|[\s\p{P}]+/giu;
const GO_ON =
  /^(?:(?:continue|proceed|resume|keepgoing|keepworking|carryon|goon|goahead)(?:working)?(?:(?:with|on)?(?:the|your)task)?|继续|続けて)?$/i;
const TIMES = /\b(\d{1,3}) (?:more )?times\b/i;

/** In a longer message, "20 times" is more likely part of a bug report than an order. */
const SHORT = 400;
const MAX_REQUESTED = 100;

/** Whether a message only tells the agent to go on, which gives it nothing new to go on with. */
export const isBareContinue = (text: string): boolean =>
  text.length < SHORT && GO_ON.test(text.replace(FILLER, ''));

/** The number in a request such as "run it 10 times", or 0. */
export function requestedRepeats(text: string): number {
  const times = text.length < SHORT ? Number(TIMES.exec(text)?.[1] ?? 0) : 0;
  return Math.min(times, MAX_REQUESTED);
}
