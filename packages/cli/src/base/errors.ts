/** Bad usage or configuration: the message is printed as it is, and the exit code is 2. */
export class UsageError extends Error {}

/** What was asked is not allowed. */
export class Refusal extends Error {}

export function isRefusal(error: unknown): boolean {
  return error instanceof Refusal || (error instanceof Error && isRefusal(error.cause));
}

export function messageOf(error: unknown): string {
  return String((error as Partial<Error> | undefined)?.message ?? error);
}

/** The `ENOENT` of a system error. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** A failure to write in the state folder, with the way out. */
export function stateError(what: string, cause: unknown): Error {
  const remedy = ['ENOSPC', 'EDQUOT'].includes(codeOf(cause) ?? '')
    ? 'Make room on the disk; `longhaul sessions delete` removes old sessions.'
    : 'Set XDG_STATE_HOME to a folder that can be written.';
  return new Error(`Cannot ${what}: ${messageOf(cause)}. ${remedy}`, { cause });
}
