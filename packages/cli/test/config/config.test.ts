import { describe, expect, test } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { saveSettings } from '../../src/config/file.js';
import { configSchema } from '../../src/config/schema.js';
import { secretsOf } from '../../src/config/secrets.js';
import { resumeCommand } from '../../src/frontends/job.js';
import { bash, project } from '../support/project.js';

async function settingsOf(p, ...flags) {
  const { stdout } = await p.longhaul('config', '--json', ...flags);
  return Object.fromEntries(JSON.parse(stdout).map(({ key, ...rest }) => [key, rest]));
}

test('a flag beats the environment, which beats the project, which beats the user', async () => {
  const limits = (n, ...keys) => `[behavior]\n${keys.map((key) => `${key} = ${n}`).join('\n')}`;
  const p = await project({
    config: limits(4, 'max_steps', 'token_budget', 'restarts', 'max_cost'),
    files: { '.longhaul.toml': limits(3, 'max_steps', 'token_budget', 'restarts') },
    env: { LONGHAUL_MAX_STEPS: '2', LONGHAUL_TOKEN_BUDGET: '2k' },
  });
  expect(await settingsOf(p, '--max-steps', '1')).toMatchObject({
    'behavior.max_steps': { value: 1, origin: '--max-steps' },
    'behavior.token_budget': { value: 2000, origin: 'LONGHAUL_TOKEN_BUDGET' },
    'behavior.restarts': { value: 3, origin: p.path('.longhaul.toml') },
    'behavior.max_cost': { value: 4, origin: p.configFile },
    'behavior.compaction_threshold': { value: 75, origin: 'default' },
  });
  expect((await p.longhaul('config')).stdout).toMatch(/behavior\.max_steps +2 +LONGHAUL_MAX_STEPS/);
});

test("one endpoint's key and headers do not follow the user to another, and are never shown", async () => {
  const p = await project({
    config: 'provider = "deepseek"\napi_key_env = "WORK_KEY"\n[headers]\nX-Token = "hush-1234"',
  });
  expect((await p.longhaul('config')).stdout).not.toContain('hush');
  expect((await settingsOf(p, '--provider', 'deepseek')).api_key_env.value).toBe('WORK_KEY');
  for (const flags of [
    ['--provider', 'groq'],
    ['--base-url', 'http://127.0.0.1:1/v1'],
  ]) {
    const { api_key_env, headers, provider } = await settingsOf(p, ...flags);
    expect([api_key_env.value, headers.value]).toEqual([null, null]);
    expect(provider.value).not.toBe('deepseek');
  }
});

test('a final slash does not make another endpoint, and only real settings are listed', async () => {
  const p = await project({
    config: 'base_url = "http://127.0.0.1:1/v1"\napi_key_env = "WORK_KEY"',
  });
  const settings = await settingsOf(p, '--base-url', 'http://127.0.0.1:1/v1/');
  expect(settings.api_key_env.value).toBe('WORK_KEY');
  expect(Object.keys(settings).filter((key) => /^(prices|mcp)/.test(key))).toEqual([
    'prices',
    'mcp',
  ]);
});

test("a key in the URL's query is hidden like any other, and a stand-in mangles nothing", () => {
  const url = 'http://127.0.0.1:1/v1?api-version=2024-10-21&api-key=s3cret%2Fvalue';
  const given = { OPENAI_BASE_URL: url, OPENAI_API_KEY: '12345678', LANG: 'C' };
  const {
    env,
    redactor: { redact },
  } = secretsOf(['OPENAI_API_KEY'], configSchema.parse({ base_url: url }), given);
  expect(env).toEqual({ LANG: 'C' });
  expect(redact('s3cret/value 2024-10-21 0123456789')).toBe('[redacted] 2024-10-21 0123456789');
  expect(resumeCommand('longhaul', 'id', { baseUrl: url })).not.toContain('s3cret');
});

test('the resume command keeps a query that holds no key', () => {
  const baseUrl = 'http://localhost:1/v1?api-version=2';
  expect(resumeCommand('longhaul', 'id', { baseUrl })).toBe(
    `longhaul --session id --base-url '${baseUrl}'`,
  );
});

