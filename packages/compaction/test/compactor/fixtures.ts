import { expect } from '@jest/globals';
import { SessionCompactor } from '../../src/index.js';

export const MODEL = 'gpt-4o';
export const TASK = 'Port the billing module to the new ledger, and never touch vendor/.';

export const system = (content = 'You are a careful coding agent.') => ({
  role: 'system',
  content,
});
export const user = (content, source?) => ({ role: 'user', content, ...(source && { source }) });
export const reply = (content) => ({ role: 'assistant', content });
export const result = (id, content) => ({ role: 'tool', tool_call_id: id, content });
export const call = (id, args: object = { command: `make ${id}` }, name = 'bash') => ({
  id,
  type: 'function',
  function: { name, arguments: JSON.stringify(args) },
});
export const calling = (...calls) => ({ role: 'assistant', content: null, tool_calls: calls });

/** About `tokens` tokens of prose, ten to a line. */
export const prose = (tokens) =>
  'the quick brown fox jumps over the lazy dog\n'.repeat(tokens / 10);

export const step = (n, tokens = 300) => [
  calling(call(`s${n}`)),
  result(`s${n}`, `start of ${n}.\n${prose(tokens)}end of ${n}.`),
];

export const steps = (count, tokens = 300, from = 0) =>
  Array.from({ length: count }, (_, i) => step(from + i, tokens)).flat();

export const session = (count, tokens = 300) => [system(), user(TASK), ...steps(count, tokens)];

export const textOf = (messages) =>
  messages
    .flatMap(({ content }) => (Array.isArray(content) ? content.map((part) => part.text) : content))
    .join('\n');

/** A compactor whose summariser numbers its notes and keeps its requests. */
export function setUp(options = {}) {
  const requests = [];
  const summarize = async (request) => ({ text: `Notes number ${requests.push(request)}.` });
  const settings = { model: MODEL, contextWindow: 8000, summarize, ...options };
  return { compactor: new SessionCompactor(settings), requests, settings };
}

/** Appends `count` steps to `history`, with a `prepare` after each, and returns the results. */
export async function drive(compactor, history, count, tokens = 300, options = {}) {
  const results = [];
  for (let i = 0; i < count; i++) {
    history.push(...step(history.length, tokens));
    results.push(await compactor.prepare(history, options));
  }
  return results;
}

/** What the strictest servers ask of a request's messages. */
export function expectWellFormed(messages) {
  const faults = [];
  const ids = new Set();
  let open = [];
  messages.forEach((message, i) => {
    const { role, tool_calls: calls = [] } = message;
    const previous = messages[i - 1]?.role ?? 'system';
    if ('source' in message) faults.push(`${i} has a source`);
    if (role === 'system' && previous !== 'system') faults.push(`${i} is a late system message`);
    if (role === previous && /user|assistant/.test(role)) faults.push(`${i} repeats a role`);
    if (role === 'tool') {
      if (open.shift() !== message.tool_call_id) faults.push(`${i} answers no call`);
      return;
    }
    if (open.length > 0) faults.push(`${i} comes before a result`);
    open = calls.map(({ id }) => id);
    for (const { id, function: target } of calls) {
      if (ids.has(id)) faults.push(`${i} reuses an id`);
      ids.add(id);
      JSON.parse(target.arguments);
    }
  });
  expect([...faults, ...open]).toEqual([]);
}

export function deepFreeze(value) {
  if (typeof value === 'object' && value !== null)
    Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

/** A step of one call. */
export const did = (name, args, output) => [calling(call('c', args, name)), result('c', output)];

/** About 12 tokens a line, each line unlike any other file's. */
export const source = (name, lines) =>
  Array.from({ length: lines }, (_, i) => `const ${name}${i} = compute(${name}, ${i});`).join('\n');

export const read = (name, lines = 100, text = source(name, lines)) =>
  did('read_file', { path: `src/${name}.ts` }, text);

export const edit = (name, text) =>
  did('edit_file', { path: `src/${name}.ts`, old_string: 'before', new_string: text }, 'Edited.');

/** The words of a prompt, with the arguments of its calls. */
export const allOf = (messages) =>
  messages
    .flatMap((message) => [
      textOf([message]),
      ...(message.tool_calls ?? []).map((each) => each.function.arguments),
    ])
    .join('\n');

/** Appends each of `added` to `history`, with a `prepare` after each, and returns the results. */
export async function play(compactor, history, added) {
  const results = [];
  for (const messages of added) {
    history.push(...messages);
    results.push(await compactor.prepare(history));
  }
  return results;
}

export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
