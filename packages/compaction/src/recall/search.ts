import { actionsOf, type Action, type Calls } from '../calls/actions.js';
import { fieldsOf, pathOf, type EffectsOf } from '../calls/effects.js';
import { sourceOf } from '../history/sources.js';
import { at, indicesOf, stepsBetween } from '../history/steps.js';
import { fullTextOf, nameOf, oneLine, safeCut } from '../history/text.js';
import type { Message, MessageSource } from '../messages.js';
import { rankTexts } from './ranking.js';

export interface SearchHit {
  /** For `recall`: the message's index in the history. */
  id: number;
  role: string;
  /** Who a user-role message is from. */
  source?: MessageSource;
  /** Where the match starts in the text that `recall` gives. */
  offset: number;
  /** The match and its surroundings, on one line. */
  excerpt: string;
}

export interface SearchOptions {
  /** Only the calls of this tool, and their results. */
  tool?: string;
  /** Only the calls on a file whose path contains this, and their results. */
  path?: string;
  /** As given to the compactor. */
  effectsOf?: EffectsOf;
}

export const RECALL_TOOL_NAME = 'recall';

/**
 * The messages that best match the words of `query`: a phrase first, then by how rare the words that
 * they have are and how close together, then newest first. Case is ignored, and the query is plain
 * text. With a filter and no words, it lists what passes. Uses of the recall tool are left out.
 */
export function searchHistory(
  history: readonly Message[],
  query: string,
  options: SearchOptions = {},
): SearchHit[] {
  if (typeof query !== 'string') throw new TypeError('query must be a string.');
  const hasWords = query.trim() !== '';
  if (!hasWords && !options.tool && !options.path) return [];
  const ids = candidates({ history, effectsOf: options.effectsOf }, query, options).reverse();
  const texts = ids.map((id) => () => searchedText(at(history, id)));
  const matches = hasWords
    ? rankTexts(texts, query)
    : texts.map((_, index) => ({ index, offset: 0 }));

  return matches.map(({ index, offset }) => {
    const id = ids[index] ?? 0;
    const message = at(history, id);
    const source = sourceOf(message);
    const excerpt = excerptOf(searchedText(message), offset);
    return { id, role: message.role, ...(source && { source }), offset, excerpt };
  });
}

function candidates(calls: Calls, query: string, { tool, path }: SearchOptions): number[] {
  const { history } = calls;
  const isWanted = (action: Action): boolean =>
    (!tool || action.name.toLowerCase() === tool.toLowerCase()) &&
    (!path ||
      [...action.reads, ...action.changes, pathOf(action.args)].some(
        (own) => own && isAt(own, path),
      ));

  return stepsBetween(history, 0, history.length).flatMap((step) => {
    const hasRecall = at(history, step.start).tool_calls?.some(
      (call) => nameOf(call) === RECALL_TOOL_NAME,
    );
    if (!tool && !path && !hasRecall) return indicesOf(step);
    const actions = actionsOf(calls, step);
    const recalls = actions.filter(({ name }) => name === RECALL_TOOL_NAME);
    if (tool || path) {
      const wanted = actions.filter((action) => !recalls.includes(action) && isWanted(action));
      // A listing names each call once: by what it wrote, or else by what it got.
      const ids = wanted.flatMap(({ result, changes }) => {
        const both = result ? [step.start, result.id] : [step.start];
        return query.trim() ? both : (both.at(changes.length > 0 ? 0 : -1) ?? []);
      });
      return [...new Set(ids)];
    }
    // The words beside a search say what is looked for, and so would be its best match.
    const isThisSearch = recalls.some(
      ({ args, result }) => !result || fieldsOf(args).query === query,
    );
    return indicesOf(step).filter((id) =>
      id === step.start ? !isThisSearch : !recalls.some(({ result }) => result?.id === id),
    );
  });
}

/** Either path may be the longer: a part of a name, or the absolute form of a relative path. */
const isAt = (own: string, wanted: string): boolean =>
  own.includes(wanted.replace(/^\.\//, '')) || wanted.endsWith(`/${own}`);

/** Calls of the recall tool are blanked, so that offsets stay those of the whole text. */
function searchedText(message: Message): string {
  const recalls = (message.tool_calls ?? []).filter((call) => nameOf(call) === RECALL_TOOL_NAME);
  return recalls.reduce((text, call) => {
    const line = fullTextOf({ role: message.role, tool_calls: [call] });
    return text.replace(line, ' '.repeat(line.length));
  }, fullTextOf(message));
}

function excerptOf(text: string, offset: number): string {
  const start = safeCut(text, Math.max(0, offset - 60));
  return (start > 0 ? '…' : '') + oneLine(text.slice(start), 220);
}
