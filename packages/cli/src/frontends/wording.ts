// What the text output and the report say alike.
import type { EndReason, Usage } from '@longhaul/core';
import { pathsInPatch } from '../workspace/editing/patch.js';

const ENDINGS: Record<EndReason, string> = {
  done: 'Done',
  error: 'Failed',
  loop: 'Stopped in a loop',
  limit: 'Stopped at a limit',
  idle: 'Stopped making progress',
  blocked: 'Blocked',
  interrupted: 'Interrupted',
};

export const endingName = (reason: EndReason) => ENDINGS[reason];

/** " (80% cached)", or nothing. */
export const cachedShare = ({ cachedTokens, inputTokens }: Usage) =>
  cachedTokens > 0 ? ` (${Math.round((100 * cachedTokens) / inputTokens)}% cached)` : '';

/** The argument that says most about a call. */
export function subjectOf(args: unknown): string {
  const fields = Object(args) as Record<string, unknown>;
  const { command, pattern, path, reason, plan, input, action, id } = fields;
  const patched = typeof input === 'string' ? pathsInPatch(input) : [];
  if (patched.length > 0) return patched.join(', ');
  if (typeof action === 'string' && typeof id === 'number') return `${action} ${id}`;
  const subject = command ?? pattern ?? path ?? reason ?? (plan ? '' : args);
  return typeof subject === 'string' ? subject : JSON.stringify(subject);
}
