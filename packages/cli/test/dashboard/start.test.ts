import { expect, test } from '@jest/globals';
import { KEYS } from '@longhaul/testkit';
import { readFileSync } from 'node:fs';
import { saveChoice } from '../../src/frontends/dashboard/providers.js';
import { whyNoAuto } from '../../src/runtime/modes.js';
import { bash, BIN, project } from '../support/project.js';
import { dashboard, HOLD, IDLE, inTerminal } from './terminal.js';

test('the first screen helps to pick a model, saves it and goes on', async () => {
  const shop = await project({
    models: ['small-1', 'large-2'],
    script: ['Hello.'],
  });
  const hasSandbox = !(await whyNoAuto(shop));
  const screen = await dashboard({ ...shop, env: { PATH: shop.env.PATH, HOME: shop.home } });
  await screen.shows('No model is configured');
  screen.enter('another endpoint');
  await screen.shows('What is its address?');
  const { host } = new URL(shop.server.url);
  screen.enter(`ftp://${host}`);
  expect(await screen.shows('must be a full http')).toContain(`❯ ftp://${host}`);
  screen.type(KEYS.ctrl('u'));
  screen.enter(host);
  await screen.shows('large-2');
  screen.enter('large');
  if (hasSandbox) {
    await screen.shows('Should it work in a sandbox?');
    screen.enter('unasked');
    await screen.shows('auto, in a sandbox');
  }
  await screen.shows('Saved your choice');
  const saved = readFileSync(shop.configFile, 'utf8');
  expect(saved).toContain('model = "large-2"');
  expect(saved.includes('dashboard_mode = "auto"')).toBe(hasSandbox);

  screen.enter('Say hello');
  await screen.shows('Hello.');
  expect(await screen.quit()).toEqual({ code: 0, signal: 0 });
  expect(screen.isRestored).toBe(true);
});

test('the first screen starts the demo', async () => {
  const screen = await dashboard(await project());
  await screen.shows('▸ Start the demo');
  screen.type(KEYS.enter);
  await screen.shows('Demo: the model is a built-in script');
  expect(await screen.quit()).toEqual({ code: 0, signal: 0 });
});

test('the demo runs in the dashboard, with a compaction, a loop and a fix', async () => {
  const screen = await dashboard(await project(), ['demo'], { columns: 200, rows: 120 });
  const text = await screen.shows('■ Done');
  for (const sight of [/▼ Compacted \S+ → /, /▲ Loop likely/, /edit_file .*\+1 -1/, /Plan 3\/3/]) {
    expect(text).toMatch(sight);
  }
});

test('with no terminal, it points to `longhaul run`', async () => {
  const { code, stderr } = await (await project({ script: [] })).longhaul();
  expect([code, stderr]).toEqual([2, expect.stringContaining('longhaul run')]);
});

test.each([
  ['SIGINT', 130],
  ['SIGTERM', 143],
  ['SIGHUP', 129],
])('%s in a run restores the terminal and ends the run properly', async (signal, code) => {
  const shop = await project({ script: [bash(HOLD)] });
  const screen = await dashboard(shop, ['--yes', 'Do the work']);
  await screen.shows('│ holding');
  expect(await screen.kill(signal)).toEqual({ code, signal: 0 });
  expect(screen.isRestored).toBe(true);
  expect(shop.log().findLast(({ type }) => type === 'run.completed').reason).toBe('interrupted');
});

test('Ctrl+Z gives the terminal back, and fg takes it again', async () => {
  const shop = await project({ env: { PS1: 'shell> ' }, script: ['Back again.'] });
  const shell = inTerminal(shop, 'bash', ['--norc', '--noediting', '-i']);
  shell.enter(`"${process.execPath}" "${BIN}"`);
  await shell.shows(IDLE);
  shell.type(KEYS.ctrl('z'));
  await shell.shows(/Stopped[^]*shell>/);
  expect(shell.isRestored).toBe(true);

  shell.enter('fg');
  await shell.shows(IDLE);
  shell.enter('Are you there?');
  await shell.shows('Back again.');
});

test('a choice is not saved beside the key of another endpoint, though that has no model', async () => {
  const config = 'base_url = "http://127.0.0.1:1/v1"\napi_key_env = "TEAM_KEY"\n';
  const { env, configFile } = await project({ config });
  expect(saveChoice({ baseUrl: 'http://127.0.0.1:2/v1', model: 'm' }, env)).toMatch(/not saved/);
  expect(readFileSync(configFile, 'utf8')).toBe(config);
  expect(saveChoice({ baseUrl: 'http://127.0.0.1:1/v1', model: 'm' }, env)).toMatch(/^Saved/);
});
