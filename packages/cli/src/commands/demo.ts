import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { configSchema } from '../config/schema.js';
import { DEMO_FILES } from '../frontends/demo/project.js';
import { DEMO_TASK } from '../frontends/demo/script.js';
import { ScriptedModel } from '../frontends/demo/scripted-model.js';
import type { Flags } from './flags.js';
import { SessionStore } from '../session/store.js';
import { runHeadless } from './wiring/headless.js';
import type { Setup } from './wiring/setup.js';
import { withShutdown } from '../frontends/shutdown.js';
import { hasTerminal } from './wiring/terminal.js';

const CONTEXT_WINDOW = 8000;
const LABEL =
  'Demo: the model is a built-in script. The loop, tools, compaction and loop guard are real, ' +
  'on a scratch project with an 8k window.';

/** It uses none of the user's settings, and leaves nothing behind. */
export async function demo(_: string[], { json }: Flags): Promise<number> {
  const onScreen = hasTerminal() && !json;
  const model = new ScriptedModel({ wordMs: onScreen ? 30 : 0 });
  const models = { main: { model, contextWindow: CONTEXT_WINDOW } };
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'longhaul-demo-')));
  try {
    const setup = setUpScratch(scratch, { json, yes: true });
    return await withShutdown(async (shutdown) => {
      const job = { task: DEMO_TASK, shutdown, resumable: false };
      if (!onScreen) return runHeadless(setup, models, job);
      const { runInteractive } = await import('./wiring/interactive.js');
      return runInteractive(setup, models, job);
    });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function setUpScratch(scratch: string, flags: Flags): Setup {
  const cwd = join(scratch, 'shop');
  for (const [name, content] of Object.entries(DEMO_FILES)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), content);
  }
  return {
    cwd,
    flags,
    config: configSchema.parse({ behavior: { auto_prompt_for_loops: false } }),
    notices: [{ level: 'info', message: LABEL }],
    env: { ...process.env, PATH: [dirname(process.execPath), process.env.PATH].join(delimiter) },
    store: new SessionStore(scratch),
  };
}
