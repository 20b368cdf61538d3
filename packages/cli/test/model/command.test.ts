import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { bash, project, promptOf } from '../support/project.js';
import { KEY } from './support.js';

const KEY_VARIABLES = {
  openai: 'OPENAI_API_KEY',
  zai: 'ZAI_API_KEY',
  deepseek: 'DEEPSEEK_API_KEY',
  openrouter: 'OPENROUTER_API_KEY',
  gemini: 'GEMINI_API_KEY',
  groq: 'GROQ_API_KEY',
  mistral: 'MISTRAL_API_KEY',
  anthropic: 'ANTHROPIC_API_KEY',
  lmstudio: 'LM_API_TOKEN',
  ollama: undefined,
  llamacpp: undefined,
  vllm: undefined,
};
const keyIn = (variable) => `${KEY}-${variable}`;
const everyKey = Object.fromEntries(
  Object.values(KEY_VARIABLES)
    .filter(Boolean)
    .map((name) => [name, keyIn(name)]),
);
const error = (status, message, headers) => ({ error: { status, message, headers } });

/** A preset, at the test's own server. */
const preset = (provider, server) => ['--provider', provider, '--base-url', server.url];

function allFilesIn(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'))
    .join('\n');
}

describe('presets', () => {
  test.each(Object.entries(KEY_VARIABLES))(
    '%s makes a call, with no key but its own',
    async (provider, variable) => {
      const env = {
        ...everyKey,
        OPENAI_ORG_ID: `${KEY}-org`,
        OPENAI_CUSTOM_HEADERS: `x-own: ${KEY}`,
      };
      const { server, run } = await project({
        script: [{ ...bash('true'), reasoning: 'Hm.' }, 'Done.'],
        env,
      });
      expect((await run(...preset(provider, server), 'Go.')).code).toBe(0);

      const secrets = Object.values(server.requests[1].headers).filter((value) =>
        value.includes(KEY),
      );
      expect(secrets).toEqual(variable ? [`Bearer ${keyIn(variable)}`] : []);
      expect(server.refused).toEqual([]);
    },
  );

  test('a missing key is named before anything is sent', async () => {
    const { server, run, ids } = await project({ script: [], env: { OPENAI_API_KEY: KEY } });
    const { code, stderr } = await run(...preset('zai', server), 'Go.');
    expect([code, server.requests, ids()]).toEqual([2, [], []]);
    expect(stderr).toContain('set ZAI_API_KEY');
  });

  test('headers and extra fields come from the config', async () => {
    const config = '[headers]\nX-Team = "platform"\n[extra_body]\nthinking = { type = "enabled" }';
    const { server, run } = await project({ script: ['Done.'], config });
    await run('Go.');
    expect(server.requests[0]).toMatchObject({
      headers: { 'x-team': 'platform' },
      thinking: { type: 'enabled' },
    });
  });

  test('a session moves to a provider that rejects its reasoning', async () => {
    const script = [{ ...bash('true'), reasoning: 'Hm.' }, 'Done.', 'Done again.'];
    const { server, run } = await project({ script, env: everyKey });
    await run(...preset('deepseek', server), 'Go.');
    await run(...preset('groq', server), '--continue', 'Again.');
    const sent = server.requests.map(({ messages }) =>
      messages.find(({ tool_calls }) => tool_calls),
    );
    expect(sent[1]).toHaveProperty('reasoning_content', 'Hm.');
    expect(sent[2]).not.toHaveProperty('reasoning_content');
  });
});

describe('retries', () => {
  test('failures that pass are shown, and a cut-off call never runs', async () => {
    const cut = { calls: [...bash('touch first').calls, ...bash('touch second').calls], cut: true };
    const script = [error(429, 'Slow down.', { 'retry-after-ms': '300' }), cut, 'Done.'];
    const { run, has } = await project({ script });
    const { code, events } = await run('Go.');

    expect(events('request.retried')).toMatchObject([
      { attempt: 1, delayMs: 300, reason: expect.stringContaining('Slow down.') },
      { attempt: 2, reason: expect.stringContaining('cut off') },
    ]);
    expect([code, has('first'), events('tool.started')]).toEqual([0, false, []]);
  });

  test('an idle stream is retried after stream_timeout', async () => {
    const script = (_, index) => (index === 0 ? { text: 'Th', stall: true } : 'Done.');
    const { run } = await project({ script, config: '[behavior]\nstream_timeout = "1s"' });
    const { events } = await run('Go.');
    expect(events('request.retried')[0].reason).toContain('idle');
    expect(events().at(-1)).toMatchObject({ reason: 'done', answer: 'Done.' });
  });

  test('Ctrl-C ends a wait', async () => {
    const { start } = await project({
      script: [bash('true'), error(429, 'Later.', { 'retry-after': '600' })],
    });
    const run = start(['run', '--yes', '--json', 'Go.']);
    await run.next('request.retried');
    run.child.kill('SIGINT');
    expect((await run.exited).code).toBe(130);
  });

  test('spent quota ends the run at once', async () => {
    const { server, longhaul } = await project({
      script: [error(429, 'You exceeded your current quota.')],
    });
    const { code, stderr } = await longhaul('run', 'Go.');
    expect([code, server.requests.length]).toEqual([1, 1]);
    expect(stderr).toContain('quota or balance is spent');
  });
});

test('a key reaches no log, event, tool or prompt', async () => {
  const key = keyIn('OPENAI_API_KEY');
  const { server, run, home, read } = await project({
    script: [
      bash('env > seen.txt; cat notes.txt'),
      error(500, `Odd key: ${key}`),
      error(401, `Wrong key: ${key}`),
    ],
    files: { 'notes.txt': `My key is ${key}.\n` },
    env: { ...everyKey, OPENAI_LOG: 'debug' },
  });
  const { code, stdout, stderr } = await run('Go.');
  const prompt = promptOf(server.requests.at(-1));

  expect(code).toBe(1);
  expect(prompt).toContain('My key is [redacted]');
  expect(allFilesIn(home)).toContain('Wrong key: [redacted]');
  for (const text of [stdout, stderr, prompt, allFilesIn(home), read('seen.txt')]) {
    expect(text).not.toContain(KEY);
  }
});

test("a run never loads Node's fetch, which would take a sixth of its start", async () => {
  const probe = "process.on('exit', () => console.error(process.moduleLoadList.join()));";
  const p = await project({ files: { 'probe.cjs': probe }, script: [error(500, 'Busy'), 'Done.'] });
  const { stderr } = await p.start(['run', 'Go.'], { env: { NODE_OPTIONS: '-r ./probe.cjs' } })
    .exited;

  expect(stderr).toContain('_http_client');
  expect(stderr).not.toContain('undici');
});
