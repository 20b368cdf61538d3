/** The body of a request to /v1/responses, before it is checked. */

export interface Part {
  type: string;
  text?: string;
  refusal?: string;
  image_url?: string;
}

export interface Item {
  type?: string;
  id?: string;
  role?: string;
  content?: string | Part[];
  phase?: string;
  status?: string;
  summary?: unknown[];
  encrypted_content?: string | null;
  call_id?: string;
  name?: string;
  arguments?: string;
  input?: string;
  operation?: object;
  output?: string | Part[];
}

export interface ResponsesRequest {
  model: string;
  instructions?: string | null;
  input: string | Item[];
  tools?: { type: string; name?: string; description?: string; parameters?: object }[];
  include?: string[];
  reasoning?: { effort?: string; summary?: string };
  prompt_cache_key?: string;
  max_output_tokens?: number;
  previous_response_id?: string | null;
}

export const itemsOf = ({ input }: ResponsesRequest): Item[] =>
  typeof input === 'string' ? [{ role: 'user', content: input }] : input;

export const isCall = ({ type = '' }: Item): boolean => type.endsWith('_call');
export const isOutput = ({ type = '' }: Item): boolean => type.endsWith('_call_output');
