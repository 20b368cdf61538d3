export type PermissionAction = 'allow' | 'ask' | 'deny';

export interface PermissionVerdict {
  action: PermissionAction;
  /** The deciding rule as it was written, or a default's name, such as `default:env-file`. */
  rule: string;
  /** Why, for a person or a model. It quotes the call: escape it before showing it. */
  reason: string;
  /**
   * The rules that together would allow the call, and that "always" would remember. Empty unless
   * the action is `ask`, and also when part of the call cannot be known, which no rule allows.
   */
  patterns: string[];
  /**
   * On a question: a deny rule that the call may break, since it could not be checked against it.
   * Whoever says yes to questions unseen should say no to this one.
   */
  uncheckedDeny?: string;
}

export function verdict(
  action: PermissionAction,
  rule: string,
  reason: string,
  pattern?: string,
): PermissionVerdict {
  return { action, rule, reason, patterns: pattern === undefined ? [] : [pattern] };
}

/** The same verdict, marked if it asks about a call that may break this deny rule. */
export const mayBreak = (rule: string | undefined, found: PermissionVerdict): PermissionVerdict =>
  rule !== undefined && found.action === 'ask' ? { ...found, uncheckedDeny: rule } : found;

const MAX_REASONS = 4;

/** Deny beats ask beats allow. A question speaks for every part that asks, so one answer will do. */
export function strictest(verdicts: readonly PermissionVerdict[]): PermissionVerdict | undefined {
  const denial = verdicts.find(({ action }) => action === 'deny');
  if (denial) return denial;

  const asks = verdicts.filter(({ action }) => action === 'ask');
  if (!asks[0]) return verdicts.find(({ rule }) => !rule.startsWith('default:')) ?? verdicts[0];

  const reasons = [...new Set(asks.map(({ reason }) => reason))];
  const rest = reasons.splice(MAX_REASONS);
  if (rest.length > 0) reasons.push(`(And ${rest.length} more.)`);
  const allowable = asks.every(({ patterns }) => patterns.length > 0);
  return {
    ...asks[0],
    ...asks.find(({ uncheckedDeny }) => uncheckedDeny),
    reason: reasons.join(' '),
    patterns: allowable ? [...new Set(asks.flatMap(({ patterns }) => patterns))] : [],
  };
}

/** Quotes part of a call in a reason, which has to stay a sentence however long the part is. */
export const quote = (text: string): string =>
  `\`${text.length > 200 ? `${text.slice(0, 200)}…` : text}\``;
