import type OpenAI from 'openai';
import type { Fault } from './errors/fault.js';
import type { Fields } from './json.js';
import type { ModelRequest, Reply } from './model.js';
import type { Quirks, Remedy } from './quirks.js';

/** One wire format. It only translates: retries, timeouts and errors are the same for all. */
export interface Protocol<Body extends object = object> {
  write(request: ModelRequest, dialect: Dialect): Body;
  send(client: OpenAI, body: Body, signal: AbortSignal): { asResponse(): Promise<Response> };
  draft(onDelta: ModelRequest['onDelta']): Draft;
  /** What to change when the server refuses a request's form, the most specific first. */
  remedies: readonly Remedy[];
}

/** How one model on one server wants its requests. */
export interface Dialect {
  model: string;
  /** The user's own fields. They win, except over what the conversation and its reader need. */
  extra: Fields;
  quirks: Quirks;
}

/** A reply as far as it has arrived. */
export interface Draft {
  /** The model has stopped writing; at most the usage is still to come. */
  readonly finished: boolean;
  add(event: Fields): void;
  /** Takes a body that was not streamed. False if it is no reply of this protocol. */
  addWhole(body: Fields): boolean;
  /** `closed` says that the server marked the end, as `[DONE]` does. */
  conclude(closed: boolean): Reply | Fault;
}
