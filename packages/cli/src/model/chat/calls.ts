import { fieldsOf, isFields, textOf, type Fields } from '../../base/json.js';
import type { Listeners } from '../model.js';
import { isWhole, type DraftCall } from '../stream/output.js';

export interface IndexedCall extends DraftCall {
  index: unknown;
}

/** Adds a fragment to the call that it continues, or starts a new call with it. False if it is empty. */
export function addFragment(
  calls: IndexedCall[],
  fragment: Fields,
  { onCallDelta }: Listeners,
): boolean {
  const { name, arguments: args } = fieldsOf(fragment.function);
  const piece: IndexedCall = {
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
  if (piece.arguments)
    onCallDelta?.(calls.indexOf(call ?? piece), (call ?? piece).name, piece.arguments);
  return piece.arguments !== '' || calls.at(-1) === piece;
}

/** No one sign can be trusted: indexes may be absent or all 0, and ids and names absent or repeated. */
function continuedBy(piece: IndexedCall, calls: IndexedCall[]): IndexedCall | undefined {
  const candidates = calls.filter(
    ({ index }) => piece.index === undefined || index === piece.index,
  );
  const call = candidates.findLast(({ id }) => id !== '' && id === piece.id) ?? candidates.at(-1);
  if (!call || !piece.name || !call.name) return call;
  if (piece.name !== call.name || (piece.id && call.id && piece.id !== call.id)) return undefined;
  const opens = piece.arguments.trimStart().startsWith('{') || (!piece.id && !piece.arguments);
  return opens && isWhole(call) ? undefined : call;
}
