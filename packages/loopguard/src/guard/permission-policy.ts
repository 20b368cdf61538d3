import type { ToolCall } from '../call.js';
import type { PermissionManager, PermissionVerdict } from '../permissions/manager.js';
import type { PermissionAnswer, PermissionRequest } from '../prompt/handler.js';
import { deniedByRule, deniedByUser, unanswered, userSaid } from './messages.js';
import type { Questions } from './questions.js';

export type Permit =
  { action: 'allow' | 'deny'; message: string } | { action: 'stop'; said: string | undefined };

/** What the rules say of a call when nobody answers for it. */
export function byRules({ action, rule, reason, patterns }: PermissionVerdict): Permit {
  if (action === 'allow') return { action, message: '' };
  const message = action === 'deny' ? deniedByRule(rule, reason) : unanswered(reason, patterns);
  return { action: 'deny', message };
}

/** Asks about a call that the rules leave open. Only `allow` and `always` are a yes. */
export function askPermission(
  call: ToolCall,
  permissions: PermissionManager,
  questions: Questions,
  signal?: AbortSignal,
): Promise<Permit> {
  let shown: string[] = [];
  const request = (): PermissionRequest | undefined => {
    const { action, reason, patterns, uncheckedDeny } = permissions.check(call);
    if (action !== 'ask') return undefined;
    shown = [...patterns];
    const { rememberMs } = permissions;
    return {
      kind: 'permission',
      call,
      reason,
      patterns,
      evidence: [],
      ...(patterns.length > 0 && rememberMs < Infinity && { rememberMs }),
      ...(uncheckedDeny && { uncheckedDeny }),
    };
  };
  const settle = (answer?: PermissionAnswer): Permit => {
    if (!answer) return byRules(permissions.check(call));
    const { choice, message, scope } = answer;
    const ms = scope === 'session' ? Infinity : undefined;
    if (choice === 'stop') return { action: 'stop', said: message };
    if (choice === 'always') permissions.remember(shown, 'allow', ms);
    if (choice === 'deny-always') permissions.remember(shown, 'deny', ms);
    return choice === 'allow' || choice === 'always'
      ? { action: 'allow', message: userSaid(message) }
      : { action: 'deny', message: deniedByUser(message) };
  };
  return questions.ask(request, settle, signal);
}
