/** What the server needs from each of its three protocols. */
import type { IncomingHttpHeaders } from 'node:http';
import type { CacheRules, CacheUse } from './cache.js';
import type { Block, OnVoided, Voided } from './prompt.js';
import type { Refusal } from './refusal.js';
import type { Api, ChatPart, ChatRequest, ScriptedReply } from './script.js';

export interface Reading {
  /** The request in the shape of chat completions. */
  chat: ChatRequest;
  /** The prompt, in the order in which the model reads it. */
  blocks: Block[];
  cache: CacheRules;
  /** Whether the model reasons at all. */
  reasons: boolean;
  onVoided: OnVoided;
}

/** A scripted reply, completed by the server. */
export interface Answer extends Omit<ScriptedReply, 'calls'> {
  calls: { id: string; name: string; arguments: string }[];
  finish: string;
  /** Of the reasoning. */
  signature: string;
  /** Counts the accepted requests, from 1. */
  serial: number;
  tokens: CacheUse & { prompt: number; output: number; reasoning: number };
  voided: Voided[];
}

/** Server-sent events. A stream that is cut or stalls never gets to `closing`. */
export interface Stream {
  content: string[];
  closing: string[];
}

export interface Protocol<Body> {
  api: Api;
  /** Throws a `Refusal` if the request breaks a rule. */
  read(body: Body, context: { headers: IncomingHttpHeaders; alternating: boolean }): Reading;
  /** The refusal of a prompt that does not fit, given how much is reserved for the reply. */
  overflow(prompt: number, reserved: number, window: number): Refusal | undefined;
  error(refusal: Refusal): object;
  whole(body: Body, answer: Answer): object;
  stream(body: Body, answer: Answer): Stream;
  /** The event that reports a failure after the stream has begun. */
  overloaded: string;
}

export const namedEvent = (data: { type: string; [field: string]: unknown }): string =>
  `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`;

/** Each text comes in two halves, so that a client has to join them and a cut falls inside one. */
export function halves(text = ''): string[] {
  const characters = [...text];
  const first = characters.splice(0, Math.ceil(characters.length / 2));
  return [first.join(''), characters.join('')].filter(Boolean);
}

/** A lone text is shown as a string, so that tests read it alike on every protocol. */
export const plain = (parts: ChatPart[]): string | ChatPart[] =>
  parts.length > 1 || parts[0]?.image_url ? parts : (parts[0]?.text ?? '');
