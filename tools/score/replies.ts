// Plays recorded provider replies to the model client over HTTP, and checks how each is read.
//
//   npx tsx tools/score/replies.ts DATA_DIR
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { listen } from '@longhaul/testkit';
import { createModel } from '../../packages/cli/src/model/client.js';
import { resolveEndpoint } from '../../packages/cli/src/model/endpoint.js';
import { parseJson } from '../../packages/cli/src/base/json.js';
import type { Completion } from '../../packages/cli/src/model/model.js';
import type { Api } from '../../packages/cli/src/model/providers.js';

interface Call {
  id?: string;
  name: string;
  arguments: string;
}

interface Expected {
  error?: string;
  text?: string;
  toolCalls?: Call[];
  // The rest is given for Responses and Messages.
  refusal?: string;
  reasoning?: string;
  stop?: string;
  /** The type of each item or block, and how many of them are signed or encrypted. */
  items?: string[];
  opaque?: number;
  usage?: { input: number; cacheRead: number; cacheWrite: number; output: number };
}

interface Recording {
  id: string;
  api?: Api;
  status: number;
  contentType: string;
  body: string;
  expect: Expected;
}

const comparable = (api: Api | undefined, { id, name, arguments: text }: Call) =>
  api ? { id, name, arguments: parseJson(text) ?? text } : { name, arguments: text };

/** What a client is to make of a recording. */
function wanted({ api, expect }: Recording): object {
  const {
    error,
    text,
    refusal,
    toolCalls = [],
    reasoning,
    stop = '',
    items = [],
    opaque,
    usage,
  } = expect;
  if (error) return { error };
  // What came before a refusal is to be discarded.
  if (stop === 'refusal') return { error: 'refusal' };
  const said = {
    text: text || (refusal ?? ''),
    toolCalls: toolCalls.map((call) => comparable(api, call)),
  };
  if (!api) return said;
  // Reasoning with nothing after it cannot go back.
  const isKept = items.some((type) => !/reasoning|thinking/.test(type));
  return {
    ...said,
    reasoning,
    truncated: stop.startsWith('max_'),
    signed: isKept ? opaque : 0,
    usage,
  };
}

function read({ api }: Recording, completion: Completion): object {
  if (!completion.ok) {
    const { kind, rateLimited, message } = completion.failure;
    if (rateLimited) return { error: 'rate-limit' };
    if (message.includes('(refusal)')) return { error: 'refusal' };
    return { error: ['overflow', 'auth', 'quota'].includes(kind) ? kind : 'other' };
  }
  const { message, reasoning, truncated, usage } = completion.reply;
  const toolCalls = (message.tool_calls ?? []).map(({ id, function: call }) =>
    comparable(api, { id, ...call }),
  );
  const said = { text: message.content ?? '', toolCalls };
  if (!api) return said;
  const signed = message.native?.blocks.filter(
    (block) => block.encrypted_content || block.signature || block.data,
  );
  return {
    ...said,
    reasoning,
    truncated,
    signed: signed?.length ?? 0,
    usage: usage && {
      input: usage.inputTokens,
      cacheRead: usage.cachedTokens,
      cacheWrite: usage.cacheWriteTokens ?? 0,
      output: usage.outputTokens,
    },
  };
}

async function play({ api, status, contentType, body }: Recording): Promise<Completion> {
  const { origin, close } = await listen((request, response) => {
    request.resume();
    response.writeHead(status, { 'content-type': contentType }).end(body);
  });
  const completion = await createModel(
    resolveEndpoint({ baseUrl: origin, api }, {}),
    'recorded',
  ).complete({
    messages: [{ role: 'user', content: 'Hello.' }],
    signal: new AbortController().signal,
    patienceMs: 0,
  });
  await close();
  return completion;
}

const folder = process.argv[2];
if (!folder) {
  console.error('Usage: npx tsx tools/score/replies.ts DATA_DIR');
  process.exit(2);
}

for (const file of ['replies.jsonl', 'native-replies.jsonl']) {
  const lines = readFileSync(join(folder, file), 'utf8').split('\n').filter(Boolean);
  let right = 0;
  for (const recording of lines.map((line) => JSON.parse(line) as Recording)) {
    const [expected, reading] = [wanted(recording), read(recording, await play(recording))];
    if (isDeepStrictEqual(reading, expected)) {
      right++;
    } else {
      console.log(`${recording.id}\n  expected ${JSON.stringify(expected)}`);
      console.log(`  read as  ${JSON.stringify(reading)}`);
    }
  }
  console.log(`${file}: ${right} of ${lines.length} recordings are read as expected.`);
  if (right === 0 || right < lines.length) process.exitCode = 1;
}
