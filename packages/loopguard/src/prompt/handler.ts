import type { ToolCall } from '../call.js';

/** A question for a person: may this call run, or may this loop go on? */
export interface PermissionRequest {
  kind: 'permission' | 'loop';
  call: ToolCall;
  /** Why the question is asked. It quotes the model's text: escape it before showing it. */
  reason: string;
  /** The rules that `always` or `deny-always` would remember. If empty, offer neither. */
  patterns: string[];
  /** How long those would be remembered, unless the answer is for the session. Absent if for good. */
  rememberMs?: number;
  /** A deny rule that the call could not be checked against. Do not say yes to it unseen. */
  uncheckedDeny?: string;
  /** What the detector saw, for a loop. */
  evidence: string[];
}

export interface PermissionAnswer {
  /**
   * `allow` and `deny` settle this call; `always` and `deny-always` also remember the request's
   * patterns; `continue` runs the call and asks no more about this loop; `stop` ends the run.
   */
  choice: 'allow' | 'always' | 'deny' | 'deny-always' | 'continue' | 'stop';
  /** With `always` or `deny-always`: the answer does not expire, and lasts as long as the state. */
  scope?: 'session';
  /** For the model: why not, or what to do instead. */
  message?: string;
}

/** Puts a request to a person. It should settle soon after `signal` aborts; a throw is a denial. */
export interface PermissionPromptHandler {
  prompt(request: PermissionRequest, options?: { signal?: AbortSignal }): Promise<PermissionAnswer>;
}
