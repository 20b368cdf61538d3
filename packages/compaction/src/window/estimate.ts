/** Two measures that load no vocabulary, for a history that is still far from the trigger. */
import { fullTextOf, mediaBytesOf } from '../history/text.js';
import type { Measure, Tools } from './meter.js';
import { reasoningOf } from './reasoning.js';

const bytesOf = (text: string): number => new TextEncoder().encode(text).length;

/** Measures the tools' JSON, and again only when that has changed. */
function ofTools(measure: (json: string) => number): (tools: Tools) => number {
  let last = { json: '', size: 0 };
  return (tools) => {
    if (!tools?.length) return 0;
    const json = JSON.stringify(tools);
    if (json !== last.json) last = { json, size: measure(json) };
    return last.size;
  };
}

const bytesOfTools = ofTools(bytesOf);

/** Other scripts, emoji and encoded data, for which an estimate would be far out. */
const UNUSUAL = /[\u0370-\u1fff\u2e80-\udbff]|[a-zA-Z\d+/]{64}/;

/**
 * Never under the count: a token is at least a byte, and JSON is longer than the API's framing.
 * It is infinite for a message that has to be counted.
 */
export const upperBound: Measure = {
  message: (message) =>
    mediaBytesOf(message) > 0 || UNUSUAL.test(fullTextOf(message))
      ? Infinity
      : bytesOf(JSON.stringify(message)),
  overhead: (tools) => bytesOfTools(tools) + 64,
};

/** Roughly the pieces that a BPE vocabulary makes one token of. */
const PIECE =
  / ?(?:[A-Z]?[a-z]{1,9}|[A-Z]{1,4})|[._/(-][a-z]{1,7}|\d{1,3}| ?[!-/:-@[-`{-~]{1,3}\n{0,2}|\s{1,16}|[^]/g;

const estimateText = (text: string): number => text.match(PIECE)?.length ?? 0;

/** The API renders tools more tightly than JSON does. */
const estimateTools = ofTools((json) => 12 + Math.round(0.7 * estimateText(json)));

export const estimateReasoning: Measure = {
  message: (message) => reasoningOf(message, estimateText),
  overhead: () => 0,
};

export const estimate: Measure = {
  message: (message) =>
    4 + 4 * (message.tool_calls?.length ?? 0) + estimateText(fullTextOf(message)),
  overhead: (tools) => 3 + estimateTools(tools),
};
