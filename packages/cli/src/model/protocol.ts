import type OpenAI from 'openai';
import type { AssistantMessage } from '../base/messages.js';
import type { Fault } from './errors/fault.js';
import type { Fields } from '../base/json.js';
import type { Listeners, ModelRequest, Reply, Traits } from './model.js';
import type { Quirks, Remedy } from './quirks.js';

/** One wire format. It only translates: retries, timeouts and errors are the same for all. */
export interface Protocol<Body extends object = object> {
  write(request: ModelRequest, dialect: Dialect): Written<Body>;
  send(client: OpenAI, body: Body, signal: AbortSignal): { asResponse(): Promise<Response> };
  draft(body: Body, listeners: Listeners): Draft;
  /** Whether a request with a `toolChoice` misses the cache that those without one have filled. */
  toolChoiceMissesCache(dialect: Dialect): boolean;
  /** What to change when the server refuses a request's form, the most specific first. */
  remedies: readonly Remedy[];
}

export interface Written<Body> {
  body: Body;
  /** Binds a reply and its blocks to this request, for as long as the prompt begins with it. */
  prefix: { seal(message: AssistantMessage, blocks?: Fields[]): AssistantMessage };
}

/** How one model on one server wants its requests. */
export interface Dialect {
  model: string;
  traits: Traits;
  /** The user's own fields. They win, except over what the conversation and its reader need. */
  extra: Fields;
  quirks: Quirks;
}

/** A reply as far as it has arrived. */
export interface Draft {
  /** The model has stopped writing; at most the usage is still to come. */
  readonly finished: boolean;
  /** The protocol's last event has come. */
  readonly closed?: boolean;
  /** False if the event brought nothing, and only kept the connection alive. */
  add(event: Fields): boolean;
  /** Takes a body that was not streamed. False if it is no reply of this protocol. */
  addWhole(body: Fields): boolean;
  /** `closed` says that the server marked the end, as `[DONE]` does. */
  conclude(closed: boolean): Reading | Fault;
}

export interface Reading extends Reply {
  /** The reply in the protocol's own form, if any of that must go back as it came. */
  blocks?: Fields[];
}
