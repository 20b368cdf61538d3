/** Why one attempt failed. The client decides whether it becomes a retry or a `Failure`. */
export interface Fault {
  cause:
    | 'overflow'
    | 'auth'
    | 'quota'
    | 'rejected'
    | 'rate-limit'
    /** One request is larger than the whole allowance of a minute, so waiting cannot help. */
    | 'over-allowance'
    /** The server threw away a call that the model got wrong; another sample may do better. */
    | 'bad-call'
    /** Status 200 and not one event. */
    | 'empty'
    | 'transient';
  /** What went wrong, in the server's words where it gave any. */
  detail: string;
  status?: number;
  body?: unknown;
  /** The wait that the server asked for. */
  retryAfterMs?: number;
}

export function isFault(outcome: object): outcome is Fault {
  return 'cause' in outcome;
}
