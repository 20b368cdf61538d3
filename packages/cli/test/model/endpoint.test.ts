import { describe, expect, test } from '@jest/globals';
import { resolveEndpoint, secretVariables } from '../../src/model/endpoint.js';
import { UsageError } from '../../src/base/errors.js';
import { textStream } from './streams.js';
import { clientOf, KEY, rawServer } from './support.js';

// Resolving an endpoint opens no connection.
const env = { OPENAI_API_KEY: 'openai-key', DEEPSEEK_API_KEY: 'deepseek-key', MINE: ' my-key\n' };
const other = 'https://llm.example.com/v1';

test.each([
  [{}, 'Bearer openai-key'],
  [{ baseUrl: other }, 'Bearer openai-key'],
  [{ baseUrl: other, provider: 'deepseek' }, 'Bearer deepseek-key'],
  [{ baseUrl: 'https://api.deepseek.com/v1' }, 'Bearer deepseek-key'],
  [{ baseUrl: other, apiKeyEnv: 'MINE' }, 'Bearer my-key'],
  [{ provider: 'groq', headers: { Authorization: 'Basic abc' } }, 'Basic abc'],
  [{ baseUrl: other, headers: { Authorization: 'Key ${DEEPSEEK_API_KEY}' } }, 'Key deepseek-key'],
  [{ provider: 'ollama' }, undefined],
  [{ provider: 'lmstudio' }, undefined],
])('%j is authorised by %s', (settings, authorization) => {
  expect(resolveEndpoint(settings, env).headers.authorization).toBe(authorization);
});

test.each([
  [{ provider: 'groq' }, /set GROQ_API_KEY/],
  [{ headers: { 'api-key': '${NONE}' } }, /NONE, which is not set/],
  [{ baseUrl: 'https://api.groq.com/openai/v1' }, /set GROQ_API_KEY/],
  [{ provider: 'openai', baseUrl: 'https://api.deepseek.com' }, /OPENAI_API_KEY is not sent there/],
  [{ provider: 'vllm', apiKeyEnv: 'UNSET' }, /set UNSET/],
  [{ apiKeyEnv: 'BROKEN' }, /BROKEN holds a line break/],
  [{ baseUrl: 'localhost:8080' }, /http:\/\//],
  [{ baseUrl: KEY }, /http:\/\//],
  [{ baseUrl: `https://me:${KEY}@llm.example.com` }, /password/],
  [{ headers: { 'x-key': `${KEY}\nx: y` } }, /"x-key"/],
])('%j is refused without quoting a key', (settings, message) => {
  const resolve = () => resolveEndpoint(settings, { ...env, BROKEN: `${KEY}\n${KEY}` });
  expect(resolve).toThrow(UsageError);
  expect(resolve).toThrow(message);
  expect(resolve).not.toThrow(KEY);
});

test('every key variable is a secret, whichever provider is in use', () => {
  expect(secretVariables({ provider: 'ollama', apiKeyEnv: 'MINE' })).toEqual(
    expect.arrayContaining(['MINE', 'OPENAI_API_KEY', 'ZAI_API_KEY', 'LM_API_TOKEN']),
  );
});

test('a pasted URL keeps its query, and headers are sent', async () => {
  const server = await rawServer((response) => response.end(textStream('Hi.')));
  const settings = {
    baseUrl: `${server.url}/chat/completions/?api-version=1`,
    headers: { 'X-Team': 'a' },
  };
  await clientOf(server, { settings }).ask();
  expect(server.seen[0]).toMatchObject({
    url: '/v1/chat/completions?api-version=1',
    headers: { 'x-team': 'a' },
  });
  expect(server.seen[0].headers.authorization).toBeUndefined();
});

describe('the proxy', () => {
  const HTTPS_PROXY = 'http://proxy.example.com:3128';
  test.each([
    [other, { HTTPS_PROXY }, 'proxy.example.com:3128'],
    [other, { HTTPS_PROXY, https_proxy: 'lower.example.com:1' }, 'lower.example.com:1'],
    [other, { ALL_PROXY: HTTPS_PROXY }, 'proxy.example.com:3128'],
    [other, { HTTP_PROXY: HTTPS_PROXY }, undefined],
    [other, { HTTPS_PROXY, NO_PROXY: 'a.test, .example.com' }, undefined],
    [other, { HTTPS_PROXY, NO_PROXY: 'llm.example.com:443' }, undefined],
    [other, { HTTPS_PROXY, NO_PROXY: 'ample.com,llm.example.com:80' }, 'proxy.example.com:3128'],
    [other, { HTTPS_PROXY, no_proxy: '*' }, undefined],
    ['https://192.0.2.7/v1', { HTTPS_PROXY, NO_PROXY: '192.0.2.0/24' }, undefined],
    ['https://192.0.2.7/v1', { HTTPS_PROXY, NO_PROXY: '192.0.2.8/29' }, 'proxy.example.com:3128'],
    ['https://localhost/v1', { HTTPS_PROXY }, undefined],
    ['https://localhost/v1', { ALL_PROXY: 'socks5://localhost:1080' }, undefined],
  ])('for %s under %j is %s', (baseUrl, variables, host) => {
    expect(resolveEndpoint({ baseUrl }, variables).proxy?.host).toBe(host);
  });

  test('is not silently bypassed if it is of a kind that cannot be used', () => {
    expect(() => resolveEndpoint({ baseUrl: other }, { ALL_PROXY: 'socks5://a.test' })).toThrow(
      /ALL_PROXY must be/,
    );
  });
});
