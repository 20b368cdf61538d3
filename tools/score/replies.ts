// Plays recorded provider replies to the model client over HTTP, and checks how each is read.
//
//   npx tsx tools/score/replies.ts DATA_DIR
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { listen } from '@longhaul/testkit';
import { createModel } from '../../packages/cli/src/model/client.js';
import { resolveEndpoint } from '../../packages/cli/src/model/endpoint.js';
import type { Completion } from '../../packages/cli/src/model/model.js';

type Reading =
  { text: string; toolCalls: { name: string; arguments: string }[] } | { error: string };

interface Recording {
  id: string;
  status: number;
  contentType: string;
  body: string;
  expect: Reading;
}

function readingOf(completion: Completion): Reading {
  if (completion.ok) {
    const { content, tool_calls: calls = [] } = completion.reply.message;
    return { text: content ?? '', toolCalls: calls.map((call) => call.function) };
  }
  const { kind, rateLimited } = completion.failure;
  if (rateLimited) return { error: 'rate-limit' };
  return { error: ['overflow', 'auth', 'quota'].includes(kind) ? kind : 'other' };
}

async function play({ status, contentType, body }: Recording): Promise<Reading> {
  const { origin, close } = await listen((request, response) => {
    request.resume();
    response.writeHead(status, { 'content-type': contentType }).end(body);
  });
  const completion = await createModel(
    resolveEndpoint({ baseUrl: origin }, {}),
    'recorded',
  ).complete({
    messages: [{ role: 'user', content: 'Hello.' }],
    signal: new AbortController().signal,
    patienceMs: 0,
  });
  await close();
  return readingOf(completion);
}

const folder = process.argv[2];
if (!folder) {
  console.error('Usage: npx tsx tools/score/replies.ts DATA_DIR');
  process.exit(2);
}

const lines = readFileSync(join(folder, 'replies.jsonl'), 'utf8').split('\n').filter(Boolean);
let right = 0;
for (const recording of lines.map((line) => JSON.parse(line) as Recording)) {
  const reading = await play(recording);
  if (isDeepStrictEqual(reading, recording.expect)) {
    right++;
  } else {
    console.log(`${recording.id}\n  expected ${JSON.stringify(recording.expect)}`);
    console.log(`  read as  ${JSON.stringify(reading)}`);
  }
}
console.log(`${right} of ${lines.length} recordings are read as expected.`);
process.exitCode = right > 0 && right === lines.length ? 0 : 1;
