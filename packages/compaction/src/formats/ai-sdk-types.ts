/** The types of the SDK's model interface, by way of `ai`, which is all that the user installs. */
import type { wrapLanguageModel } from 'ai';

export type Model = ReturnType<typeof wrapLanguageModel>;
export type CallOptions = Parameters<Model['doGenerate']>[0];
export type Generated = Awaited<ReturnType<Model['doGenerate']>>;
export type Chunk =
  Awaited<ReturnType<Model['doStream']>>['stream'] extends ReadableStream<infer C> ? C : never;

export type PromptMessage = CallOptions['prompt'][number];
export type PromptPart = Exclude<PromptMessage['content'], string>[number];
export type ResultPart = Extract<PromptPart, { type: 'tool-result' }>;
export type OutputPart = Extract<ResultPart['output'], { type: 'content' }>['value'][number];
