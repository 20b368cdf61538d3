/** What a server said when it refused a prompt as too long. Any figure may be missing. */
export interface Overflow {
  /** The window. */
  limit?: number;
  /** The server's count of the prompt. */
  prompt?: number;
  /** The part of the window that the request reserved for the reply. */
  reply?: number;
  /** How many tokens too long the request was. */
  excess?: number;
}

const OVERFLOW = new RegExp(
  [
    'context.(?:length|window|size|limit).(?:\\S+ ){0,2}exceed|exceed_context|context overflow',
    'max(?:imum)? (?:context|prompt|input|model) length|maximum (?:context|prompt|input) size',
    'maximum sequence length|exceed(?:s|ed)? the configured limit',
    'exceed(?:s|ed|ing)? (?:\\S+ ){0,6}context (?:size|window|length|limit)',
    '(?:(?:longer|greater|larger) than|too (?:long|large) for) (?:\\S+ ){0,6}context',
    '(?:prompt|input|messages?|conversation)(?: is| was| are)?.too.long',
    '(?:prompt|input)(?: length| tokens?| token count)?(?: of)?(?: \\(?[\\d,]+(?: tokens)?\\)?)? exceeds? ',
    'too.many.(?:prompt|input).tokens|tokens_limit_reached',
    "exceeded (?:the )?model(?:'s)? token limit",
    'reduce the length of the messages|range of input length|max_new_tokens. must be <=',
    'when context (?:the )?overflows',
    'code\\W{1,4}1261\\b',
  ].join('|'),
  'i',
);

/** Rate limits speak of tokens and of shorter prompts too, but say nothing about the window. */
const RATE_LIMIT = /rate[ _-]?limit(?:ed|_e|s? (?:reached|exceeded))|per[ -]min|\bTP[MD]\b|quota/i;

const figures = (...patterns: string[]): RegExp[] =>
  patterns.map((pattern) => new RegExp(pattern.replace('#', '(\\d+(?:,\\d{3})*)'), 'i'));

const LIMIT = figures(
  '\\bn_ctx\\W{1,4}#',
  // "Input length" alone is the prompt's own size.
  '(?:context|model|max(?:imum)? (?:prompt|input)) (?:length|size|window|limit)(?: is| of)?(?: only)?\\W{1,3}#(?![\\d,]* \\+)',
  '(?:(?:configured|exceeds the) limit of|token limit:|limit is) #',
  '# maximum',
  'tokens allowed\\W{1,3}#',
  '\\+ \\d+ > #',
);
const PROMPT = figures(
  'n_prompt_tokens\\W{1,4}#',
  '# (?:in (?:the|your) (?:messages|prompt)|input tokens)',
  '(?:resulted in|contains|too long:|token count(?: of)?|request) \\(?#',
  '(?<!max |maximum )(?:input|prompt) length \\(?#',
  'limit: # \\+',
);
const REQUESTED = figures('requested:? (?:about )?#');
const REPLY = figures(
  '# (?:in the (?:completion|output)|for the completion|output tokens)',
  '\\+ # >',
  'tokens. is too large: #',
);
const EXCESS = figures('length by # tokens');

/** Whether an error refuses a prompt as too long. It takes what `observeOverflow` takes. */
export function isOverflow(error: unknown): boolean {
  return readOverflow(error) !== undefined;
}

/** Reads an `openai` APIError, any Error and its causes, a response body or a string. */
export function readOverflow(error: unknown): Overflow | undefined {
  const text = wordsOf(error, new Set()).join('\n');
  if (!OVERFLOW.test(text) || RATE_LIMIT.test(text) || /^(?:status|message): 429\b/m.test(text))
    return;
  const find = (patterns: RegExp[]): number | undefined =>
    patterns.map((pattern) => Number(pattern.exec(text)?.[1]?.replaceAll(',', ''))).find(Boolean);
  const [reply, requested] = [find(REPLY), find(REQUESTED)];
  const prompt = find(PROMPT) ?? (requested && requested - (reply ?? 0));
  return { limit: find(LIMIT), prompt, reply, excess: find(EXCESS) };
}

/** Only the fields that describe an error: others may quote the request or the model's own words. */
const FIELDS = [
  ...['message', 'code', 'type', 'status', 'statusCode', 'finish_reason'],
  ...['n_ctx', 'n_prompt_tokens'],
  ...['error', 'errors', 'cause', 'detail', 'metadata', 'raw'],
  ...['body', 'responseBody', 'response', 'data', 'lastError'],
];

function wordsOf(value: unknown, seen: Set<unknown>, field = 'message'): string[] {
  if (typeof value === 'number') return [`${field.replace('statusCode', 'status')}: ${value}`];
  if (typeof value === 'string') {
    const body = parseBody(value);
    return body ? wordsOf(body, seen) : [`${field}: ${value.slice(0, 4000)}`];
  }
  if (typeof value !== 'object' || value === null || seen.has(value) || seen.size > 64) return [];
  seen.add(value);
  if (Array.isArray(value)) return value.flatMap((item) => wordsOf(item, seen));
  return FIELDS.flatMap((key) => wordsOf(Reflect.get(value, key), seen, key));
}

function parseBody(text: string): unknown {
  try {
    return /^\s*[[{]/.test(text) ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}
