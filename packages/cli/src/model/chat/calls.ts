import type { ToolCall } from '../../base/messages.js';
import { fieldsOf, isFields, parseJson, textOf, type Fields } from '../json.js';

export interface DraftCall {
  index: unknown;
  id: string;
  name: string;
  arguments: string;
  /** Gemini's thought signature, which must go back with the call. */
  extraContent?: Fields;
}

/** Adds a fragment to the call that it continues, or starts a new call with it. */
export function addFragment(calls: DraftCall[], fragment: Fields): void {
  const { name, arguments: args } = fieldsOf(fragment.function);
  const piece: DraftCall = {
    index: fragment.index ?? undefined,
    id: textOf(fragment.id),
    name: textOf(name),
    arguments: isFields(args) ? JSON.stringify(args) : textOf(args),
    extraContent: isFields(fragment.extra_content) ? fragment.extra_content : undefined,
  };
  const call = continuedBy(piece, calls);
  if (call) {
    call.id ||= piece.id;
    call.name ||= piece.name;
    call.arguments += piece.arguments;
    call.extraContent ??= piece.extraContent;
  } else if (piece.id || piece.name || piece.arguments) {
    calls.push(piece);
  }
}

/** No one sign can be trusted: indexes may be absent or all 0, and ids and names absent or repeated. */
function continuedBy(piece: DraftCall, calls: DraftCall[]): DraftCall | undefined {
  const candidates = calls.filter(
    ({ index }) => piece.index === undefined || index === piece.index,
  );
  const call = candidates.findLast(({ id }) => id !== '' && id === piece.id) ?? candidates.at(-1);
  if (!call || !piece.name || !call.name) return call;
  if (piece.name !== call.name || (piece.id && call.id && piece.id !== call.id)) return undefined;
  const opens = piece.arguments.trimStart().startsWith('{') || (!piece.id && !piece.arguments);
  return opens && isWhole(call) ? undefined : call;
}

export function isWhole(call: DraftCall): boolean {
  return call.name !== '' && parseJson(call.arguments) !== undefined;
}

/** Calls fit for a history: each has a name, arguments, and an id of its own. */
export function finishCalls(calls: DraftCall[]): ToolCall[] {
  const taken = new Set<string>();
  return calls.map((call) => {
    const id =
      call.id && !taken.has(call.id) ? call.id : `call_${Math.random().toString(36).slice(2)}`;
    taken.add(id);
    return {
      id,
      type: 'function',
      function: {
        name: call.name || 'unnamed',
        arguments: call.arguments.trim() ? call.arguments : '{}',
      },
      ...(call.extraContent && { extra_content: call.extraContent }),
    };
  });
}
