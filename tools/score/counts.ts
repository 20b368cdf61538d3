/** Scores `countRequest` against the `prompt_tokens` that OpenAI reported for real requests. */
import { countRequest } from '@longhaul/compaction';
import { finish, percent, rows, verbose } from './shared.js';

type Request = Parameters<typeof countRequest>[0];
type Usage = Request & { id: string; category: string; prompt_tokens: number };

const FIELDS = [
  'model',
  'messages',
  'tools',
  'tool_choice',
  'parallel_tool_calls',
  'response_format',
];

const scored = rows<Usage>('usage.jsonl')
  .filter((row) => row.category !== 'legacy_functions')
  .map((row) => {
    const { id, category, model, messages, prompt_tokens: reported } = row;
    const request = Object.fromEntries(Object.entries(row).filter(([key]) => FIELDS.includes(key)));
    const counted = countRequest({ ...request, model, messages });
    if (counted !== reported) verbose(id, category, model, counted, 'for', reported);
    return { category, error: Math.abs(counted / reported - 1) };
  });

function within(categories: RegExp, limit: number): number {
  const group = scored.filter(({ category }) => categories.test(category));
  return percent(group.filter(({ error }) => error <= limit).length, group.length);
}

const plain = within(/plain/, 0);
const exact = within(/tool|parallel/, 0);
const near = within(/tool|parallel/, 0.02);
const schema = within(/format/, 0.1);
finish([
  [`plain exact ${plain}% (>=95)`, plain >= 95],
  [`with tools exact ${exact}% (>=50)`, exact >= 50],
  [`with tools within 2%: ${near}% (>=80)`, near >= 80],
  [`with a schema within 10%: ${schema}% (>=80)`, schema >= 80],
]);
