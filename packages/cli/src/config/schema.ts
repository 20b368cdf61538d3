import { PermissionManager } from '@longhaul/loopguard';
import * as z from 'zod';
import { APIS, EFFORTS, PROVIDER_NAMES } from '../model/providers.js';
import { messageOf } from '../base/errors.js';
import { parseDuration } from '../base/duration.js';

const expected = (what: string) => ({ error: `must be ${what}` });

const text = z.string(expected('text in quotes')).min(1, expected('text, and not empty'));
const flag = z.boolean(expected('true or false'));
const table = <T extends z.ZodType>(value: T) => z.record(z.string(), value, expected('a table'));
const section = <T extends z.ZodRawShape>(shape: T) => z.strictObject(shape, expected('a table'));
const oneOf = <const T extends readonly string[]>(names: T) =>
  z.enum(names, expected(`one of ${names.join(', ')}`));

function whole(min: number, max = Number.MAX_SAFE_INTEGER) {
  const range = max === Number.MAX_SAFE_INTEGER ? `${min} or more` : `from ${min} to ${max}`;
  const error = expected(`a whole number, ${range}`);
  return z.int(error).min(min, error).max(max, error);
}

const dollars = z.number(expected('a number of dollars')).nonnegative(expected('0 or more'));
const aDuration = expected('a duration with its unit, such as "90m" or "2h"');
const duration = z.string(aDuration).refine((value) => parseDuration(value) > 0, aDuration);
const anAddress = expected('a full address, such as "http://localhost:8080/v1"');
const address = z.string(anAddress).regex(/^\s*https?:\/\/[^/]/i, anAddress);
const tokens = whole(1000);

const rule = text.superRefine((value, context) => {
  try {
    new PermissionManager({ allow: [value] });
  } catch (error) {
    context.addIssue(`is wrong. ${messageOf(error).replace(/\.$/, '')}`);
  }
});
const rules = z.array(rule, expected('a list, such as ["bash(npm test *)"]'));

const aHost = expected('a host, such as "example.com", "*.example.com" or "localhost:5432"');
const host = z.string(aHost).regex(/^((\*\.)?[\w-]+(\.[\w-]+)*|\[[\da-f:]+\])(:\d{1,5})?$/i, aHost);
const folder = text.regex(/^[^*]*$/, expected('a path with no *: a folder covers all below it'));

const rates = {
  input: dollars,
  output: dollars,
  cached_input: dollars.optional(),
  cache_write: dollars.optional(),
};
const price = section({
  ...rates,
  tiers: z.array(section({ above: tokens, ...rates }), expected('a list of tables')).optional(),
});

const mcpServer = section({
  command: text.optional(),
  args: z.array(z.string(expected('text in quotes')), expected('a list')).optional(),
  env: table(z.string(expected('text in quotes'))).optional(),
  url: text.optional(),
  headers: table(text).optional(),
  timeout_seconds: whole(1, 86_400).optional(),
}).refine((server) => !server.command !== !server.url, {
  error: 'needs either a command or a url',
});

/** Every setting. Each source is checked against it alone, so that an error can name its source. */
export const configSchema = section({
  provider: oneOf(PROVIDER_NAMES).optional(),
  base_url: address.optional(),
  api: oneOf(APIS).optional(),
  api_key_env: text
    .regex(/^[A-Z_][A-Z\d_]*$/, expected('the name of an environment variable, not the key'))
    .optional(),
  headers: table(text).optional(),
  extra_body: table(z.unknown()).optional(),

  model: text.optional(),
  effort: oneOf(EFFORTS).optional(),
  context_window: tokens.optional(),
  max_output_tokens: tokens.optional(),
  vision: flag.optional(),
  summary_model: text.optional(),
  prices: table(price).default({}),

  dashboard_mode: oneOf(['ask', 'read-only', 'auto']).optional(),

  behavior: section({
    max_steps: whole(1).default(500),
    token_budget: whole(1).optional(),
    max_cost: dollars.positive(expected('more than 0')).optional(),
    max_time: duration.optional(),
    restarts: whole(0).default(0),
    retry_time: duration.default('15m'),
    stream_timeout: duration.optional(),
    max_context_tokens: tokens.optional(),
    compaction_threshold: whole(10, 90).default(75),
    auto_compact: flag.default(true),
    compaction_strategy: oneOf(['layered', 'loop-slice']).default('layered'),
    doom_loop_threshold: whole(2, 50).default(3),
    doom_loop_window_size: whole(2, 200).default(10),
    doom_loop_cooldown_ms: whole(0).default(5000),
    auto_prompt_for_loops: flag.default(true),
    notifications: flag.default(true),
  }).prefault({}),

  permissions: section({
    allow: rules.default([]),
    ask: rules.default([]),
    deny: rules.default([]),
  }).prefault({}),

  sandbox: section({
    write: z.array(folder, expected('a list, such as ["~/.cache/my-tool"]')).default([]),
    network: z
      .union(
        [z.literal('all'), z.array(host)],
        expected('"all", or a list such as ["example.com"]'),
      )
      .default([]),
  }).prefault({}),

  mcp: table(mcpServer).default({}),

  hooks: section({
    setup: text.optional(),
    after_edit: text.optional(),
    on_wait: text.optional(),
    on_end: text.optional(),
    timeout: duration.optional(),
  }).prefault({}),
});

export type Config = z.output<typeof configSchema>;
export type Behavior = Config['behavior'];

/** What one source says: no defaults are filled in. */
export type Settings = z.input<typeof configSchema>;