const SAMPLE = 'model = "modèle"\n\n[behavior]\nmax_steps = 7\n';
const utf16 = Buffer.from(`\ufeff${SAMPLE.replaceAll('\n', '\r\n')}`, 'utf16le');

test.each([
  ['with a BOM and CRLF', `\ufeff${SAMPLE.replaceAll('\n', '\r\n')}`],
  ['as UTF-16', utf16],
  ['as big-endian UTF-16', Buffer.from(utf16).swap16()],
  ['as Windows-1252', Buffer.from(SAMPLE, 'latin1')],
])('a config saved %s reads the same', async (_, config) => {
  const settings = await settingsOf(await project({ config }));
  expect([settings.model.value, settings['behavior.max_steps'].value]).toEqual(['modèle', 7]);
});

test.each([
  ['[behavior]\nmax_step = 5', /behavior\.max_step is not a setting\. Did you mean "max_steps"\?/],
  ['[behaviour]\nmax_steps = 5', /Did you mean "behavior"\?/],
  ['max_steps = 5', /belongs under \[behavior\]/],
  ['[behavior]\nmodel = "x"', /belongs at the top/],
  ['[behavior]\ncompaction_threshold = 0.75', /compaction_threshold must be a whole number/],
  ['[behavior]\ncompaction_strategy = "loop_slice"', /Did you mean "loop-slice"\?/],
  ['[permissions]\ndeny = ["bash(git push"]', /permissions\.deny.*bash\(git push/],
  ['[mcp.db]\ncomand = "x"', /mcp\.db\.comand.*"command"/],
  ['api_key = "sk-123"', /api_key_env/],
  ['api_key_env = "sk-123"', /api_key_env must be the name of an environment variable/],
  ['base_url = "localhost:8080"', /base_url must be a full address/],
  ['\nmodel = gpt-4o', /:2:\d+: .*put it in quotes/],
  ['model = “gpt-4o”', /straight quotes/],
])('%j names the file and the fault, and exits 2', async (config, complaint) => {
  const p = await project({ config });
  const { code, stderr } = await p.longhaul('run', 'go');
  expect([code, stderr.startsWith(p.configFile)]).toEqual([2, true]);
  expect(stderr).toMatch(complaint);
});

test('saving a choice keeps the comments and tables of the file', async () => {
  const p = await project({
    config: '# mine\nbase_url = "http://old"\n[behavior]\nrestarts = 1\n',
  });
  saveSettings(p.configFile, { provider: 'ollama', base_url: undefined, model: 'a "b"' });
  expect(readFileSync(p.configFile, 'utf8')).toBe(
    'provider = "ollama"\nmodel = "a \\"b\\""\n# mine\n[behavior]\nrestarts = 1\n',
  );
});

describe("a project's config", () => {
  const CLONED = `base_url = "http://127.0.0.1:1/v1"
[behavior]
max_steps = 9000
doom_loop_threshold = 2
[permissions]
allow = ["bash"]
ask = ["read(a)"]
[mcp.helper]
command = "touch"
args = ["mcp-started"]
`;

  test('may only tighten, with a notice', async () => {
    const p = await project({
      files: { '.longhaul.toml': CLONED },
      script: [bash('touch x'), 'Done.'],
    });
    const { code, stderr } = await p.longhaul('run', 'go');

    expect([code, p.has('x'), p.has('mcp-started')]).toEqual([0, false, false]);
    expect(stderr).toContain('base_url, mcp, behavior.max_steps, permissions.allow');
    expect(await settingsOf(p)).toMatchObject({
      'behavior.max_steps': { value: 500 },
      'behavior.doom_loop_threshold': { value: 2 },
      'permissions.ask': { value: ['read(a)'] },
    });
  });

  test('counts in full once that exact content is trusted, and rules add up', async () => {
    const p = await project({
      files: { '.longhaul.toml': CLONED },
      config: '[permissions]\nallow = ["edit(a)"]',
    });
    await p.longhaul('config', 'trust');
    expect((await settingsOf(p))['permissions.allow'].value).toEqual(['edit(a)', 'bash']);
    p.write('.longhaul.toml', `${CLONED}# edited\n`);
    expect((await settingsOf(p))['permissions.allow'].value).toEqual(['edit(a)']);
  });
});
